import type { Screenshot } from "../src/contracts/request.ts";
import type { Approval, Command, Controls, HistoryEntry, PanelState, Run } from "../src/contracts/state.ts";
import { messageOf } from "../src/errors.ts";
import { Clock } from "./clock.ts";
import { type Item, itemsOf, type PaneName, refreshed } from "./items.ts";
import { rowOf } from "./rows.ts";
import { plainText, type Span, type Tone, toned } from "./text.ts";
import { fateOf } from "./words.ts";

export interface PanelOptions {
  /** Drops every key that changes anything. */
  readOnly?: boolean;
  /** One pane at a time, with no borders, pictures or ticking clocks. */
  screenReader?: boolean;
}

/** Something opened over the dashboard. */
export interface Page {
  shows: Item | "help" | "picture";
  top: number;
  /** Set by whatever draws the page. */
  extent?: { lastTop: number; rows: number };
  /** When its last line was first on screen. */
  endShownAt?: number;
  /** The operator has answered its request, so it closes when that leaves the list. */
  answered?: boolean;
}

/** Asked before a command, whose target is fixed here and cannot move while the question is open. */
export interface Question {
  title: string;
  text: string[];
  verb: string;
  command: Command;
  askedAt: number;
  onVerb?: boolean;
}

/** The state that the cores report, and where the operator is in it. Keys change it; components draw it. */
export class Model {
  state: PanelState;
  focus: PaneName = "Approvals";
  pages: Page[] = [];
  question?: Question;
  search?: { text: string; typing: boolean };
  onChange = (): void => {};
  onArrival = (): void => {};
  private readonly selectedIds: Partial<Record<PaneName, string>> = {};
  /** The path of an earlier screenshot that the operator went back to. */
  private pinnedShot?: string;
  private wantsFreshShot = false;
  private said?: Span | Approval;

  constructor(
    private readonly controls: Controls,
    readonly options: PanelOptions,
    readonly quit: () => void,
  ) {
    this.state = controls.state();
  }

  /** Takes in the cores' latest state. An arrival joins its list and moves neither the focus nor the selection. */
  refresh(): void {
    const before = this.state;
    this.state = this.controls.state();
    const missingFrom = (state: PanelState) => (approval: Approval) =>
      !state.approvals.some(({ id }) => id === approval.id);
    this.said = before.approvals.findLast(missingFrom(this.state)) ?? this.said;
    if (this.state.approvals.some(missingFrom(before))) this.onArrival();
    this.pages = this.pages.filter((page) => {
      const current = typeof page.shows === "object" ? refreshed(page.shows, this.state) : page.shows;
      page.shows = current ?? page.shows;
      return current !== undefined || !page.answered;
    });
  }

  get page(): Page | undefined {
    return this.pages.at(-1);
  }

  get opened(): Item | undefined {
    return typeof this.page?.shows === "object" ? this.page.shows : undefined;
  }

  /** What a key acts on. */
  get target(): Item | undefined {
    return this.page ? this.opened : this.selected(this.focus);
  }

  /** The run whose activity the dashboard shows: the selected one, one that is going on, or the last that started. */
  get currentRun(): Run | HistoryEntry | undefined {
    const { runs, history } = this.state;
    const target = this.target;
    if (target?.kind === "run") return target.run;
    const onPhone = target?.kind === "phone" ? runs.find(({ id }) => id === target.lease?.runId) : undefined;
    const started = (run: Run | HistoryEntry): boolean => run.startedAt !== undefined;
    return (
      onPhone ??
      runs.find(({ id }) => id === this.selectedIds.Runs) ??
      runs.find(started) ??
      runs[0] ??
      history.find(started)
    );
  }

  /** Oldest first: those of the selected run or phone, or else all. */
  get shots(): Screenshot[] {
    const all = [...this.state.runs, ...this.state.history].flatMap((run) => run.screenshots);
    const opened = this.pages[0]?.shows;
    const about = this.wantsFreshShot ? undefined : typeof opened === "object" ? opened : this.selected(this.focus);
    const own =
      about?.kind === "run"
        ? about.run.screenshots
        : all.filter(({ phone }) => about?.kind === "phone" && phone === about.id);
    return (own.length > 0 ? own : all).toSorted((one, other) => one.takenAt - other.takenAt);
  }

  get shot(): Screenshot | undefined {
    const shots = this.shots;
    return shots.find(({ path }) => path === this.pinnedShot) ?? shots.at(-1);
  }

  // A request's fate is looked up for each frame, since its history entry can arrive after it has left the list.
  get message(): Span | undefined {
    if (!this.said || "text" in this.said) return this.said;
    return toned("accent", `Request ${this.said.id}: ${fateOf(this.said, this.state)} (from ${this.said.who})`);
  }

  isWaiting(approval: Approval): boolean {
    return this.state.approvals.some(({ id }) => id === approval.id);
  }

  items(pane: PaneName): Item[] {
    const items = itemsOf(pane, this.state);
    const sought = pane === this.focus && this.search?.text.toLowerCase();
    return sought ? items.filter((item) => this.searchable(item).toLowerCase().includes(sought)) : items;
  }

  selected(pane: PaneName): Item | undefined {
    const items = this.items(pane);
    return items.find(({ id }) => id === this.selectedIds[pane]) ?? items[0];
  }

  /** Scrolls the open page, or moves the selection. */
  move(rows: number): void {
    if (this.page) {
      this.page.top = clamp(this.page.top + rows, this.page.extent?.lastTop ?? 0);
      return;
    }
    const ids = this.items(this.focus).map(({ id }) => id);
    const index = ids.indexOf(this.selected(this.focus)?.id ?? "");
    this.selectedIds[this.focus] = ids[clamp(index + rows, ids.length - 1)];
    this.showLatestShot("selection");
  }

  showShot(shot: Screenshot): void {
    this.pinnedShot = shot === this.shots.at(-1) ? undefined : shot.path;
  }

  showLatestShot(of: "selection" | "all"): void {
    this.pinnedShot = undefined;
    this.wantsFreshShot = of === "all";
  }

  focusOn(pane: PaneName): void {
    this.focus = pane;
    this.pages = [];
    this.search = undefined;
    this.showLatestShot("selection");
  }

  open(shows: Page["shows"]): void {
    this.pages.push({ shows, top: 0 });
    if (typeof shows === "object") this.showLatestShot("selection");
  }

  say(text: string | undefined, tone: Tone = "warn"): void {
    this.said = text === undefined ? undefined : toned(tone, text);
  }

  send(command: Command): void {
    this.report(this.controls.send(command));
  }

  /** Shows how something that takes a while turned out. */
  report(outcome: Promise<string>): void {
    void outcome
      .then(
        (line) => this.say(line, "good"),
        (error: unknown) => this.say(messageOf(error), "bad"),
      )
      .then(() => this.onChange());
  }

  private searchable(item: Item): string {
    const row = rowOf(item, { phones: this.state.phones, clock: new Clock(true), width: Number.POSITIVE_INFINITY });
    const script = item.kind === "run" ? item.run : item.kind === "approval" ? item.approval : undefined;
    return [item.id, plainText(row.flat()), script?.who, script?.phone, script?.code].join("\n");
  }
}

const clamp = (value: number, most: number): number => Math.max(0, Math.min(value, most));
