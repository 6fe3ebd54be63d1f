import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { packagePath } from "../../src/package-path.ts";
import { connectClient } from "./gateway-client.ts";
import { freePort } from "./net.ts";
import { node24Path as node } from "./peers.ts";

const entry = join(process.env.TEST_OPENCLAW ?? packagePath("tests/openclaw/node_modules/openclaw"), "openclaw.mjs");

export const openclaw = {
  name: "OpenClaw",
  present: existsSync(node) && existsSync(entry),
  enable: "tests/openclaw/setup.sh",
  command: [node, entry],
};

/** A real Gateway on loopback, with a home of its own. It reports nowhere and looks for no updates. */
export class Gateway {
  token = randomUUID();
  folder = mkdtempSync(join(tmpdir(), "gateway-"));
  stateDir = join(this.folder, "state");
  #process;

  /** `config` adds to the top level of openclaw.json. */
  static async create({ modelUrl, env, config }) {
    const gateway = new Gateway();
    const { folder, stateDir, token } = gateway;
    gateway.port = await freePort();
    gateway.env = {
      ...Object.fromEntries(
        Object.entries(process.env).filter(([name]) => !/^(VITEST|NODE_ENV$|OPENCLAW_)/.test(name)),
      ),
      ...env,
      PATH: dirname(node) + delimiter + process.env.PATH,
      HOME: folder,
      npm_config_userconfig: join(homedir(), ".npmrc"),
      npm_config_update_notifier: "false",
      OPENCLAW_STATE_DIR: stateDir,
      OPENCLAW_NO_AUTO_UPDATE: "1",
      OPENCLAW_DISABLE_BONJOUR: "1",
      OPENCLAW_NO_RESPAWN: "1",
    };
    const model = { id: "m", name: "m", input: ["text", "image"], contextWindow: 200_000, maxTokens: 4096 };
    const defaults = {
      model: { primary: "scripted/m" },
      workspace: join(folder, "work"),
      skipBootstrap: true,
      heartbeat: { every: "0m" },
    };
    const settings = {
      ...config,
      gateway: {
        ...config.gateway,
        mode: "local",
        bind: "loopback",
        port: gateway.port,
        auth: { mode: "token", token },
        controlUi: { enabled: false },
      },
      update: { checkOnStart: false },
      telemetry: { enabled: false },
      discovery: { mdns: { mode: "off" } },
      logging: { file: join(folder, "gateway.log") },
      models: {
        mode: "replace",
        catalogRefresh: { enabled: false },
        providers: { scripted: { baseUrl: modelUrl, apiKey: "x", api: "openai-completions", models: [model] } },
      },
      agents: { ...config.agents, defaults },
    };
    mkdirSync(stateDir);
    writeFileSync(join(stateDir, "openclaw.json"), JSON.stringify(settings));
    return gateway;
  }

  /** Runs `openclaw ...`. */
  cli(...args) {
    return execa(node, [entry, ...args], { env: this.env, extendEnv: false, cwd: this.folder, stdin: "ignore" });
  }

  /** Packs the built repository, and installs the tarball as a user would. */
  async installPlugin() {
    const options = { env: this.env, extendEnv: false, cwd: packagePath("") };
    const { stdout } = await execa("npm", ["pack", "--ignore-scripts", "--pack-destination", this.folder], options);
    await this.cli("plugins", "install", `npm-pack:${join(this.folder, stdout)}`, "--force", "--accept-capabilities");
  }

  config() {
    return JSON.parse(readFileSync(join(this.stateDir, "openclaw.json"), "utf8"));
  }

  /** Resolves once the owner's chat client, `this.owner`, is connected. */
  async start(extraEnv = {}) {
    const env = { ...this.env, ...extraEnv };
    const options = { env, extendEnv: false, cwd: this.folder, stdin: "ignore", all: true, reject: false };
    this.#process = execa(node, [entry, "gateway", "run"], options);
    for (let connected = false; !connected; ) {
      const ended = await Promise.race([this.#process, sleep(250)]);
      if (ended) throw new Error(`The Gateway did not start:\n${ended.all}`);
      connected = await this.connectOwner().catch(() => false);
    }
  }

  /** Replaces `this.owner` with a new connection. */
  async connectOwner(options) {
    await this.owner?.close();
    this.owner = await connectClient(this, options);
    return this.owner;
  }

  async stop(signal = "SIGTERM") {
    this.#process?.kill(signal);
    await this.#process;
  }
}
