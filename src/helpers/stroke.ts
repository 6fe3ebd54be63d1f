import { descendantsOf, type Point, type UiNode } from "../phone/phone.ts";
import { type Area, contains, type Direction, extent, largest, UNIT } from "./geometry.ts";

/** Shares of a list's length. A stroke as long as the list would skip rows, and start outside it. */
const USUAL = 0.8;
const LONGEST = 0.9;

export interface Stroke {
  list?: UiNode;
  centre: Point;
  distance: number;
}

/** Where to scroll, and how much of `amount` can be had without passing over a row. */
export function planStroke(
  screen: Area,
  nodes: UiNode[],
  { direction, amount, at }: { direction: Direction; amount: number; at: Point | null },
): Stroke {
  const size = extent(screen, direction);
  const lists = nodes.filter((node) => node.scrollable && extent(node, direction) >= size / 5);
  const list = largest(at ? lists.filter((node) => contains(node, at)) : lists);
  if (!list) return { centre: at ?? screen, distance: Math.min(amount, 1) * size };

  const length = extent(list, direction);
  const rows = descendantsOf(list, nodes).filter(({ depth }) => depth === list.depth + 1);
  const share = !at && reach(rows, direction) >= LONGEST * length ? LONGEST : USUAL;
  const distance = Math.min(amount * size, share * length);
  // The extra goes on the far end, since a finger that came down nearer the edge could land on a bar over the list.
  const offset = Math.round(Math.max(0, distance - USUAL * length) / 2);
  const { x, y } = UNIT[direction];
  return { list, centre: at ?? { x: list.x - x * offset, y: list.y - y * offset }, distance };
}

/** How far these rows can move with each still whole on one screenful or the next. */
function reach(rows: UiNode[], direction: Direction): number {
  const axis = UNIT[direction].x === 0 ? "y" : "x";
  const edges = rows.flatMap((row) => [-0.5, 0.5].map((side) => row[axis] + side * extent(row, direction)));
  return Math.max(...edges) - Math.min(...edges) - Math.max(0, ...rows.map((row) => extent(row, direction)));
}
