import { Parser } from "htmlparser2";
import { isFocusedField, type Room, type UiNode } from "../phone.ts";
import type { Size } from "./window-state.ts";

export interface Hierarchy {
  nodes: UiNode[];
  /** Whether the keyboard is up, where the source tells. */
  keyboard: boolean;
  /** The lists that say which ways they can go on. */
  rooms: Map<UiNode, Room>;
  /** The selection in the focused field, where the source tells. */
  selection?: { start: number; end: number };
}

type Attributes = Record<string, string | undefined>;
type Rect = { left: number; top: number; right: number; bottom: number };
/** An element with the part of it that its scrolling ancestors let through. */
type Element = { attributes: Attributes; rect: Rect; depth: number };
type Window = { root: Attributes; elements: Element[] };

export const APP_WINDOW = "1";
const KEYBOARD_WINDOW = "2";
const SYSTEM_WINDOW = "3";
const TEXT_FIELD = /EditText$|AutoComplete(TextView)?$/;
const UNBOUNDED = { w: Number.POSITIVE_INFINITY, h: Number.POSITIVE_INFINITY };

/** The whole `<hierarchy>` element out of a command's output, or nothing if it is missing or cut short. */
export function extractHierarchy(output: string): string | undefined {
  const start = output.indexOf("<hierarchy");
  const end = output.lastIndexOf("</hierarchy>");
  return start >= 0 && end > start ? output.slice(start, end + "</hierarchy>".length) : undefined;
}

/**
 * The visible elements of a stock dump or of the resident reader's, each cut down to the part that a finger can reach,
 * so that its centre is a place to tap.
 */
export function parseHierarchy(xml: string, screen: Size = UNBOUNDED): Hierarchy {
  const windows = parseWindows(xml, { left: 0, top: 0, right: screen.w, bottom: screen.h });
  const active = windows.find(({ root }) => root["window-active"] === "true");
  const hierarchy: Hierarchy = {
    nodes: [],
    rooms: new Map(),
    keyboard: windows.some(({ root }) => root["window-type"] === KEYBOARD_WINDOW),
  };
  for (const window of windows) {
    // The stock dump has the active window alone. Its popups are of use too; keyboard keys and system bars are not.
    const popup = active && window.root["window-type"] === APP_WINDOW && layerOf(window) > layerOf(active);
    if (active && window !== active && !popup) continue;
    const covers = windows.filter((other) => layerOf(other) > layerOf(window)).flatMap(touchArea);
    for (const { attributes, rect, depth } of window.elements) {
      const reachable = covers.reduce(uncovered, rect);
      if (isEmpty(reachable)) continue;
      const node = toNode(attributes, reachable, depth);
      hierarchy.nodes.push(node);
      const room = roomOf(attributes);
      if (room) hierarchy.rooms.set(node, room);
      if (isFocusedField(node) && attributes["selection-start"]) {
        const ends = [Number(attributes["selection-start"]), Number(attributes["selection-end"])];
        hierarchy.selection = { start: Math.min(...ends), end: Math.max(...ends) };
      }
    }
  }
  return hierarchy;
}

function parseWindows(xml: string, screen: Rect): Window[] {
  const windows: Window[] = [];
  const open: { clip: Rect; depth: number }[] = [];
  const parser = new Parser(
    {
      onopentag(name, attributes) {
        if (name === "hierarchy") return;
        if (open.length === 0) windows.push({ root: attributes, elements: [] });
        const { clip, depth } = open.at(-1) ?? { clip: screen, depth: 0 };
        const bounds = parseRect(attributes.bounds);
        const rect = bounds && intersect(bounds, clip);
        const visible = rect && !isEmpty(rect) && attributes["visible-to-user"] !== "false";
        if (visible) windows.at(-1)?.elements.push({ attributes, rect, depth });
        // Children may lie outside any parent but a scrolling one.
        open.push({
          clip: visible && attributes.scrollable === "true" ? rect : clip,
          depth: depth + (visible ? 1 : 0),
        });
      },
      onclosetag: () => open.pop(),
    },
    { xmlMode: true },
  );
  parser.end(xml);
  return windows;
}

function toNode(attributes: Attributes, { left, top, right, bottom }: Rect, depth: number): UiNode {
  const { text = "", hint = "", class: className = "" } = attributes;
  const is = (name: string) => attributes[name] === "true";
  const editable = is("editable") || TEXT_FIELD.test(className);
  // An empty field reports its hint as its text. Only the reader says so; it alone has the `editable` attribute.
  const showsHint = is("editable") ? is("hint-showing") : editable && text === hint;
  return {
    text: showsHint ? "" : text,
    desc: attributes["content-desc"] ?? "",
    hint: hint || (showsHint ? text : ""),
    id: attributes["resource-id"] ?? "",
    class: className,
    package: attributes.package ?? "",
    depth,
    clickable: is("clickable"),
    // The reader has no `checkable`, and gives `checked` on checkable nodes only.
    checkable: "checkable" in attributes ? is("checkable") : "checked" in attributes,
    checked: is("checked"),
    editable,
    enabled: attributes.enabled !== "false",
    focused: is("focused"),
    selected: is("selected"),
    scrollable: is("scrollable"),
    password: is("password"),
    x: Math.floor((left + right) / 2),
    y: Math.floor((top + bottom) / 2),
    w: right - left,
    h: bottom - top,
  };
}

function roomOf(attributes: Attributes): Room | undefined {
  const ways = (["forward", "backward"] as const).filter((way) => attributes[`can-scroll-${way}`] === "true");
  return ways.length > 1 ? "both" : ways[0];
}

/**
 * Where a window takes the touches meant for those below it; overlays let them by. A floating keyboard counts as its
 * whole frame, since the reader does not say where in it the keys are.
 */
function touchArea({ root }: Window): Rect[] {
  const solid = [APP_WINDOW, KEYBOARD_WINDOW, SYSTEM_WINDOW].includes(root["window-type"] ?? "");
  const bounds = parseRect(root["window-bounds"]);
  return solid && bounds ? [bounds] : [];
}

const layerOf = ({ root }: Window): number => Number(root["window-layer"] ?? 0);
const isEmpty = ({ left, top, right, bottom }: Rect): boolean => right <= left || bottom <= top;

function parseRect(bounds = ""): Rect | undefined {
  const match = /^\[(-?\d+),(-?\d+)\]\[(-?\d+),(-?\d+)\]$/.exec(bounds);
  if (!match) return undefined;
  return { left: Number(match[1]), top: Number(match[2]), right: Number(match[3]), bottom: Number(match[4]) };
}

function intersect(a: Rect, b: Rect): Rect {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

/** `rect` if its centre is clear of `cover`; otherwise its larger strip above or below, which may be empty. */
function uncovered(rect: Rect, cover: Rect): Rect {
  const x = Math.floor((rect.left + rect.right) / 2);
  const y = Math.floor((rect.top + rect.bottom) / 2);
  if (isEmpty(rect) || x < cover.left || x >= cover.right || y < cover.top || y >= cover.bottom) return rect;
  return cover.top - rect.top >= rect.bottom - cover.bottom
    ? { ...rect, bottom: cover.top }
    : { ...rect, top: cover.bottom };
}
