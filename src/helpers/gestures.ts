import { HarnessError } from "../errors.ts";
import type { Point } from "../phone/phone.ts";
import type { ArgumentsOf } from "./arguments.ts";
import { type Area, areaOf, centreOf, type Direction, extent, UNIT } from "./geometry.ts";
import type { GuardedPhone } from "./guard/guarded-phone.ts";

const MAX_STEPS = 1000;
/** A finger can slip this far and still be tapping. */
const MIN_SWIPE = 24;

export async function swipe(phone: GuardedPhone, { direction, distance, at }: ArgumentsOf<"swipe">): Promise<void> {
  const screen = await screenArea(phone);
  const { x, y } = at ?? screen;
  const [unit, size] = [UNIT[direction], extent(screen, direction)];
  const offCentre = unit.x * (x - screen.x) + unit.y * (y - screen.y);
  // Both ends stay on the screen, unless `at` itself is off it and so is refused.
  const end = (sign: number): Point => {
    const room = Math.max(0, size / 2 - 1 - sign * offCentre);
    const reach = sign * Math.min((distance * size) / 2, room);
    return { x: Math.round(x + unit.x * reach), y: Math.round(y + unit.y * reach) };
  };
  const [from, to] = [end(-1), end(1)];
  if (distance * size < MIN_SWIPE) throw new HarnessError("swipe(): so short a distance would be a tap.", "ValueError");
  await phone.send("input.drag", { x1: from.x, y1: from.y, x2: to.x, y2: to.y, duration: 0.12, steps: 6 });
}

export async function scroll(phone: GuardedPhone, { direction, amount, at }: ArgumentsOf<"scroll">): Promise<void> {
  const screen = await screenArea(phone);
  await scrollBy(phone, at ?? screen, direction, amount * extent(screen, direction), 6);
}

/** Brings `distance` more of the content that lies in `direction` into view, by moving a finger the other way. */
export async function scrollBy(
  phone: GuardedPhone,
  at: Point,
  direction: Direction,
  distance: number,
  steps: number,
): Promise<void> {
  // A finger that does not move would press whatever is under it.
  if (Math.abs(distance) < 1)
    throw new HarnessError("The amount to scroll is too small to move anything.", "ValueError");
  const along = (unit: number): number => Math.trunc(-unit * distance) || 0;
  await phone.send("input.scroll", {
    ...centreOf(at),
    dx: along(UNIT[direction].x),
    dy: along(UNIT[direction].y),
    steps,
  });
}

export async function screenArea(phone: GuardedPhone): Promise<Area> {
  return areaOf(await phone.send("screen.require", {}));
}

export function withSaneSteps<Args extends { steps: number }>(args: Args): Args {
  if (args.steps >= 1 && args.steps <= MAX_STEPS) return args;
  throw new HarnessError(`steps must be from 1 to ${MAX_STEPS}.`, "ValueError");
}
