import { HarnessError } from "../../errors.ts";
import { sleepUntil } from "../../time.ts";
import { isFocusedField, type UiNode } from "../phone.ts";
import type { Hierarchy } from "./hierarchy.ts";
import { identical, looksUnfinished, reallyChanged, unmoved } from "./screen-change.ts";

/** An input whose effect no read has shown yet. */
export interface Awaited {
  /** From then on, a screen that has not changed is taken to be the outcome. */
  until: number;
  /** The screen before it, if that was known and at rest. */
  before?: UiNode[];
  /** The app that it brings to the front. */
  app?: string;
}

export interface Snapshot extends Hierarchy {
  /** The least time that the phone takes to walk such a tree. Two reads meet each node at least this far apart. */
  leastWalkMs?: number;
}

export interface Watch {
  read(): Promise<Snapshot>;
  awaited?: Awaited;
  /** The last screen seen at rest, if there has been no input since. */
  resting?: UiNode[];
}

interface Sample {
  nodes: UiNode[];
  previous: UiNode[];
  /** Whether it shows the screen after the last input. */
  current: boolean;
  /** Whether the screen has stayed exactly the same for long enough. */
  still: boolean;
  /** The same, apart from ticking labels and for longer. */
  steady: boolean;
  elapsedMs: number;
}

/** An animation moves something between two reads that start this far apart. */
const QUIET_MS = 100;
/** The phone may have looked only as a slow read ended, so two frames must also pass after that. */
const GAP_MS = 34;
const POLL_MS = 15;
const TICKING_MS = 500;
const LOADING_MS = 2000;
const MOVING_MS = 4000;

/** The screen once it has answered the last input and come to rest, or null if it has not in time. */
export async function awaitRest(watch: Watch, timeoutMs: number): Promise<UiNode[] | null> {
  let reads = 0;
  const last = await sampleUntil(watch, (sample) => atRest(sample) || (++reads > 1 && sample.elapsedMs >= timeoutMs));
  return last.current && last.still ? last.nodes : null;
}

/** As `awaitRest`, but a screen that never rests is read too, without the parts that a tap could miss. */
export async function awaitReadable(watch: Watch): Promise<UiNode[]> {
  const steady = (sample: Sample) => finished(sample) && sample.steady;
  const overdue = (sample: Sample) => sample.current && sample.elapsedMs >= MOVING_MS && sample.previous.length > 0;
  const last = await sampleUntil(watch, (sample) => atRest(sample) || steady(sample) || overdue(sample));
  if (atRest(last) || steady(last)) return last.nodes;

  const staying = unmoved(last.previous, last.nodes);
  if (staying.length >= last.nodes.length * 0.75) return staying;
  throw new HarnessError("The screen would not settle: its elements keep moving. Wait and retry, or use screenshot().");
}

const finished = ({ current, nodes, elapsedMs }: Sample) =>
  current && (elapsedMs >= LOADING_MS || !looksUnfinished(nodes));
const atRest = (sample: Sample) => finished(sample) && sample.still;

async function sampleUntil({ read, awaited, resting }: Watch, done: (sample: Sample) => boolean): Promise<Sample> {
  const start = performance.now();
  let previous = resting ?? [];
  let current = !awaited;
  let stillAt = start;
  let steadyAt = start;
  for (;;) {
    const asked = performance.now();
    const { nodes, keyboard, leastWalkMs = 0 } = await read();
    const answered = performance.now();
    if (!identical(previous, nodes)) stillAt = Math.max(asked + QUIET_MS, answered + Math.max(0, GAP_MS - leastWalkMs));
    if (reallyChanged(previous, nodes)) steadyAt = answered + TICKING_MS;
    if (awaited && !current) {
      current = asked >= awaited.until || (shows(awaited, nodes) && (keyboard || !summonsKeyboard(awaited, nodes)));
    }

    const sample = {
      nodes,
      previous,
      current,
      still: asked >= stillAt,
      steady: asked >= steadyAt,
      elapsedMs: asked - start,
    };
    if (done(sample)) return sample;
    previous = nodes;
    // A read halfway finds the end of an animation sooner, if it is quick enough not to hold up the one that counts.
    const fitsBetween = 2 * (answered - asked) < stillAt - asked;
    const next = fitsBetween ? (asked + stillAt) / 2 : stillAt;
    await sleepUntil(current && !sample.still ? next : answered + POLL_MS);
  }
}

function shows({ app, before }: Awaited, nodes: UiNode[]): boolean {
  if (app) return nodes[0]?.package === app;
  // A screen that was still loading would have changed anyway.
  return before !== undefined && !looksUnfinished(before) && reallyChanged(before, nodes);
}

/** A field takes the focus at once, but the keyboard comes later, over whatever would be tapped next. */
function summonsKeyboard({ before = [] }: Awaited, nodes: UiNode[]): boolean {
  const [was, now] = [before.find(isFocusedField), nodes.find(isFocusedField)];
  return now !== undefined && (was?.id !== now.id || was.y !== now.y);
}
