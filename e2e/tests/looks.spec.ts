// Every page, empty and full, on a desktop and a phone, light and dark.
import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { expect, test, visit } from "../support/fixtures.ts";

const pages = ["/", "/approvals", "/sessions", "/sessions?q=test", "/usage", "/activity", "/settings", "/settings/rules", "/settings/costs", "/settings/projects"];

async function inspect(page: Page) {
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const { violations } = await new AxeBuilder({ page }).analyze();
    const found = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 150)} ${node.any.at(0)?.message ?? ""}`));
    expect.soft(found, `${page.url()}, ${colorScheme}`).toEqual([]);
  }
  expect.soft(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth), `sideways scroll on ${page.url()}`).toBeLessThanOrEqual(0);
}

for (const width of [1440, 360]) {
  test.describe(`at ${width} px`, () => {
    test.use({ viewport: { width, height: 900 } });

    test("empty pages are accessible and fit", async ({ page, host }) => {
      for (const path of pages) {
        await visit(page, host.url + path);
        await inspect(page);
      }
      await page.goto(`${await host.remoteUrl()}/pair`);
      await inspect(page);
    });

    test("full pages are accessible and fit", async ({ page, host }) => {
      await host.showDemo();
      await expect.poll(() => host.gates()).not.toEqual([]);
      for (const path of [...pages, `/sessions/${(await host.session())?.id}`]) {
        await visit(page, host.url + path);
        await inspect(page);
      }
    });
  });
}
