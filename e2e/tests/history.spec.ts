// Usage, search and housekeeping, on the demo's history.
import { readFileSync } from "node:fs";
import { button, expect, test, visit } from "../support/fixtures.ts";

test.beforeEach(async ({ page, host }) => {
  await host.showDemo();
  await visit(page, host.url);
});

test("a figure on the usage page leads to its sessions, and the export adds up to the total", async ({ page, host }) => {
  // Today's figures move, so the range ends before it.
  const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);
  await visit(page, `${host.url}/usage?since=${daysAgo(30)}&until=${daysAgo(2)}&timezone=Asia/Kolkata`);
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export CSV" }).click();
  const [head, ...rows] = readFileSync(await (await download).path(), "utf8").trim().split("\n").map((line) => line.split(","));
  const total = rows.reduce((sum, row) => sum + Number(row[head.findIndex((name) => /cost/i.test(name))]), 0);
  const shown = /\$([\d,.]+)/.exec(await page.locator("#summary a").first().innerText())?.[1] ?? "";
  expect(total).toBeGreaterThan(0);
  expect(Number(shown.replaceAll(",", ""))).toBeCloseTo(total, 1);

  await page.locator("a.rank").first().click();
  await expect(page.getByText("Sessions with usage")).toBeVisible();
  await expect(page.locator(".session-row").first()).toBeVisible();
});

test("a search hit is highlighted, and jumps to its turn", async ({ page }) => {
  await page.keyboard.press("/");
  await expect(page.getByRole("searchbox")).toBeFocused();
  await page.keyboard.type("test");
  const hit = page.locator(".hit").last();
  await expect(hit.locator("mark").first()).toHaveText(/^test/i);
  await hit.click();
  await expect(page).toHaveURL(/#entry-/);
  const entry = page.locator(new URL(page.url()).hash);
  await expect(entry).toBeInViewport();
  await expect(entry).toContainText(/test/i);
});

test("a session is renamed, archived and deleted", async ({ page, host }) => {
  await visit(page, `${host.url}/sessions?status=ended`);
  await page.locator(".session-row").first().click();
  await page.getByText("Rename, archive or delete").click();
  const address = page.url();
  await page.getByLabel("Name", { exact: true }).fill("<b>Quokka</b>");
  await button(page, "Rename").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("<b>Quokka</b>");
  await button(page, "Archive").click();
  await expect(button(page, "Unarchive")).toBeVisible();
  page.once("dialog", (dialog) => void dialog.accept());
  await page.getByRole("button", { name: /^Delete/ }).click();
  await expect(page).toHaveURL(/\/sessions$/);
  expect((await fetch(address.replace("/sessions", "/api/v1/sessions"))).status).toBe(404);
});
