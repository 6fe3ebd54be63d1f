import { HarnessError } from "../errors.ts";

/** `x, y` is the top-left corner. Every point sent to a phone is in these units. */
export interface Bounds {
  x: number;
  y: number;
  w: number;
  h: number;
  id: string | number;
}

/** A piece of text on the screen. `x, y` is its centre. */
export interface Box {
  text: string;
  confidence: number;
  source: "tree" | "pixels";
  x: number;
  y: number;
  w: number;
  h: number;
}

/** A visible element of the accessibility tree. `x, y` is its centre; absent strings are empty. */
export interface UiNode {
  text: string;
  desc: string;
  /** What an empty field shows in place of text. */
  hint: string;
  id: string;
  class: string;
  package: string;
  /** Nesting level, so that the flat list in document order still gives the tree. */
  depth: number;
  clickable: boolean;
  checkable: boolean;
  checked: boolean;
  editable: boolean;
  enabled: boolean;
  focused: boolean;
  selected: boolean;
  scrollable: boolean;
  password: boolean;
  x: number;
  y: number;
  w: number;
  h: number;
}

export const isFocusedField = (node: UiNode): boolean => node.focused && node.editable;

export interface Capture {
  png: Buffer;
  bounds: Bounds;
}

export interface Point {
  x: number;
  y: number;
}

/** Where a node is: `x, y` is its centre. */
export type Frame = Pick<UiNode, "x" | "y" | "w" | "h">;

/** An app may count either end of its list as the front. */
export type Room = "forward" | "backward" | "both";

type None = Record<string, never>;
type Op<Args, Result = void> = { args: Args; result: Result };

/** The Phone Harness op vocabulary. Durations are seconds; defaults are filled in before a driver sees them. */
export interface PublicOps {
  "screen.capture": Op<None, Capture>;
  "screen.bounds": Op<None, Bounds | null>;
  "screen.require": Op<None, Bounds>;
  /** Only for phones that read text themselves: where there is a `tree`, the helpers make boxes from it. */
  "screen.text": Op<{ min_confidence: number }, Box[]>;
  "screen.text_pixels": Op<{ min_confidence: number }, Box[]>;
  "input.tap": Op<Point>;
  "input.press": Op<Point & { duration: number }>;
  "input.drag": Op<{ x1: number; y1: number; x2: number; y2: number; duration: number; steps: number }>;
  "input.scroll": Op<Point & { dx: number; dy: number; steps: number }>;
  "input.keys": Op<{ combo: string }>;
  "input.text": Op<{ s: string; delay: number; keystrokes: boolean }>;
  "input.reset": Op<None, unknown>;
  "nav.home": Op<None>;
  "nav.back": Op<None>;
  "nav.recents": Op<None>;
  "apps.launch": Op<{ name: string; fresh?: boolean }, string>;
  "apps.current": Op<None, string | null>;
  "apps.list": Op<{ include_system: boolean }, string[]>;
  "device.wake": Op<None, unknown>;
  "device.rotate": Op<{ to: string }, unknown>;
  "url.open": Op<{ url: string }, string | null>;
  "session.state": Op<None, string>;
  "session.require": Op<None, Bounds>;
  "session.refocus": Op<None>;
  "session.detail": Op<None, string>;
  "focus.probe": Op<None, unknown[]>;
  "focus.diff": Op<{ before: unknown[]; after: unknown[] }, { raised: boolean; stole_focus: boolean }>;
  /** Read anew, and showing the screen as it is after the last input. */
  tree: Op<None, UiNode[]>;
  raw: Op<{ cmd: string; timeout: number }, Buffer>;
}

/** Ops that only the helpers send. A driver offers those that it can do better than the public ops allow. */
export interface PrivateOps {
  /** The tree once the screen is at rest, or null when `timeout` passes first. */
  "screen.settle": Op<{ timeout: number }, UiNode[] | null>;
  /** Which ways the list with this frame can go on, as of the last read; null if the phone did not say. Asks it nothing. */
  "screen.room": Op<Frame, Room | null>;
  /** The package that `apps.launch` would start for a name; starts nothing. */
  "apps.resolve": Op<{ name: string }, string>;
  /** The packages that have a window on the screen: more than one in split screen or picture-in-picture. */
  "apps.visible": Op<None, string[]>;
  /** The package of the launcher that the owner uses; empty if there is none. */
  "apps.home": Op<None, string>;
  /** The package that `url.open` would start, or null when the phone would ask; starts nothing. */
  "url.resolve": Op<{ url: string }, string | null>;
  /** Replaces the whole text of a field, which is focused already. */
  "input.replace": Op<{ field: UiNode; s: string }>;
  /** Focuses a field and replaces its text in one step, which cannot write to another. False if no text was set. */
  "input.fill": Op<{ field: UiNode; s: string }, boolean>;
  "file.push": Op<{ path: string }, unknown>;
}

export type Ops = PublicOps & PrivateOps;
export type OpName = keyof Ops;
export type OpArgs<Name extends OpName> = Ops[Name]["args"];
export type OpResult<Name extends OpName> = Ops[Name]["result"];

/** A phone, for as long as one run holds its lease. Failures are `HarnessError`s. */
export interface Phone {
  readonly id: string;
  readonly backend: "android" | "iphone-mirroring" | "remote";
  readonly ops: ReadonlySet<OpName>;
  /** An input is sent at most once. After `signal` aborts, no further input leaves for the phone. */
  send<Name extends OpName>(op: Name, args: OpArgs<Name>, signal: AbortSignal): Promise<OpResult<Name>>;
  /** Ends the run's use of the phone. Resolves only when nothing that it sent can still be acting there. */
  release(): Promise<void>;
}

export function unsupported(backend: Phone["backend"], ability: string, advice = ""): HarnessError {
  const who = backend === "remote" ? "this cloud phone" : backend;
  return new HarnessError(`${who} cannot '${ability}'${advice && `. ${advice}`}`, "Unsupported");
}

/** The phone answered, and a name fits none of its apps, or several. */
export class UnknownApp extends HarnessError {}

export type PhoneKind = "android" | "iphone" | "cloud-android" | "cloud-iphone" | "stf" | "virtual";

export interface PhoneInfo {
  id: string;
  /** What the owner calls it. */
  name?: string;
  kind: PhoneKind;
  model: string;
  /** `ready`, or why not: `unauthorized`, `offline`, `no-permissions`, `expired`, ... */
  state: string;
  /** When a cloud session ends, in epoch milliseconds. */
  expiresAt?: number;
  billedPerMinute?: boolean;
}

export interface FoundPhone extends PhoneInfo {
  /** Where a rented phone appears in `adb devices` once attached, so that it is not taken for a second, personal one. */
  adbAddress?: string;
  /** Called after approval, under the lease. Throws the next step for a phone that is not ready. */
  open(signal: AbortSignal): Promise<Phone>;
}

/** Somewhere that phones are found. Listing sends nothing to a phone. */
export interface PhoneSource {
  list(): Promise<FoundPhone[]>;
  close(): Promise<void>;
}

/** A tree lists each node straight before those inside it. */
export function descendantsOf(parent: UiNode, nodes: UiNode[]): UiNode[] {
  const start = nodes.indexOf(parent) + 1;
  let end = start;
  while ((nodes[end]?.depth ?? parent.depth) > parent.depth) end++;
  return nodes.slice(start, end);
}
