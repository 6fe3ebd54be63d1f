import type { HistoryEntry, PanelState } from "../src/contracts/state.ts";
import { activityLines, load } from "./activity.ts";
import { Clock } from "./clock.ts";
import { detailsOf, titleOf } from "./details.ts";
import { type Item, itemsOf, PANES, runItem } from "./items.ts";
import { type Context, emptyText, rowOf } from "./rows.ts";
import { type Line, plainText } from "./text.ts";
import { coreName, decisionText, GRANT_SCOPES, gist, phoneInFull, stateBadge } from "./words.ts";

const HISTORY_IN_STATUS = 5;
const ACTIVITY_ROWS = 30;
// Wide enough that a path is never broken across lines.
const WIDTH = 10_000;

/** What the panel shows, as text, with the ids that the commands take. */
export function plainStatus(state: PanelState): string {
  const context = printed(state.phones);
  const shown = { ...state, history: state.history.slice(0, HISTORY_IN_STATUS) };
  const cores = state.cores.map((core) => `${core.connected ? "Connected to" : "Lost"} ${coreName(core)}`);
  return textOf([
    [cores.join(", ") || "No Gateway or MCP server is running"],
    ...(state.paused ? [["PAUSED: scripts hold at their next action until `phone-harness resume`"]] : []),
    ...PANES.flatMap((pane) => {
      const lines = itemsOf(pane, shown).flatMap((item) => statusLines(item, context));
      return [[], [pane], ...indented(lines.length > 0 ? lines : [[emptyText(pane, state)]])];
    }),
  ]);
}

/** One line for each run. */
export function plainHistory(entries: HistoryEntry[]): string {
  const context = printed([]);
  return entries.length > 0 ? textOf(entries.map((entry) => historyLine(entry, context))) : "Nothing has run yet.";
}

/** One run step by step, with its screenshots, output and script. */
export function plainHistoryEntry(entry: HistoryEntry): string {
  const item = runItem(entry);
  return textOf([[titleOf(item)], ...detailsOf(item, printed([]))]);
}

function statusLines(item: Item, context: Context): Line[] {
  switch (item.kind) {
    case "approval":
      return [[titleOf(item)], ...indented(detailsOf(item, context))];
    case "run": {
      if ("outcome" in item.run) return [historyLine(item.run, context)];
      const processes = item.run.processes.map((usage) => ({ ...usage, command: `${usage.command}  ${load(usage)}` }));
      const activity = activityLines({ ...item.run, processes }, context, ACTIVITY_ROWS);
      const screenshots = item.run.screenshots.slice(-1).map(({ path }) => [`Screenshot ${path}`]);
      return [[`${item.id}  `, ...rowOf(item, context).flat()], ...indented([...activity, ...screenshots])];
    }
    case "grant": {
      const { scope, who, phone, code } = item.grant;
      return [
        [[item.id, GRANT_SCOPES[scope].name, phoneInFull(context.phones, phone), code ? gist(code) : who].join("  ")],
      ];
    }
    default: {
      const [first = [], ...rest] = rowOf(item, context);
      return [item.kind === "phone" && item.phone?.name ? [`${item.id}  `, ...first] : first, ...indented(rest)];
    }
  }
}

function historyLine(entry: HistoryEntry, { clock, phones }: Context): Line {
  const answer = entry.decision ? decisionText(entry.decision) : "not answered";
  const columns = [
    entry.id,
    clock.timeOf(entry.askedAt),
    stateBadge(entry).text.padEnd(11),
    phoneInFull(phones, entry.phone),
  ];
  return [[...columns, `${entry.who}, ${answer}`, gist(entry.code).slice(0, 48)].join("  ")];
}

const printed = (phones: PanelState["phones"]): Context => ({ phones, clock: new Clock(true), width: WIDTH });
const indented = (lines: Line[]): Line[] => lines.map((line) => ["  ", ...line]);
const textOf = (lines: Line[]): string => lines.map((line) => plainText(line).trimEnd()).join("\n");
