import { pause } from "../conditions.ts";
import type { Landing } from "../log.ts";
import { perform } from "./actions.ts";
import { AVERAGE_LETTER } from "./items.ts";
import { focusField, handleKey, insert } from "./keys.ts";
import type { Page } from "./page.ts";
import type { Ui } from "./ui.ts";
import { labelOf, type View, viewsAt } from "./view.ts";
import { windowsOf } from "./windows.ts";

// ViewConfiguration, VelocityTracker and OverScroller at 420 dpi.
const TOUCH_SLOP = 21;
const LONG_PRESS_MS = 400;
const POINTER_STOPPED_MS = 40;
const VELOCITY_WINDOW_MS = 100;
const FLING_SPEED = { min: 131, max: 21_000 };
const FLING_FRICTION = 2043;
const DECELERATION = Math.log(0.78) / Math.log(0.9);

const SWIPE_DISTANCE = 200;

export interface Sample {
  x: number;
  y: number;
  /** Milliseconds since the finger went down. */
  at: number;
}

export function tap(ui: Ui, x: number, y: number): void {
  new Touch(ui, { x, y, at: 0 }).lift({ x, y, at: 0 });
}

/** One finger, down at the first sample and up at the last. */
export async function trace(ui: Ui, samples: Sample[]): Promise<void> {
  const [first, ...rest] = samples;
  if (!first) return;
  const pace = ui.conditions.duration("motion");
  const start = performance.now();
  const touch = new Touch(ui, first);
  for (const sample of rest) {
    await pause(start + sample.at * pace - performance.now());
    touch.move(sample);
  }
  touch.lift(rest.at(-1) ?? first);
}

/** A finger on the glass. It belongs to whatever was under it when it went down. */
export class Touch {
  private readonly samples: Sample[];
  private readonly page: Page;
  private readonly landing: Landing;
  private readonly under: View[];
  private readonly inList: boolean;
  private readonly caughtFling: boolean;
  private dragging = false;

  constructor(
    private readonly ui: Ui,
    private readonly down: Sample,
  ) {
    this.samples = [down];
    this.page = ui.page;
    this.landing = ui.landing();
    const stacks = ui.asleep ? [] : windowsOf(ui).map(({ root }) => viewsAt(root, down.x, down.y));
    this.under = stacks.find((views) => views.length > 0) ?? [];
    this.inList = this.under.some((view) => view.id === "list");
    const position = ui.scrollPosition(this.page);
    // Touching a list that glides stops it, and clicks nothing.
    this.caughtFling = this.inList && position !== this.page.scroll;
    if (this.caughtFling) ui.scrollTo(position);
  }

  get last(): Sample {
    return this.samples.at(-1) ?? this.down;
  }

  move(sample: Sample): void {
    const { ui, down, page } = this;
    let distance = this.last.y - sample.y;
    // VelocityTracker.addMovement takes so long a silence for a stop, and forgets what came before it.
    if (sample.at - this.last.at >= POINTER_STOPPED_MS) this.samples.length = 0;
    this.samples.push(sample);
    if (!this.dragging) {
      if (Math.hypot(sample.x - down.x, sample.y - down.y) <= TOUCH_SLOP) return;
      this.dragging = true;
      distance = Math.sign(down.y - sample.y) * Math.max(0, Math.abs(down.y - sample.y) - TOUCH_SLOP);
    }
    if (this.inList && ui.page === page) ui.scrollTo(page.scroll + distance);
  }

  lift(up: Sample): void {
    const { x, y } = this.down;
    if (this.dragging) {
      if (this.inList && this.ui.page === this.page) this.endDrag(up);
      this.ui.record({ kind: "swipe", x, y, toX: up.x, toY: up.y, ...this.landing });
      return;
    }
    const kind = up.at >= LONG_PRESS_MS ? "long-press" : "tap";
    const target = this.caughtFling ? undefined : this.under.find((view) => view.tap || view.field);
    if (target) this.click(target, kind === "long-press");
    else if (this.under.length === 0 && this.page.screen.dialog && !this.ui.asleep) perform(this.ui, { back: 1 });
    this.ui.record({ kind, x, y, hit: target ? labelOf(target) : null, ...this.landing });
  }

  private click(target: View, long: boolean): void {
    const { ui } = this;
    const action = (long && target.longPress) || target.tap;
    if (target.disabled) return;
    if (target.field) {
      // The caret goes where the finger is, which may be in the middle of the text.
      const letters = [...ui.value(target.field.field)];
      const column = target.field.multiline ? letters.length : (this.down.x - target.frame.left) / AVERAGE_LETTER;
      focusField(ui, target.field, letters.slice(0, column).join("").length);
    } else if (action?.key) {
      handleKey(ui, action.key);
    } else if (action?.type) {
      insert(ui, action.type);
    } else if (action) {
      perform(ui, action, target.scope);
    }
  }

  private endDrag(up: Sample): void {
    const { ui, page } = this;
    const travel = this.down.y - up.y;
    const action = travel > 0 ? page.screen.swipeUp : page.screen.swipeDown;
    if (action && Math.abs(travel) > SWIPE_DISTANCE) perform(ui, action);

    const velocity = this.velocity(up);
    if (Math.abs(velocity) < FLING_SPEED.min) return;
    const strength = (0.35 * Math.min(Math.abs(velocity), FLING_SPEED.max)) / FLING_FRICTION;
    const distance = FLING_FRICTION * strength ** (DECELERATION / (DECELERATION - 1));
    const duration = 1000 * strength ** (1 / (DECELERATION - 1));
    ui.scrollTo(page.scroll + Math.sign(velocity) * distance, duration * ui.conditions.duration("motion"));
  }

  /** Pixels a second, upwards. A finger that paused before it lifted has none. */
  private velocity(up: Sample): number {
    const { last, samples } = this;
    const first = samples.find((sample) => last.at - sample.at <= VELOCITY_WINDOW_MS) ?? last;
    const stopped = up.at - last.at > POINTER_STOPPED_MS;
    return stopped || first === last ? 0 : (1000 * (first.y - last.y)) / (last.at - first.at);
  }
}
