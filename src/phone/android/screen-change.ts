import { descendantsOf, type UiNode } from "../phone.ts";

/** A clock, a countdown and a progress label may all tick on one screen without anything having happened. */
const TICKING_NODES = 3;

export function identical(before: UiNode[], after: UiNode[]): boolean {
  return before === after || JSON.stringify(before) === JSON.stringify(after);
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
  return (
    node.w < node.h * 8 ||
    nodes.some((list) => list.scrollable && atEdgeOf(list) && descendantsOf(list, nodes).includes(node))
  );
}

/** The nodes of `after` that were in the same place in `before`. */
export function unmoved(before: UiNode[], after: UiNode[]): UiNode[] {
  const key = (node: UiNode) =>
    `${node.class} ${node.id} ${place(node)} ${node.clickable ? node.text + node.desc : ""}`;
  const earlier = new Set(before.map(key));
  return after.filter((node) => earlier.has(key(node)));
}

const place = ({ x, y, w, h }: UiNode): string => `${x},${y},${w},${h}`;
