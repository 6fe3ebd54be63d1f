import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { vi } from "vitest";
import { Monitor } from "../../src/control/monitor.ts";
import { packagePath } from "../../src/package-path.ts";
import { startVirtualPhone } from "../../src/virtual/serve.ts";
import { startAdbServer } from "../support/adb.ts";
import { cli } from "../support/cli.ts";
import { Gateway } from "../support/gateway.ts";
import { numberIn, PHONES } from "./plan.ts";

export const PATIENCE_MS = 180_000;
const WITH_READER = 2;

const plugins = {
  slots: { memory: "none" },
  load: { paths: [packagePath(""), packagePath("tests/soak/probe")] },
  allow: ["probe", "phone-harness"],
};

/** A real Gateway with the built plugin, five virtual phones behind a real adb, and a panel's connection. */
export class Rig {
  /** The Gateway's temporary folder. */
  temp = mkdtempSync(join(tmpdir(), "t-"));
  witness = join(tmpdir(), "witness");
  /** Chat's prompts, by script number. */
  prompts = new Map();
  /** Pending while the Gateway is down. */
  up = Promise.resolve();
  /** How often the Gateway has been killed. */
  deaths = 0;
  phones = [];

  async start() {
    writeFileSync(this.witness, "");
    this.adb = await startAdbServer();
    while (this.phones.length < PHONES) this.phones.push(await startVirtualPhone({ profile: "instant" }));
    await Promise.all(this.phones.map((phone) => this.plugIn(phone)));
    const withReader = this.phones.slice(0, WITH_READER).map(({ address }) => address);
    await this.command(["config", "set", "residentReader", withReader.join(), "--yes"]);

    // Calls come through `tools.invoke`, so no model is asked.
    const env = { ...this.adb.env, TMPDIR: this.temp };
    this.gateway = await Gateway.create({ modelUrl: "http://127.0.0.1:1/v1", env, config: { plugins } });
    this.panel = new Monitor().attach();
    await this.startGateway();
  }

  async startGateway() {
    await this.gateway.start();
    await this.gateway.connectOwner({
      onEvent: ({ event, payload }) => {
        if (event !== "plugin.approval.requested") return;
        this.prompts.set(numberIn(payload.request.description), { id: payload.id, at: performance.now() });
      },
    });
    await this.panelAttached();
  }

  panelAttached() {
    return until(() => this.panel.state().cores.some(({ client, connected }) => client === "openclaw" && connected));
  }

  request(method, params) {
    return this.gateway.owner.request(method, params);
  }

  command(args, options) {
    return cli(args, { ...options, env: this.adb.env, reject: true });
  }

  plugIn({ address }) {
    return until(async () => {
      await this.adb.run("disconnect", address).catch(() => {});
      await this.adb.run("connect", address).catch(() => {});
      return this.adb.run("-s", address, "get-state").catch(() => false);
    });
  }

  async stop() {
    await this.panel?.close();
    await this.gateway?.stop();
    await Promise.all([this.adb?.stop(), ...this.phones.map((phone) => phone.close())]);
  }
}

export const until = (condition) => vi.waitUntil(condition, { timeout: PATIENCE_MS, interval: 25 });
