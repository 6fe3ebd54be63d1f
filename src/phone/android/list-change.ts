import { descendantsOf, type Point, type UiNode } from "../phone.ts";

/** Placeholders for rows that are still loading all read the same. */
const AS_VARIED = 0.85;

/**
 * Whether `after` is `before` scrolled on and filled in: some labels are still in view, all of them moved alike and
 * still read the same, and the new rows are neither blank nor placeholders.
 */
export function runsOn(before: UiNode[], after: UiNode[]): boolean {
  const [earlier, later] = [byUniqueLabel(before), byUniqueLabel(after)];
  const shifts = [...later].flatMap(([label, now]) => {
    const old = earlier.get(label);
    return old && now && (old.x !== now.x || old.y !== now.y) ? [{ x: now.x - old.x, y: now.y - old.y }] : [];
  });
  const [shift] = shifts;
  if (!shift || shifts.some(({ x, y }) => x !== shift.x || y !== shift.y)) return false;
  const filledIn = later.size >= earlier.size * AS_VARIED && blankRows(after) <= blankRows(before);
  return filledIn && !relabelled(before.filter(labelOf), after.filter(labelOf), shift);
}

/** Null for a label that several nodes have. The size is part of it, since one that the list's edge cuts has another centre. */
function byUniqueLabel(nodes: UiNode[]): Map<string, UiNode | null> {
  const found = new Map<string, UiNode | null>();
  for (const node of nodes.filter(labelOf)) {
    const key = JSON.stringify([labelOf(node), node.id, node.w, node.h]);
    found.set(key, found.has(key) ? null : node);
  }
  return found;
}

function relabelled(before: UiNode[], after: UiNode[], shift: Point): boolean {
  const axis = shift.y === 0 ? "x" : "y";
  return after.some((now) => {
    const sameLine = before.filter((old) => old[axis] + shift[axis] === now[axis]);
    return sameLine.length > 0 && !before.some((old) => labelOf(old) === labelOf(now));
  });
}

/** Leaves out each list's first and last row, whose labels may be out of view. */
function blankRows(nodes: UiNode[]): number {
  const rows = nodes
    .filter((node) => node.scrollable)
    .flatMap((list) =>
      descendantsOf(list, nodes)
        .filter(({ depth }) => depth === list.depth + 1)
        .slice(1, -1),
    );
  return rows.filter((row) => ![row, ...descendantsOf(row, nodes)].some(labelOf)).length;
}

const labelOf = ({ text, desc }: UiNode): string => text || desc;
