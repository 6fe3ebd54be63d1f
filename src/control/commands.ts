import type { Command, ToggleName } from "../contracts/state.ts";
import { HarnessError, messageOf } from "../errors.ts";
import { trustedGrant } from "../gate/grants.ts";
import { relaxations, sameScript } from "../settings/consent.ts";
import { type Settings, writeSettings } from "../settings/settings.ts";
import { visibleLine } from "../visible-text.ts";
import { readHistory } from "./history.ts";
import type { Link } from "./link.ts";
import type { Monitor } from "./monitor.ts";
import { refuseScripts } from "./outsiders.ts";
import type { CoreCommand } from "./protocol.ts";

const UNCONFIRMED = "The file had that change already, so a running core waits for you to approve it: see `status`.";
const ANSWERED = {
  "allow-once": "Allowed once",
  "allow-always": "Allowed, with every later script of that session on that phone",
  "allow-phone-only": "Allowed, with that session's later confined scripts on that phone",
  deny: "Denied",
};

/** Carries out one of the owner's commands, from a panel's key or the command line, and says what happened. */
export async function obey(
  monitor: Monitor,
  command: Exclude<Command, { type: "screenshot" }>,
  by: "panel" | "command",
): Promise<string> {
  switch (command.type) {
    case "answer":
      await tell(holders(monitor, "approvals", command.id), { ...command, by });
      return `${ANSWERED[command.choice]}: ${command.id}.`;
    case "kill":
      await tell(holders(monitor, "runs", command.id), command);
      return `Told ${command.id} to stop.`;
    case "revoke":
      await revoke(monitor, command.id);
      return `Revoked ${command.id}.`;
    case "trust": {
      const { approvals, runs } = monitor.state();
      const scripts = [...approvals.filter(({ kind }) => kind === "script"), ...runs];
      const script = scripts.find(({ id }) => id === command.id) ?? readHistory({ id: command.id }).entries[0];
      if (!script) throw new HarnessError(`No request or past run has the id ${visibleLine(command.id)}.`);
      return trust(monitor, script);
    }
    case "pause":
      await changeSettings(monitor, (settings) => Object.assign(settings, { paused: command.paused }));
      if (command.paused) return "Paused: scripts hold at their next action until you resume.";
      return monitor.state().paused ? `Still paused. ${UNCONFIRMED}` : "Resumed.";
    case "toggle":
      return toggle(monitor, command.name, command.value);
  }
}

export async function trust(monitor: Monitor, { phone, code }: { phone: string; code: string }): Promise<string> {
  const script = { phone, code, since: Date.now() };
  await changeSettings(monitor, (settings) => {
    settings.trusted = [...settings.trusted.filter((other) => !sameScript(other, script)), script];
  });
  return `That exact script now runs on ${visibleLine(phone)} without asking. To undo: revoke ${trustedGrant(script).id}`;
}

/** Changes the settings as the owner: each running core is told that this change, and no other, is confirmed. */
export async function changeSettings(monitor: Monitor, change: (settings: Settings) => void): Promise<void> {
  await refuseScripts();
  const { before, after } = await writeSettings(change);
  const digests = relaxations(before, after).map(({ digest }) => digest);
  const told = monitor.links.map(async (link) => {
    try {
      await link.request({ type: "confirm", digests });
    } catch (error) {
      if (!link.closed) throw new HarnessError(`Saved, but a running core did not take it: ${messageOf(error)}`);
    }
  });
  await Promise.all(told);
  await monitor.refresh();
}

async function toggle(monitor: Monitor, name: ToggleName, value: boolean): Promise<string> {
  const hosts = name === "classifierAutoRun" ? monitor.links.filter(({ snapshot }) => snapshot?.hostKeepsAutoRun) : [];
  await tell(hosts, { type: "auto-run", value });
  // On goes only to the setting that is shown. Off goes everywhere.
  if (hosts.length === 0 || !value)
    await changeSettings(monitor, (settings) => Object.assign(settings, { [name]: value }));
  const now = monitor.state().settings[name];
  const caveat = now.value === value ? value && now.detail : `Saved, but not in force. ${now.fixed ?? UNCONFIRMED}`;
  return [`${name} is ${now.value ? "on" : "off"} (${now.source}).`, caveat].filter(Boolean).join(" ");
}

async function revoke(monitor: Monitor, id: string): Promise<void> {
  const trusted = monitor.state().grants.some((grant) => grant.id === id && grant.scope === "trusted");
  if (!trusted) return tell(holders(monitor, "grants", id), { type: "revoke", id });
  await changeSettings(monitor, (settings) => {
    settings.trusted = settings.trusted.filter((script) => trustedGrant(script).id !== id);
  });
}

/** The cores that list this id. */
export function holders(monitor: Monitor, list: "approvals" | "runs" | "grants", id: string): Link[] {
  const links = monitor.links.filter(({ snapshot }) => snapshot?.[list].some((item) => item.id === id));
  if (links.length > 0) return links;
  const { history, runs } = monitor.state();
  const decision = list === "approvals" && [...runs, ...history].find((run) => run.id === id)?.decision;
  if (decision) throw new HarnessError(`Request ${id} was answered already: ${decision.answer} (${decision.by}).`);
  throw new HarnessError(`${visibleLine(id)} is not among the ${list}. \`phone-harness status\` lists them.`);
}

async function tell(links: Link[], command: CoreCommand): Promise<void> {
  await Promise.all(links.map((link) => link.request(command)));
}
