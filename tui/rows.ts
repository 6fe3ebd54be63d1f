import type { Approval, HistoryEntry, Lease, PanelState, Run } from "../src/contracts/state.ts";
import type { Clock } from "./clock.ts";
import type { Item, ItemOf, PaneName } from "./items.ts";
import { bold, dim, FILL, type Line, toned, wrap } from "./text.ts";
import {
  decisionText,
  GRANT_SCOPES,
  gist,
  lostCores,
  phoneName,
  stateBadge,
  TOGGLE_NAMES,
  verdictOf,
} from "./words.ts";

/** What it takes to put an item into words. */
export interface Context {
  phones: PanelState["phones"];
  clock: Clock;
  width: number;
}

/** An item as its pane lists it. */
export function rowOf(item: Item, context: Context): Line[] {
  switch (item.kind) {
    case "approval":
      return approvalRow(item.approval, context);
    case "phone":
      return phoneRow(item, context);
    case "run":
      return "outcome" in item.run ? historyRow(item.run, context) : [runRow(item.run, context)];
    case "grant": {
      const { scope, who, code, phone } = item.grant;
      const name = toned(scope === "all" ? "warn" : "accent", GRANT_SCOPES[scope].name);
      return [[name, ` ${code ? gist(code) : who}`, FILL, dim(phoneName(context.phones, phone))]];
    }
    case "toggle": {
      const { value, source, fixed } = item.toggle;
      const name = TOGGLE_NAMES[item.name].padEnd(10);
      const origin = dim(` · ${fixed ? "fixed by " : ""}${source}`);
      return wrap([name, value ? toned("notice", " ON ") : bold("off"), origin], context.width, ["  "]);
    }
    case "blocked":
      return [["Blocked   ", item.apps.length > 0 ? item.apps.join(", ") : dim("no apps")]];
    case "notice":
      return wrap([toned("warn", "! "), item.text], context.width, ["  "]);
  }
}

export function emptyText(pane: PaneName, state: PanelState): string {
  if (pane !== "Approvals")
    return pane === "Phones" ? "No phone found" : pane === "Runs" ? "Nothing is running" : "None";
  if (lostCores(state).length > 0) return "Unknown: Gateway lost";
  return state.cores.length > 0 ? "Nothing is waiting" : "No agent is connected";
}

function approvalRow(approval: Approval, { phones, clock }: Context): Line[] {
  const left = approval.expiresAt === null ? [] : [FILL, toned("warn", clock.countdown(approval.expiresAt))];
  const phone = approval.kind === "script" ? [dim(` · ${phoneName(phones, approval.phone)}`)] : [];
  return [
    [bold(approval.who), ...left],
    [verdictOf(approval), ...phone],
  ];
}

function phoneRow({ id, phone, lease }: ItemOf<"phone">, context: Context): Line[] {
  const state = phone?.state ?? "not listed";
  const taken = lease?.reserved ? toned("bad", "reserved") : toned("accent", "in use");
  const status = state !== "ready" ? toned("bad", state) : lease ? taken : toned("good", state);
  const cloud = [
    phone?.expiresAt !== undefined && context.clock.minutesLeft(phone.expiresAt),
    phone?.billedPerMinute && "billed by the minute",
  ].filter(Boolean);
  return [
    [bold(phone?.name ?? id), dim(` ${phone?.model ?? ""}`), FILL, status],
    ...(cloud.length > 0 ? wrap([toned("warn", cloud.join(" · "))], context.width) : []),
    ...(lease ? leaseLines(lease, context.clock) : []),
  ];
}

function leaseLines({ holder, since, reserved, waiting }: Lease, clock: Clock): Line[] {
  return [
    [dim("held by "), holder, FILL, dim(clock.elapsed(since))],
    ...(reserved ? [[toned("bad", "its stop is not confirmed")]] : []),
    ...waiting.map((waiter) => [dim("waiting "), waiter.holder, FILL, dim(clock.elapsed(waiter.since))]),
  ];
}

function historyRow(entry: HistoryEntry, { clock }: Context): Line[] {
  return [
    [stateBadge(entry), ` ${gist(entry.code)}`, FILL, dim(clock.timeOf(entry.askedAt))],
    [dim(`${entry.decision ? `${decisionText(entry.decision)} · ` : ""}${entry.who}`)],
  ];
}

function runRow(run: Run, { phones, clock }: Context): Line {
  const elapsed = dim(clock.elapsed(run.startedAt ?? run.askedAt));
  return [stateBadge(run), ` ${phoneName(phones, run.phone)}`, dim(` ${run.who}`), FILL, elapsed];
}
