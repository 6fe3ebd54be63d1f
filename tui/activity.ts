import prettyBytes from "pretty-bytes";
import type { HelperCall, HistoryEntry, ProcessUsage, Run } from "../src/contracts/state.ts";
import { duration } from "./clock.ts";
import { share } from "./layout.ts";
import type { Context } from "./rows.ts";
import { bold, dim, FILL, type Line, toned, wrap } from "./text.ts";

type AnyRun = Run | HistoryEntry;

/** What a run is doing, in `height` rows: its processes, its latest helper calls and the end of its output. */
export function activityLines(run: AnyRun, context: Context, height: number): Line[] {
  const processes = processLines(run, context);
  const calls = run.calls.slice(-height).map((call) => callLine(call, run));
  const output = outputLines(run.output.slice(-height * context.width), context.width);
  const sections = [
    { title: "Processes", lines: processes, keep: (rows: number) => head(processes, rows) },
    { title: "Helper calls", lines: calls, keep: (rows: number) => calls.slice(-rows) },
    { title: "Output", lines: output, keep: (rows: number) => output.slice(-rows) },
  ].filter(({ lines }) => lines.length > 0);
  if (sections.length === 0) return [[dim("No helper calls and no output")]];
  const heights = share(
    height - sections.length,
    sections.map(({ lines }) => lines.length),
  );
  return sections.flatMap(({ title, keep }, index) => [[bold(title)], ...keep(heights[index] ?? 1)]);
}

/** The first `rows` lines, the last of which counts any that are hidden. */
export function head(lines: Line[], rows: number): Line[] {
  if (lines.length <= rows) return lines;
  return [...lines.slice(0, Math.max(0, rows - 1)), [toned("warn", `… ${lines.length - rows + 1} more lines`)]];
}

export function processLines(run: AnyRun, { clock }: Context): Line[] {
  const processes = "processes" in run ? run.processes : [];
  const digits = Math.max(0, ...processes.map(({ pid }) => String(pid).length));
  return processes.map((usage, index) => [
    dim(`${String(usage.pid).padStart(digits)} ${branches(usage.depth, processes.slice(index + 1))}`),
    usage.command,
    ...(clock.still ? [] : [FILL, dim(load(usage))]),
  ]);
}

function branches(depth: number, below: ProcessUsage[]): string {
  const continues = (level: number): boolean => below.find((usage) => usage.depth <= level)?.depth === level;
  const trunks = Array.from({ length: Math.max(0, depth - 1) }, (_, index) => (continues(index + 1) ? "│ " : "  "));
  return depth === 0 ? "" : trunks.join("") + (continues(depth) ? "├ " : "└ ");
}

export function load({ cpuPercent, memoryBytes }: ProcessUsage): string {
  return `${Math.round(cpuPercent)}% ${prettyBytes(memoryBytes).padStart(7)}`;
}

export function callLine(call: HelperCall, run: AnyRun): Line {
  const offset = Math.max(0, call.at - (run.startedAt ?? run.askedAt)) / 1000;
  const took =
    call.ms === undefined ? toned("warn", "outcome" in run ? "unfinished" : "running") : dim(duration(call.ms));
  return [
    dim(`${offset.toFixed(1).padStart(5)}s `),
    toned(call.error ? "bad" : "accent", call.name),
    `(${call.args})`,
    FILL,
    ...(call.error ? [toned("bad", "failed ")] : []),
    took,
  ];
}

/** Behind a bar, so that nothing a script prints can pass for our own words. */
export function outputLines(output: string, width: number): Line[] {
  if (output === "") return [];
  const lines = output
    .replace(/\r?\n$/, "")
    .replaceAll("\t", "    ")
    .split(/\r?\n/);
  return lines.flatMap((line) => wrap([line], width - 2).map((row) => [dim("│ "), ...row]));
}
