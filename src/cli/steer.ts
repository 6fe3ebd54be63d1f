import { existsSync } from "node:fs";
import type { Command } from "../contracts/state.ts";
import { obey, trust as trustScript } from "../control/commands.ts";
import { cleanSource } from "../gate/inspect/source.ts";
import { type JsonOption, print, report, UsageError } from "./action.ts";
import { readScript } from "./script-input.ts";
import { withMonitor } from "./with-monitor.ts";

// The panel's keys as commands.

type PhoneOption = JsonOption & { phone?: string };

export function approve(id: string, options: JsonOption & { always?: boolean; phoneOnly?: boolean }): Promise<void> {
  const choice = options.always ? "allow-always" : options.phoneOnly ? "allow-phone-only" : "allow-once";
  return send({ type: "answer", id, choice }, options);
}

export const deny = (id: string, options: JsonOption) => send({ type: "answer", id, choice: "deny" }, options);
export const kill = (id: string, options: JsonOption) => send({ type: "kill", id }, options);
export const revoke = (id: string, options: JsonOption) => send({ type: "revoke", id }, options);
export const pause = (options: JsonOption) => send({ type: "pause", paused: true }, options);
export const resume = (options: JsonOption) => send({ type: "pause", paused: false }, options);

export async function trust(fileOrId: string, options: PhoneOption): Promise<void> {
  if (/^\w+$/.test(fileOrId) && !existsSync(fileOrId)) {
    if (options.phone) throw new UsageError("An id stands for a script and its phone, so leave out --phone.");
    return send({ type: "trust", id: fileOrId }, options);
  }
  const code = cleanSource(await readScript(fileOrId));
  const { withPhones } = await import("./phone-list.ts");
  const { id: phone } = await withPhones((phones) => phones.choose(options.phone));
  report(await withMonitor((monitor) => trustScript(monitor, { phone, code })), options);
}

export async function screenshot(options: PhoneOption): Promise<void> {
  const { freshScreenshot } = await import("./fresh-screenshot.ts");
  const path = await withMonitor((monitor) => freshScreenshot(monitor, options.phone));
  print(options, { path }, () => path);
}

async function send(command: Exclude<Command, { type: "screenshot" }>, options: JsonOption): Promise<void> {
  report(await withMonitor((monitor) => obey(monitor, command, "command")), options);
}
