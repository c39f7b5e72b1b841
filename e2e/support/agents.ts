// The real agent CLIs, set up to talk to the mock model from a sandbox.
import { randomBytes } from "node:crypto";
import type { Model, Step } from "./model.ts";
import type { Sandbox } from "./sandbox.ts";
import { Terminal } from "./terminal.ts";

export type AgentName = "claude" | "codex" | "copilot";

const launch: Record<AgentName, { args: string[]; ready: RegExp }> = {
  claude: { args: ["--permission-mode", "manual"], ready: /❯/ },
  codex: { args: ["--dangerously-bypass-hook-trust", "--ask-for-approval", "on-request", "--sandbox", "danger-full-access"], ready: /gpt-5\.5.* · /i },
  copilot: { args: [], ready: /\/ commands/ },
};

export class Agents {
  readonly #terminals: Terminal[] = [];
  readonly #sandbox: Sandbox;
  readonly #model: Model;

  constructor(sandbox: Sandbox, model: Model) {
    this.#sandbox = sandbox;
    this.#model = model;
    const key = randomBytes(16).toString("hex");
    Object.assign(sandbox.env, {
      ANTHROPIC_BASE_URL: model.url,
      ANTHROPIC_API_KEY: key,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      MOCK_KEY: key,
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
      COPILOT_MODEL: "gpt-4.1",
      COPILOT_PROVIDER_BASE_URL: `${model.url}/v1`,
      COPILOT_PROVIDER_API_KEY: key,
    });
    sandbox.write(".claude.json", {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [key.slice(-20)] },
      projects: { [sandbox.project]: { hasTrustDialogAccepted: true } },
    });
    sandbox.write(".copilot/config.json", { trustedFolders: [sandbox.project], banner: "never" });
    sandbox.write(
      ".codex/config.toml",
      `model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features.daemon_auto_start = false
[notice.model_migrations]
"gpt-5.5" = "gpt-6-sol"
[model_providers.mock]
name = "mock"
base_url = "${model.url}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
[projects."${sandbox.project}"]
trust_level = "trusted"
`,
    );
  }

  /** Opens an agent in a terminal, and waits for its input line. */
  async open(name: AgentName, args = launch[name].args) {
    const terminal = new Terminal(this.#sandbox, [name, ...args]);
    this.#terminals.push(terminal);
    await terminal.shows(launch[name].ready);
    return terminal;
  }

  /** Types a prompt that makes the model take these steps, and returns it. */
  async ask(terminal: Terminal, ...steps: Step[]) {
    const prompt = this.#model.script(...steps);
    await terminal.submit(prompt, () => this.#model.heard.some((body) => body.includes(prompt)));
    return prompt;
  }

  close() {
    for (const terminal of this.#terminals) terminal.kill();
  }
}
