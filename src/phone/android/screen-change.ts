import type { UiNode } from "../phone.ts";

/** A clock, a countdown and a progress label may all tick on one screen without anything having happened. */
const TICKING_NODES = 3;
/** Rows that are still loading are blank, or all read the same. */
const AS_FULL = 0.85;

export function identical(before: UiNode[], after: UiNode[]): boolean {
  return JSON.stringify(before) === JSON.stringify(after);
}

/** Whether two reads differ by more than a screen does on its own, or in passing as a button is pressed. */
export function reallyChanged(before: UiNode[], after: UiNode[]): boolean {
  if (before.length !== after.length) return true;
  let relabelled = 0;
  return before.some((old, index) => {
    const now = after[index];
    if (!now || old.class !== now.class || old.id !== now.id || old.package !== now.package) return true;
    if (old.checked !== now.checked) return true;
    if (old.editable && (old.text !== now.text || old.focused !== now.focused)) return true;
    // A label's box follows the length of its text.
    if (old.text !== now.text || old.desc !== now.desc) return ++relabelled > TICKING_NODES;
    return place(old) !== place(now);
  });
}

/** Whether more is plainly on its way: the screen is blank, or shows a spinner. */
export function looksUnfinished(nodes: UiNode[]): boolean {
  const blank = !nodes.some((node) => node.text || node.desc || node.hint);
  return blank || nodes.some((node) => maySpin(node, nodes));
}

/** A flat progress bar is often a gauge, but a spinner is flat too while the edge of its list cuts it. */
function maySpin(node: UiNode, nodes: UiNode[]): boolean {
  if (!node.class.endsWith("ProgressBar")) return false;
  const atEdgeOf = (list: UiNode) => Math.abs(Math.abs(node.y - list.y) - (list.h - node.h) / 2) <= 1;
  return node.w < node.h * 8 || nodes.some((list) => list.scrollable && list.depth < node.depth && atEdgeOf(list));
}

/** The nodes of `after` that were in the same place in `before`. */
export function unmoved(before: UiNode[], after: UiNode[]): UiNode[] {
  const key = (node: UiNode) =>
    `${node.class} ${node.id} ${place(node)} ${node.clickable ? node.text + node.desc : ""}`;
  const earlier = new Set(before.map(key));
  return after.filter((node) => earlier.has(key(node)));
}

/**
 * Whether `after` is `before` scrolled on: it is about as full, some labels are still in view, and all that moved went
 * the same way and as far. Only those that keep their size count, since one that the list's edge cuts has another centre.
 */
export function runsOn(before: UiNode[], after: UiNode[]): boolean {
  const [earlier, later] = [byUniqueLabel(before), byUniqueLabel(after)];
  const shifts = new Set<string>();
  for (const [label, now] of later) {
    const old = earlier.get(label);
    if (old && now && place(old) !== place(now)) shifts.add(`${now.x - old.x},${now.y - old.y}`);
  }
  return shifts.size === 1 && later.size >= earlier.size * AS_FULL;
}

/** Null for a label that several nodes have. */
function byUniqueLabel(nodes: UiNode[]): Map<string, UiNode | null> {
  const found = new Map<string, UiNode | null>();
  for (const node of nodes.filter(({ text, desc }) => text || desc)) {
    const key = JSON.stringify([node.text, node.desc, node.id, node.w, node.h]);
    found.set(key, found.has(key) ? null : node);
  }
  return found;
}

const place = ({ x, y, w, h }: UiNode): string => `${x},${y},${w},${h}`;
