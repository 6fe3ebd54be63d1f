import { geometricMean, markdownTable } from "../figures.ts";
import type { ContenderName } from "./contenders.ts";
import type { Figures, Result } from "./measure.ts";
import { TASK_NAMES, TASKS, type TaskName } from "./tasks.ts";

/** The crowded screen is left out: there we hand over to a stock dump, so it says nothing about settling. */
const ACT_THEN_OBSERVE: TaskName[] = ["example", "navigation", "form", "list"];
const EMPTY_SCRIPT_TARGET = 20;

const TARGETS: { title: string; route: "stock" | "reader"; peer: Peer; tasks: TaskName[]; times: number }[] = [
  { title: "The example", route: "stock", peer: "Phone Harness", tasks: ["example"], times: 2 },
  { title: "All tasks", route: "stock", peer: "Phone Harness", tasks: TASK_NAMES, times: 2 },
  { title: "All tasks", route: "reader", peer: "Phone Harness", tasks: TASK_NAMES, times: 8 },
  { title: "Act, then observe", route: "reader", peer: "agent-device", tasks: ACT_THEN_OBSERVE, times: 2 },
];

/** The Phone Harness package has no warm form. */
const FORMS = {
  "Phone Harness": { warm: "Phone Harness", cold: "Phone Harness", shortcuts: "Phone Harness, shortcuts" },
  "agent-device": { warm: "agent-device, warm", cold: "agent-device, cold", shortcuts: "agent-device, shortcuts" },
} satisfies Record<string, Record<string, ContenderName>>;

type Peer = keyof typeof FORMS;

export function targetTable(results: Result[], empty: { ours: number; theirs: number }): string {
  const rows = TARGETS.map(({ title, route, peer, tasks, times }) => {
    const against = (ours: ContenderName, theirs: ContenderName) => speedUp(results, ours, theirs, tasks);
    const warm = against(`${route}, warm`, FORMS[peer].warm);
    const others = [
      against(`${route}, cold`, FORMS[peer].cold),
      against(`${route}, warm`, FORMS[peer].shortcuts),
      against(`${route}, floor`, FORMS[peer].warm),
    ];
    return [`${title}: ${route} against ${peer}`, `${times}x`, verdict(warm, times), ...others.map(ratio)];
  });
  const emptyRow = [
    `An empty script: ${empty.ours.toFixed(1)} ms against ${empty.theirs.toFixed(0)} ms through uvx`,
    `${EMPTY_SCRIPT_TARGET}x`,
    verdict(empty.theirs / empty.ours, EMPTY_SCRIPT_TARGET),
  ];
  return markdownTable(
    ["", "Target", "Warm", "Cold", "Warm, against shortcuts", "The floor's"],
    [...rows, [...emptyRow, "", "", ""]],
  );
}

export function timeTable(results: Result[]): string {
  const seconds = (ms: number) => (ms / 1000).toPrecision(3);
  return taskTable(results, ({ ms }) => seconds(ms), {
    "Geometric mean": (all) => (all.length < TASK_NAMES.length ? "" : seconds(geometricMean(all.map(({ ms }) => ms)))),
    "Peak MB": (all) => String(Math.round(Math.max(0, ...all.map(({ megabytes }) => megabytes))) || ""),
  });
}

export function roundTripTable(results: Result[]): string {
  return taskTable(results, ({ roundTrips }) => String(roundTrips), {});
}

export function failureList(results: Result[]): string {
  return results
    .flatMap(({ contender, task, failure }) => (failure ? [`- ${contender}, ${TASKS[task].title}: ${failure}`] : []))
    .join("\n");
}

function taskTable(
  results: Result[],
  cell: (figures: Figures) => string,
  summaries: Record<string, (all: Figures[]) => string>,
): string {
  const rows = [...new Set(results.map(({ contender }) => contender))].map((contender) => {
    const byTask = TASK_NAMES.map((task) => figuresOf(results, contender, task));
    const passed = byTask.filter((figures) => figures !== undefined);
    const cells = byTask.map((figures) => (figures ? cell(figures) : "failed"));
    return [contender, ...cells, ...Object.values(summaries).map((summary) => summary(passed))];
  });
  return markdownTable(["", ...TASK_NAMES.map((task) => TASKS[task].title), ...Object.keys(summaries)], rows);
}

/** A task that the peer failed is left out, and one that we failed leaves no figure at all. */
export function speedUp(results: Result[], ours: ContenderName, theirs: ContenderName, tasks: TaskName[]): number {
  return geometricMean(
    tasks.flatMap((task) => {
      const [our, their] = [figuresOf(results, ours, task), figuresOf(results, theirs, task)];
      if (!our) return [Number.NaN];
      return their ? [their.ms / our.ms] : [];
    }),
  );
}

function figuresOf(results: Result[], name: ContenderName, task: TaskName): Figures | undefined {
  return results.find((result) => result.contender === name && result.task === task)?.figures;
}

const ratio = (times: number): string => (Number.isNaN(times) ? "none" : `${times.toFixed(2)}x`);
const verdict = (times: number, target: number): string => `${ratio(times)}, ${times >= target ? "met" : "missed"}`;
