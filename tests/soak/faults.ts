import { setTimeout as sleep } from "node:timers/promises";
import { obey } from "../../src/control/commands.ts";
import { Monitor } from "../../src/control/monitor.ts";
import { CLI } from "../support/cli.ts";
import { openTerminal } from "../support/terminal.ts";

// Each fault strikes while scripts are in flight, and puts right what a person would.

export const EVERYDAY_FAULTS = [unplug, dropAfterInput, restartAdb, crashPanel, revokeGrants];
export const HOST_FAULTS = [reloadPlugin, killGateway];

async function unplug({ rig, phone }) {
  phone.unplug();
  await sleep(300);
  phone.replug();
  await rig.plugIn(phone);
}

/** The worst moment: an input has landed, and its sender cannot know. */
async function dropAfterInput({ rig, phone, busy }) {
  const faults = { dropAfterInput: 1, readerCrashAfterInput: 1 };
  Object.assign(phone.faults, faults);
  while (busy() && Object.keys(faults).every((name) => phone.faults[name])) await sleep(20);
  for (const name of Object.keys(faults)) phone.faults[name] = 0;
  await rig.plugIn(phone);
}

async function restartAdb({ rig }) {
  await rig.adb.stop();
  await Promise.all(rig.phones.map((phone) => rig.plugIn(phone)));
}

/** The real panel dies, and with it the connection that answers here, so the Gateway is left with no panel. */
async function crashPanel({ rig }) {
  const terminal = openTerminal(process.execPath, [CLI, "panel"], { env: rig.adb.env });
  await terminal.waitFor("Gateway (pid").finally(() => process.kill(terminal.pid, "SIGKILL"));
  await Promise.all([terminal.exited, rig.panel.close()]);
  await sleep(200);
  rig.panel = new Monitor().attach();
  await rig.panelAttached();
}

async function revokeGrants({ rig, owner }) {
  for (const { id, who, phone } of rig.panel.state().grants) {
    const [session] = /agent:[^)]+/.exec(who);
    await owner.revoking(() => obey(rig.panel, { type: "revoke", id }, "panel"), `${session} ${phone}`);
  }
}

async function reloadPlugin({ rig, owner }) {
  await owner.revoking(() => rig.request("plugins.reload", { plugins: [{ pluginId: "phone-harness" }] }));
}

async function killGateway({ rig, owner }) {
  rig.deaths++;
  rig.up = owner.revoking(() => rig.gateway.stop("SIGKILL")).then(() => rig.startGateway());
  await rig.up;
}
