import { test as base, expect, type Page } from "@playwright/test";
import { Agents } from "./agents.ts";
import { Host } from "./host.ts";
import { Model } from "./model.ts";
import { Sandbox } from "./sandbox.ts";

export const test = base.extend<{ sandbox: Sandbox; model: Model; host: Host; agents: Agents }>({
  async sandbox({}, use) {
    const sandbox = new Sandbox();
    await use(sandbox);
    sandbox.remove();
  },
  async model({}, use) {
    const model = new Model();
    await model.start();
    await use(model);
    model.stop();
  },
  async host({ sandbox }, use) {
    const host = new Host(sandbox);
    await host.start();
    await use(host);
    await host.close();
    expect(host.log, "the host's log").toBe("");
  },
  async agents({ sandbox, model }, use, info) {
    const agents = new Agents(sandbox, model);
    await use(agents);
    if (info.status !== info.expectedStatus) console.log(agents.screens());
    agents.close();
  },
  // Any script error, or anything that the content security policy blocks, fails the test.
  async page({ page }, use) {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
    await use(page);
    expect(faults).toEqual([]);
  },
});

export { expect };

export const cards = (page: Page) => page.locator(".gate");

export const button = (scope: Pick<Page, "getByRole">, name: string) => scope.getByRole("button", { name, exact: true });

/** Goes to a page, and waits until it gets live updates. */
export async function visit(page: Page, address: string) {
  await page.goto(address);
  await expect(page.locator("body")).toHaveAttribute("data-connection", "live");
}
