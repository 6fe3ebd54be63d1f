import { HarnessError } from "../errors.ts";
import type { Point } from "../phone/phone.ts";
import type { ArgumentsOf } from "./arguments.ts";
import { type Area, areaOf, centreOf, type Direction, extent, UNIT } from "./geometry.ts";
import type { GuardedPhone } from "./guard/guarded-phone.ts";

const MAX_STEPS = 1000;

export async function swipe(phone: GuardedPhone, { direction, distance, at }: ArgumentsOf<"swipe">): Promise<void> {
  if (distance <= 0) throw new HarnessError("swipe(): distance must be more than 0.", "ValueError");
  const screen = await screenArea(phone);
  const { x, y } = at ?? screen;
  // Both ends stay on the screen, unless `at` itself is off it and so is refused.
  const middle = UNIT[direction].x === 0 ? y - screen.y : x - screen.x;
  const half = extent(screen, direction) / 2 - 1;
  const room = (sign: number): number => Math.max(0, half - sign * (UNIT[direction].x + UNIT[direction].y) * middle);
  const end = (sign: number): Point => {
    const reach = sign * Math.min((distance * extent(screen, direction)) / 2, room(sign));
    return { x: Math.round(x + UNIT[direction].x * reach), y: Math.round(y + UNIT[direction].y * reach) };
  };
  const [from, to] = [end(-1), end(1)];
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
