import { HarnessError } from "../errors.ts";
import { type Box, descendantsOf, type Point, type Room } from "../phone/phone.ts";
import type { ArgumentsOf } from "./arguments.ts";
import { type Area, contains, type Direction } from "./geometry.ts";
import { screenArea, scrollBy } from "./gestures.ts";
import type { GuardedPhone } from "./guard/guarded-phone.ts";
import { bestMatches, quoted, sightOf } from "./matching.ts";
import { boxLabels, readView, type View } from "./reading.ts";
import { planStroke } from "./stroke.ts";
import { now, poll } from "./waiting.ts";

const MIN_CONFIDENCE = 0.4;
const STEPS = 10;
const SEARCH = { amount: 0.6, settle: 2.5 };
/** How much longer a list that shows a progress indicator is given to grow. */
const LOADING_FACTOR = 4;
const FIRST_RETRY = 0.15;
/** A timer can fire this much early. */
const TIMER_SLACK = 0.002;
const CLOCK = /^-?\d+(:\d\d)+(\.\d+)?$/;
/** More than this many times on one screen are a timetable. */
const MAX_CLOCKS = 2;

export interface Stride {
  direction: Direction;
  amount: number;
  /** The longest wait for the screen to come to rest. */
  settle: number;
  at: Point | null;
}

/** A walk through scrolling content, one screenful at a time. */
export class ScrollWalk {
  private movedAt = now();
  /** Set if the last move took the list to where it can only go back. */
  private end?: { direction: Direction; room: Room };

  private constructor(
    private readonly phone: GuardedPhone,
    private readonly screen: Area,
    private view: View,
  ) {}

  static async start(phone: GuardedPhone): Promise<ScrollWalk> {
    // The read comes first, while the one before it may still serve.
    const view = await readView(phone, MIN_CONFIDENCE);
    return new ScrollWalk(phone, await screenArea(phone), view);
  }

  /** The content in view: not the status and navigation bars, but all of a list that reaches under them. */
  get boxes(): Box[] {
    const lists = this.view.nodes.filter((node) => node.scrollable);
    return this.view.boxes.filter((box) => {
      const height = 0.5 + (box.y - this.screen.y) / this.screen.h;
      return (height > 0.06 && height < 0.92) || lists.some((list) => contains(list, box));
    });
  }

  /**
   * Scrolls until the content moves; false at its end. A lazy list looks just like a finished one until more arrives,
   * so the end is a scroll that moves nothing `patience` seconds after the last one that did. A list that says that it
   * has ended is pulled once, which is what makes some load more, and from then on only watched.
   */
  async advance(stride: Stride, patience: number): Promise<boolean> {
    const [before, roomBefore] = [signature(this.boxes), await this.room(stride)];
    let watching = false;
    for (let pause = FIRST_RETRY; ; pause *= 2) {
      const begunAt = now();
      const triedAt = watching ? await this.readAtRest(stride.settle).then(() => begunAt) : await this.step(stride);
      const room = await this.room(stride);
      if (signature(this.boxes) !== before) {
        this.movedAt = triedAt;
        const ranOut = !watching && roomBefore !== null && room !== null && room !== "both" && room !== roomBefore;
        this.end = ranOut ? { direction: stride.direction, room } : undefined;
        return true;
      }
      const saysEnded = this.end?.direction === stride.direction && this.end.room === room;
      const loading = this.view.nodes.some((node) => node.class.endsWith("ProgressBar"));
      const deadline = this.movedAt + patience * (loading ? LOADING_FACTOR : 1);
      if (triedAt >= deadline && (saysEnded || !watching)) return false;
      watching = saysEnded;
      await this.phone.sleep(Math.max(0, Math.min(pause, deadline + TIMER_SLACK - now())));
    }
  }

  /** Scrolls once and reads the screen at rest. Returns the time at which the finger lifted. */
  async step(stride: Stride): Promise<number> {
    const { centre, distance } = planStroke(this.screen, this.view.nodes, stride);
    await scrollBy(this.phone, centre, stride.direction, distance, STEPS);
    const scrolledAt = now();
    await this.readAtRest(stride.settle);
    return scrolledAt;
  }

  private async room(stride: Stride): Promise<Room | null> {
    const { list } = planStroke(this.screen, this.view.nodes, stride);
    if (!list || !this.phone.offers("screen.room")) return null;
    // A page with a collapsing bar speaks of that bar, not of the list inside it.
    const nests = descendantsOf(list, this.view.nodes).some((node) => node.scrollable);
    return nests ? null : this.phone.send("screen.room", list);
  }

  private async readAtRest(timeout: number): Promise<void> {
    let last: string | undefined;
    await poll(this.phone, { timeout, interval: 0.25 }, async () => {
      this.view = await readView(this.phone, MIN_CONFIDENCE);
      const previous = last;
      last = signature(this.boxes);
      // A driver that can settle gives its tree at rest.
      return this.phone.offers("screen.settle") || last === previous;
    });
  }
}

export async function scrollScreen(phone: GuardedPhone, stride: Stride): Promise<unknown> {
  const walk = await ScrollWalk.start(phone);
  const before = textsOf(walk.boxes);
  await walk.step(stride);
  return { before, after: textsOf(walk.boxes), boxes: walk.boxes };
}

export async function scrollTo(phone: GuardedPhone, args: ArgumentsOf<"scroll_to">): Promise<Box> {
  const { text, exact, at } = args;
  const directions: Direction[] = args.direction ? [args.direction] : ["down", "up"];
  const walk = await ScrollWalk.start(phone);
  const seen = new Set<string>();
  const find = (): Box | undefined => {
    for (const label of textsOf(walk.boxes)) seen.add(label);
    return bestMatches(walk.boxes, boxLabels, text, exact)[0];
  };

  let found = find();
  const reach: string[] = [];
  for (const direction of directions) {
    let scrolls = 0;
    while (!found && scrolls < args.max_scrolls && (await walk.advance({ ...SEARCH, direction, at }, SEARCH.settle))) {
      scrolls += 1;
      found = find();
    }
    reach.push(`${direction} ${scrolls < args.max_scrolls ? "to the end" : `${scrolls} times (max_scrolls)`}`);
  }
  if (found) return found;
  const sight = sightOf(textsOf(walk.boxes), text, [...seen]);
  throw new HarnessError(`scroll_to(${quoted(text)}) scrolled ${reach.join(" and ")} without finding it. ${sight}`);
}

function textsOf(boxes: Box[]): string[] {
  return boxes.map((box) => box.text.trim()).filter(Boolean);
}

/** Changes when the content moves, even if all its rows read the same, but not when a lone clock ticks. */
function signature(boxes: Box[]): string {
  const still = boxes.filter((box) => !CLOCK.test(box.text));
  const content = boxes.length - still.length > MAX_CLOCKS ? boxes : still;
  // Positions read from pixels jitter, so only the tree's count.
  return JSON.stringify(content.map(({ text, source, x, y }) => (source === "tree" ? [text, x, y] : text.trim())));
}
