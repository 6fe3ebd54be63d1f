import { HarnessError } from "../../errors.ts";
import type { OpArgs, Point } from "../phone.ts";
import type { Call } from "./call.ts";
import { inject } from "./inject.ts";
import { touchPlan } from "./resident/touch-plan.ts";

const LONGEST_GESTURE_SECONDS = 120;
/** Scrolls keep clear of the edges, where a touch would be a system gesture. */
const EDGE = 0.06;
/** Farther than a finger can slip and still be tapping. */
const SLOP = 48;
/** `input swipe` moves only in the time that is left once the finger is down, so a shorter one could be a tap. */
const SHORTEST_SWIPE_MS = 100;
const SCROLL_MOVE_MS = 96;
/**
 * Views, Compose, Flutter and Chrome all forget a finger's speed after 40 ms with no event. Android may put one of its
 * own 8 ms after the last move, and the reader stamps each with its planned time, so lateness cannot close the gap.
 */
const SCROLL_HOLD_MS = 64;
/** A list follows the finger, so its movement shows at once if it shows at all. */
const SCROLL_REACTION_MS = 300;
/** Before Android 12 each `input` starts a Java process, and a touch made of several would be a long press. */
const QUICK_INPUT_SDK = 31;

export function tap(call: Call, point: Point): Promise<void> {
  const at = pixel(point);
  const resident = call.reader.tapsStall ? touchPlan(at, at, 32) : { verb: "input", payload: { kind: "tap", ...at } };
  return inject(call, { stock: `input tap ${words(at)}`, resident });
}

export function drag(call: Call, start: Point, end: Point, seconds: number): Promise<void> {
  if (seconds > LONGEST_GESTURE_SECONDS) {
    throw new HarnessError(`A touch can last ${LONGEST_GESTURE_SECONDS} seconds at most.`, "ValueError");
  }
  const [from, to, ms] = [pixel(start), pixel(end), Math.max(1, Math.round(seconds * 1000))];
  const stockMs = from.x === to.x && from.y === to.y ? ms : Math.max(ms, SHORTEST_SWIPE_MS);
  return inject(call, { stock: swipe(from, to, stockMs), resident: touchPlan(from, to, ms), seconds });
}

/** Moves the content by a set distance: the finger rests before it lifts, so that nothing is flung. */
export async function scroll(call: Call, { x, y, dx, dy }: OpArgs<"input.scroll">): Promise<void> {
  const { w, h } = await call.display.sameSize(call.signal);
  const { sdk } = await call.display.ready(call.signal);
  const [fromX, toX] = span(x, dx, w);
  const [fromY, toY] = span(y, dy, h);
  const [from, to] = [pixel({ x: fromX, y: fromY }), pixel({ x: toX, y: toY })];
  const distance = Math.hypot(to.x - from.x, to.y - from.y);
  if (distance < SLOP) {
    throw new HarnessError(`A scroll of under ${SLOP} pixels would be a tap. Use a larger amount.`, "ValueError");
  }

  // A list spends the first move on taking the touch over from its row.
  const nudged = pixel({
    x: from.x + ((to.x - from.x) * SLOP) / distance,
    y: from.y + ((to.y - from.y) * SLOP) / distance,
  });
  const event = (action: string, at: Point) => `input motionevent ${action} ${words(at)}`;
  const held = [event("DOWN", from), event("MOVE", nudged), event("MOVE", to), "sleep 0.1", event("UP", to)];
  const slowMs = Math.max(600, Math.round(distance * 4));
  await inject(call, {
    stock: sdk >= QUICK_INPUT_SDK ? held.join(" && ") : swipe(from, to, slowMs),
    olderStock: swipe(from, to, slowMs),
    resident: touchPlan(from, to, SCROLL_MOVE_MS, SCROLL_HOLD_MS),
    seconds: slowMs / 1000,
    reactionMs: call.screen.scrollsAt(from) ? SCROLL_REACTION_MS : undefined,
  });
}

/** Both ends of a move of `length` centred on `centre`, kept inside the screen. */
function span(centre: number, length: number, size: number): [number, number] {
  const clamp = (value: number) => Math.min(Math.max(value, size * EDGE), size * (1 - EDGE));
  return [clamp(centre - length / 2), clamp(centre + length / 2)];
}

const pixel = ({ x, y }: Point): Point => ({ x: Math.trunc(x), y: Math.trunc(y) });
const words = ({ x, y }: Point): string => `${x} ${y}`;
const swipe = (from: Point, to: Point, ms: number): string => `input swipe ${words(from)} ${words(to)} ${ms}`;
