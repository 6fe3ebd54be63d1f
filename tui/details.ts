import type { Finding } from "../src/contracts/inspection.ts";
import type { Approval, Grant, HistoryEntry, Run } from "../src/contracts/state.ts";
import { callLine, outputLines, processLines } from "./activity.ts";
import { duration } from "./clock.ts";
import type { Item, ItemOf } from "./items.ts";
import { type Context, rowOf } from "./rows.ts";
import { scriptLines } from "./script.ts";
import { bold, dim, type Line, toned, widthOf, wrap } from "./text.ts";
import { decisionText, GRANT_SCOPES, phoneInFull, stateBadge, TOGGLE_NAMES, verdictOf } from "./words.ts";

type Fact = [label: string, ...value: Line];
const LABEL_WIDTH = 9;

export function titleOf(item: Item): string {
  if (item.kind === "toggle") return TOGGLE_NAMES[item.name];
  if (item.kind === "blocked") return "Blocked apps";
  if (item.kind === "notice") return "Notice";
  return `${{ approval: "Request", phone: "Phone", run: "Run", grant: "Grant" }[item.kind]} ${item.id}`;
}

/** All that there is to say about an item, wrapped to the width. */
export function detailsOf(item: Item, context: Context): Line[] {
  switch (item.kind) {
    case "approval":
      return requestDetails(item.approval, context);
    case "run":
      return runDetails(item.run, context);
    case "phone":
      return phoneDetails(item, context);
    case "grant":
      return grantDetails(item.grant, context);
    case "toggle": {
      const { value, source, fixed, detail } = item.toggle;
      return facts(context, ["Value", bold(value ? "on" : "off")], ["Source", source], !!fixed && ["Fixed", fixed], [
        "When on",
        detail,
      ]);
    }
    case "blocked":
      return [
        ...wrap(["Scripts may not open, read, capture or touch these apps."], context.width),
        ...(item.apps.length > 0 ? item.apps.map((app) => [`  ${app}`]) : [[dim("  None")]]),
      ];
    case "notice":
      return wrap([item.text], context.width);
  }
}

/** A run's facts and script, for beside a view of its activity. */
export function runSummary(run: Run | HistoryEntry, context: Context): Line[] {
  return [...runFacts(run, context), [], ...scriptLines(run.code, [], context.width)];
}

function requestDetails(approval: Approval, context: Context): Line[] {
  const { who, phone, code, reasons, agentHelpers, panelOnly, expiresAt } = approval;
  const { clock, phones, width } = context;
  const isScript = approval.kind === "script";
  return [
    ...facts(
      context,
      ["From", bold(who)],
      isScript && ["Phone", phoneInFull(phones, phone)],
      expiresAt !== null && ["Waits", clock.countdown(expiresAt)],
      !!panelOnly && ["Chat", `not asked: ${panelOnly}`],
      ["Verdict", verdictOf(approval)],
      ...reasonsByLine(reasons),
    ),
    [],
    ...(isScript ? scriptLines(code, reasons, width) : outputLines(code, width)),
    ...section(
      "A new agent_helpers.py, allowed along with the script",
      agentHelpers === undefined ? [] : scriptLines(agentHelpers, [], width),
    ),
  ];
}

function reasonsByLine(reasons: Finding[]): Fact[] {
  const byLine = new Map<number, string>();
  for (const { line, text } of reasons) byLine.set(line, byLine.has(line) ? `${byLine.get(line)}; ${text}` : text);
  return [...byLine].map(([line, text]) => ["", toned("bad", line > 0 ? `line ${line}: ` : ""), text]);
}

// The script comes last, so that whoever has reached the end, as trusting it requires, has the script before them.
function runDetails(run: Run | HistoryEntry, context: Context): Line[] {
  const shownInSteps = new Set(run.calls.map((call) => call.screenshot));
  const otherShots = run.screenshots.filter(({ path }) => !shownInSteps.has(path));
  return [
    ...runFacts(run, context),
    ...section("Processes", processLines(run, context)),
    ...section("Steps", stepLines(run, context.width)),
    ...section(
      "Screenshots",
      otherShots.flatMap(({ path }) => wrap([path], context.width)),
    ),
    ...section("Output", outputLines(run.output, context.width)),
    ...section("Script", scriptLines(run.code, [], context.width)),
  ];
}

function runFacts(run: Run | HistoryEntry, context: Context): Line[] {
  return facts(
    context,
    ["State", stateBadge(run), dim(progressOf(run, context))],
    ["From", bold(run.who), dim(` · ${context.clock.timeOf(run.askedAt)}`)],
    ["Phone", phoneInFull(context.phones, run.phone)],
    !!run.decision && ["Answer", decisionText(run.decision)],
    ...("notes" in run ? run.notes : []).map((note): Fact => ["Note", note]),
  );
}

function progressOf(run: Run | HistoryEntry, { clock }: Context): string {
  if (run.startedAt === undefined) return "";
  const parts =
    "state" in run
      ? [clock.elapsed(run.startedAt), `limit ${duration(run.timeoutSeconds * 1000)}`]
      : [
          run.exitCode !== null && `exit ${run.exitCode}`,
          run.endedAt !== undefined && duration(run.endedAt - run.startedAt),
        ];
  return ["", ...parts.filter(Boolean), run.confined ? "confined" : "not confined"].join(" · ");
}

function stepLines(run: Run | HistoryEntry, width: number): Line[] {
  const indent = " ".repeat(LABEL_WIDTH);
  const whole = (line: Line): Line[] => (widthOf(line) <= width ? [line] : wrap(line, width, [indent]));
  const below = (line: Line): Line[] => wrap([indent, ...line], width, [indent]);
  return run.calls.flatMap((call) => [
    ...whole(callLine(call, run)),
    ...(call.error?.split("\n").flatMap((line) => below([toned("bad", line)])) ?? []),
    ...(call.screenshot ? below([dim("screenshot "), call.screenshot]) : []),
  ]);
}

function phoneDetails(item: ItemOf<"phone">, context: Context): Line[] {
  const { id, phone, lease } = item;
  const about = facts(context, ["Id", id], !!phone && ["Kind", phone.kind], !!lease && ["Run", lease.runId]);
  return [...rowOf(item, context), [], ...about];
}

function grantDetails({ scope, who, phone, since, code }: Grant, context: Context): Line[] {
  return [
    ...facts(
      context,
      ["Reach", GRANT_SCOPES[scope].reach],
      ["For", bold(who)],
      ["Phone", phoneInFull(context.phones, phone)],
      ["Since", context.clock.timeOf(since)],
    ),
    ...section("Script", code === undefined ? [] : scriptLines(code, [], context.width)),
  ];
}

function facts({ width }: Context, ...list: (Fact | false)[]): Line[] {
  return list
    .filter((fact) => fact !== false)
    .flatMap(([label, ...value]) => wrap([dim(label.padEnd(LABEL_WIDTH)), ...value], width, [" ".repeat(LABEL_WIDTH)]));
}

function section(title: string, lines: Line[]): Line[] {
  return lines.length > 0 ? [[], [bold(title)], ...lines] : [];
}
