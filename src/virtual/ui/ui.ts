import { type Conditions, pause } from "../conditions.ts";
import type { InputRecord, Landing } from "../log.ts";
import { APPS, type App, type Assignments, findScreen } from "./apps.ts";
import { SPINNER_HEIGHT } from "./items.ts";
import { type Motion, motion, remaining } from "./motion.ts";
import { newPage, type Page } from "./page.ts";
import type { Scope } from "./view.ts";
import { measure } from "./windows.ts";

const SLIDE_DISTANCE = 320;

export interface Size {
  width: number;
  height: number;
}

/** What is on the display, and the changes that are on their way to it. */
export class Ui {
  readonly values = new Map<string, string>();
  asleep = false;
  locked = false;
  rotation = 0;
  sizeOverride?: Size;
  keyboardWanted = false;
  /** Each app's stack of pages; the front one is last. */
  private tasks: Page[][];
  private readonly home: Page;
  private readonly keyguard: Page;
  private slide?: Motion;
  private reactions = Promise.resolve();
  private readonly dueTimes: number[] = [];
  private eventAt = 0;

  constructor(
    readonly conditions: Conditions,
    serial: string,
    readonly record: (input: InputRecord) => void,
  ) {
    this.assign(Object.assign({ serial }, ...APPS.map((app) => app.values)));
    this.home = newPage("launcher", conditions.faults);
    this.keyguard = newPage("keyguard", conditions.faults);
    this.tasks = [[this.home]];
  }

  get task(): Page[] {
    return this.tasks.at(-1) ?? [];
  }

  /** The front app's page, which the keyguard may cover. */
  get top(): Page {
    return this.task.at(-1) ?? this.home;
  }

  get page(): Page {
    return this.locked ? this.keyguard : this.top;
  }

  get keyboard(): boolean {
    return this.keyboardWanted && this.page.focus !== undefined;
  }

  get display(): { physical: Size; override?: Size } {
    return this.conditions.faults.sizeOverride
      ? { physical: { width: 1440, height: 3120 }, override: { width: 1080, height: 2340 } }
      : { physical: { width: 1080, height: 2400 }, override: this.sizeOverride };
  }

  /** The size that taps and screenshots use. */
  get size(): Size {
    const { width, height } = this.display.override ?? this.display.physical;
    return this.rotation % 2 ? { width: height, height: width } : { width, height };
  }

  get ticking(): boolean {
    return Boolean(this.page.screen.ticks || this.conditions.faults.neverIdle);
  }

  get atRest(): boolean {
    return this.dueTimes.length === 0 && !this.moving;
  }

  get moving(): boolean {
    return performance.now() < this.motionEnd;
  }

  get slideEnd(): number {
    return this.slide?.end ?? 0;
  }

  /** When the next change shows; infinity when none is on its way. */
  get nextChangeAt(): number {
    return Math.min(...this.dueTimes);
  }

  /** The time of the latest accessibility event. */
  get lastEventAt(): number {
    const now = performance.now();
    return this.ticking ? now : Math.min(now, Math.max(this.eventAt, this.motionEnd));
  }

  private get motionEnd(): number {
    return Math.max(this.slideEnd, this.page.fling?.end ?? 0);
  }

  landing(): Landing {
    return { screen: this.page.id, atRest: this.atRest };
  }

  emitEvent(): void {
    this.eventAt = performance.now();
  }

  value(key: string): string {
    return this.values.get(key) ?? "";
  }

  isOn(key: string): boolean {
    return this.value(key) === "on";
  }

  lines(key: string): string[] {
    return this.value(key).split("\n").filter(Boolean);
  }

  fill(template: string, scope: Scope = {}): string {
    return template.replace(/\{([\w.]+)\}/g, (_, key: string) =>
      key === "elapsed"
        ? new Date(performance.now() - this.page.openedAt).toISOString().slice(14, 22)
        : (scope[key] ?? this.value(key)),
    );
  }

  /** Makes a change once the app has had its time to react, and after the reactions before it. */
  react(change: () => void, delay: "hold" | "launch" = "hold"): Promise<void> {
    this.reactions = this.later(this.conditions.duration(delay), change, this.reactions);
    return this.reactions;
  }

  open(id: string): void {
    this.task.push(newPage(id, this.conditions.faults, this.top.activity));
    this.arrive(1);
  }

  /** Closing an app's last page ends its task. */
  back(): void {
    if (this.top === this.home) return;
    this.task.pop();
    if (this.task.length === 0) this.goHome();
    this.arrive(-1);
  }

  goHome(): void {
    if (this.top === this.home) return;
    this.tasks = [...this.tasks.filter((task) => task[0] && task[0] !== this.home), [this.home]];
    this.arrive(-1);
  }

  /** Brings back the task that began with this screen, where it was left, or starts one. */
  launch(id: string): void {
    const task = this.taskOf(id) ?? [newPage(id, this.conditions.faults)];
    if (task === this.task) return;
    this.goHome();
    this.tasks = [...this.tasks.filter((other) => other !== task), task];
    this.arrive(1);
  }

  taskOf(id: string): Page[] | undefined {
    return this.tasks.find((task) => task[0]?.id === id);
  }

  closeApp(name: string): void {
    if (this.top.app.package === name) this.goHome();
    this.tasks = this.tasks.filter(([first]) => first === this.home || first?.app.package !== name);
  }

  recentApps(): App[] {
    return this.tasks.flatMap(([first]) => (first && first !== this.home ? [first.app] : [])).reverse();
  }

  pageBelow(page: Page): Page | undefined {
    return this.task[this.task.indexOf(page) - 1];
  }

  jumpTo(id: string, values: Assignments): void {
    const { app } = findScreen(id);
    const first = app.launchers[0]?.screen ?? this.home.id;
    this.assign(values);
    this.closeApp(app.package);
    this.launch(first);
    if (id !== first) this.open(id);
    this.slide = undefined;
  }

  slideOffset(): number {
    return remaining(this.slide);
  }

  scrollPosition(page: Page): number {
    return page.scroll - remaining(page.fling);
  }

  /** Scrolls the front page, gliding there if given a duration, and fetches more rows at the end of a lazy list. */
  scrollTo(position: number, duration = 0): void {
    const { page } = this;
    const { range } = measure(this, page);
    const from = this.scrollPosition(page);
    page.scroll = Math.round(Math.max(0, Math.min(position, range)));
    const share = (page.scroll - from) / (position - from || 1);
    page.fling = motion(page.scroll - from, duration * share);
    if (page.scroll !== from) this.emitEvent();
    if (page.scroll >= range - SPINNER_HEIGHT) this.loadMore(page, duration * share);
  }

  private loadMore(page: Page, wait: number): void {
    if (page.loading || measure(this, page).bands.length <= page.loaded) return;
    page.loading = true;
    void this.later(wait + this.conditions.duration("load"), () => {
      page.loading = false;
      page.loaded += page.screen.lazy ?? 0;
    });
  }

  private async later(delay: number, change: () => void, after?: Promise<void>): Promise<void> {
    const due = performance.now() + delay;
    if (delay > 0 || this.dueTimes.length > 0) {
      this.dueTimes.push(due);
      await Promise.all([pause(delay), after]);
      this.dueTimes.splice(this.dueTimes.indexOf(due), 1);
    }
    change();
    this.emitEvent();
  }

  private arrive(direction: number): void {
    this.keyboardWanted = false;
    this.slide = motion(direction * SLIDE_DISTANCE, this.conditions.duration("slide"));
    this.emitEvent();
    if (this.top.loaded === 0) this.loadMore(this.top, 0);
  }

  private assign(values: Assignments): void {
    for (const [key, value = ""] of Object.entries(values)) this.values.set(key, value);
  }
}
