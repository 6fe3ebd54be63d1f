import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { HarnessError } from "../../errors.ts";
import type { Frame, Point, Room, UiNode } from "../phone.ts";
import { type Display, SYSTEM_UI } from "./display.ts";
import { extractHierarchy, type Hierarchy, parseHierarchy } from "./hierarchy.ts";
import type { Link } from "./link.ts";
import type { Reader } from "./resident/reader.ts";
import { WalkPace } from "./resident/walk-pace.ts";
import { type Awaited, awaitReadable, awaitRest, type Snapshot, type Watch } from "./settle.ts";
import { NeverIdle, stockDump } from "./stock-dump.ts";
import { type Size, sizeAt } from "./window-state.ts";

/** How long an app may take to show an input's effect. The stock dump allows the same. */
const REACTION_MS = 1000;
/** A launch is confirmed before it returns, so only the window animation is left of it. */
const OPENING_MS = 300;
/** A screen read longer ago may have changed by itself, which would pass for an input's effect. */
const BASELINE_MS = 250;
const CROWDED_MS = 10_000;
const ROOTLESS_READS = 3;

class ReaderFailed extends Error {}

/** Reads the screen as it is after the last input, through the resident reader or else the stock dump. */
export class Screen {
  #awaited?: Awaited;
  readonly #pace = new WalkPace();
  #crowdedUntil = 0;
  #resting?: { nodes: UiNode[]; at: number };
  #rooms?: Hierarchy["rooms"];
  #parsed?: { xml: string; size: Size; hierarchy: Hierarchy };
  /** Of the focused field, as of the reader's last read. */
  selection: Hierarchy["selection"];

  constructor(
    private readonly link: Link,
    private readonly display: Display,
    private readonly reader: Reader,
  ) {}

  /** Whether the screen lately had more nodes than the reader is allowed, so that one stock dump is the quicker read. */
  get crowded(): boolean {
    return performance.now() < this.#crowdedUntil;
  }

  async tree(signal: AbortSignal): Promise<UiNode[]> {
    const onceMore = (error: unknown) => (error instanceof NeverIdle ? this.#dump(signal) : Promise.reject(error));
    const watched = await this.#watch(signal, awaitReadable);
    if (watched && hasEmptyWebView(watched) && (await this.reader.restartOnce())) return this.tree(signal);
    return this.#saw(watched ?? (await this.#dump(signal).catch(onceMore)));
  }

  async settle(timeout: number, signal: AbortSignal): Promise<UiNode[] | null> {
    const watched = await this.#watch(signal, (watch) => awaitRest(watch, timeout * 1000));
    // A stock dump does its own waiting, and cannot be hurried.
    const restless = (error: unknown) => (error instanceof NeverIdle ? null : Promise.reject(error));
    const nodes = watched === undefined ? await this.#dump(signal).catch(restless) : watched;
    return nodes && this.#saw(nodes);
  }

  /** For reads other than the tree: returns once the last input has had its effect. */
  async catchUp(signal: AbortSignal): Promise<void> {
    if (!this.#awaited) return;
    const { until, app } = this.#awaited;
    const remaining = () => until - performance.now() - (app ? REACTION_MS - OPENING_MS : 0);
    if (remaining() > 0 && this.reader.running) {
      // A locked phone refuses its tree, but not a screenshot.
      const nodes = await this.#watch(signal, (watch) => awaitRest(watch, REACTION_MS)).catch(() => null);
      if (nodes) return void this.#saw(nodes);
    }
    // Without the reader there is nothing to watch that costs less than the wait.
    if (remaining() > 0) await sleep(remaining(), undefined, { signal });
  }

  /** Call before an input: one quick read now saves waiting out the whole reaction time afterwards. */
  async noteBaseline(signal: AbortSignal): Promise<void> {
    const unsettled = this.#awaited && performance.now() < this.#awaited.until;
    if (unsettled || this.#baseline() || !this.reader.running) return;
    const seen = await this.#watch(signal, ({ read }) => read());
    if (seen) this.#saw(seen.nodes);
  }

  /** Runs something that may change the screen, so that the next read waits for its effect. */
  async acting<Result>(act: () => Promise<Result>, reactionMs = REACTION_MS): Promise<Result> {
    const before = this.#baseline();
    this.#resting = undefined;
    try {
      return await act();
    } finally {
      this.#awaited = { before, until: Math.max(performance.now() + reactionMs, this.#awaited?.until ?? 0) };
    }
  }

  /** Whether the last read had a list at this point. */
  scrollsAt({ x, y }: Point): boolean {
    const under = (node: UiNode) => Math.abs(x - node.x) <= node.w / 2 && Math.abs(y - node.y) <= node.h / 2;
    return this.#resting?.nodes.some((node) => node.scrollable && under(node)) ?? false;
  }

  roomOf({ x, y, w, h }: Frame): Room | null {
    const list = this.#resting?.nodes.find(
      (node) => node.scrollable && node.x === x && node.y === y && node.w === w && node.h === h,
    );
    return (list && this.#rooms?.get(list)) ?? null;
  }

  expectApp(app: string): void {
    this.#crowdedUntil = 0;
    this.#awaited = { app, until: performance.now() + REACTION_MS };
  }

  /** Between runs anyone may have used the phone. An input still awaited stays so. */
  forget(): void {
    this.#resting = undefined;
    this.#parsed = undefined;
  }

  #baseline(): UiNode[] | undefined {
    return this.#resting && performance.now() - this.#resting.at < BASELINE_MS ? this.#resting.nodes : undefined;
  }

  #saw(nodes: UiNode[]): UiNode[] {
    this.#awaited = undefined;
    this.#resting = { nodes, at: performance.now() };
    return nodes;
  }

  /** Undefined when the reader is off or has failed, which leaves the phone free for a stock dump. */
  async #watch<Result>(signal: AbortSignal, wait: (watch: Watch) => Promise<Result>): Promise<Result | undefined> {
    if (!this.reader.usable || this.crowded) return void (await this.reader.stop());
    try {
      return await wait({ read: () => this.#snapshot(signal), awaited: this.#awaited, resting: this.#resting?.nodes });
    } catch (error) {
      if (!(error instanceof ReaderFailed)) throw error;
      return void (await this.reader.stop());
    }
  }

  async #snapshot(signal: AbortSignal): Promise<Snapshot> {
    for (let attempt = 0; attempt < ROOTLESS_READS; attempt++) {
      signal.throwIfAborted();
      const [state, reply] = await Promise.all([
        this.display.ready(signal, { early: true }),
        this.reader.read("snapshot-immediate"),
      ]);
      if (reply?.headers.truncated === "true") this.#crowdedUntil = performance.now() + CROWDED_MS;
      if (!reply || this.crowded) break;
      const { displayWidth, displayHeight } = reply.headers;
      const size = displayWidth
        ? { w: Number(displayWidth), h: Number(displayHeight) }
        : await this.display.size(signal);
      const hierarchy = this.#parse(reply.body, size);
      const { nodes } = hierarchy;
      if (state.woke || (await this.#wasDark(nodes, signal)) || nodes.length === 0) continue;
      if (displayWidth) this.display.sawSize(size);
      this.selection = hierarchy.selection;
      this.#rooms = hierarchy.rooms;
      return { ...hierarchy, leastWalkMs: this.#pace.leastMs(reply.headers) };
    }
    throw new ReaderFailed();
  }

  /** The read that confirms a screen repeats the one before it, and the script is waiting on it. */
  #parse(xml: string, size: Size): Hierarchy {
    if (this.#parsed?.xml !== xml || !isDeepStrictEqual(this.#parsed.size, size)) {
      this.#parsed = { xml, size, hierarchy: parseHierarchy(extractHierarchy(xml) ?? "", size) };
    }
    return this.#parsed.hierarchy;
  }

  async #dump(signal: AbortSignal): Promise<UiNode[]> {
    // The state check rides along with the dump, and cuts it short on a locked phone.
    const abandon = new AbortController();
    const [state, xml] = await Promise.all([
      this.display.ready(signal, { fresh: true }),
      stockDump(this.link, AbortSignal.any([signal, abandon.signal])),
    ]).finally(() => abandon.abort());
    const size = sizeAt(state, Number(/^<hierarchy[^>]* rotation="(\d)"/.exec(xml)?.[1] ?? 0));
    const { nodes } = parseHierarchy(xml, size);
    if (state.woke || (await this.#wasDark(nodes, signal))) return this.#dump(signal);
    if (nodes.length === 0) throw new HarnessError("No element is visible on this screen. Retry, or use screenshot().");
    this.display.sawSize(size);
    return nodes;
  }

  /** Throws if these nodes are the lock screen's. True if the screen was off and has now been turned on. */
  async #wasDark(nodes: UiNode[], signal: AbortSignal): Promise<boolean> {
    const suspect = nodes.length === 0 || nodes[0]?.package === SYSTEM_UI;
    return suspect && (await this.display.ready(signal, { fresh: true })).woke;
  }
}

/** A long-lived reader can miss the content of a browser tab that opened after it started. */
function hasEmptyWebView(nodes: UiNode[]): boolean {
  return nodes.some(
    (node, index) => node.class === "android.webkit.WebView" && (nodes[index + 1]?.depth ?? 0) <= node.depth,
  );
}
