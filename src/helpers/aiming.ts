import { HarnessError } from "../errors.ts";
import type { Point, UiNode } from "../phone/phone.ts";
import type { Element } from "./elements.ts";
import { contains } from "./geometry.ts";
import { quoted } from "./matching.ts";
import { labelOf } from "./reading.ts";

// Where a finger must go to reach a node.

/** The node's centre, unless a control lies over that. */
export function clearPoint(node: UiNode, nodes: UiNode[]): Point {
  return clearPoints(node, nodes)[0];
}

/** As `clearPoint`, and if possible also clear of the controls inside the element. */
export function tapPoint(element: Element, { elements, nodes }: { elements: Element[]; nodes: UiNode[] }): Point {
  const later = elements.slice(elements.indexOf(element) + 1).map(({ node }) => node);
  const controls = later.filter((node) => node.clickable && node !== element.aim);
  const points = clearPoints(element.aim, nodes);
  return points.find((point) => !controls.some((node) => contains(node, point))) ?? points[0];
}

function clearPoints(target: UiNode, nodes: UiNode[]): [Point, ...Point[]] {
  const { x, y, w, h } = target;
  const offCentre = [-0.4, 0.4].flatMap((share) => [
    { x, y: Math.round(y + share * h) },
    { x: Math.round(x + share * w), y },
  ]);
  const overlays = controlsAfterList(target, nodes);
  const coverAt = (point: Point): UiNode | undefined => overlays.find((node) => contains(node, point));
  const [first, ...others] = [{ x, y }, ...offCentre].filter((point) => !coverAt(point));
  if (first) return [first, ...others];
  const cover = labelOf(coverAt(target) ?? target);
  throw new HarnessError(
    `It lies under ${cover ? quoted(cover) : "another control"}, so nothing was tapped. Scroll it into the clear.`,
  );
}

/**
 * A tree's order does not say what is drawn on top, with one exception: rows scroll under the controls that follow
 * their list in its window, such as a sticky button or a sheet.
 */
function controlsAfterList(target: UiNode, nodes: UiNode[]): UiNode[] {
  const at = nodes.indexOf(target);
  let { depth } = target;
  const list = nodes.slice(0, Math.max(0, at)).findLast((node) => {
    if (node.depth >= depth) return false;
    depth = node.depth;
    return node.scrollable;
  });
  if (!list) return [];
  const endAt = (level: number): number => {
    const end = nodes.findIndex((node, index) => index > at && node.depth <= level);
    return end < 0 ? nodes.length : end;
  };
  // Flutter puts a menu's barrier after the menu, though it lies beneath.
  const isBarrier = (node: UiNode): boolean => node.w >= list.w && node.h >= list.h;
  return nodes.slice(endAt(list.depth), endAt(0)).filter((node) => node.clickable && !isBarrier(node));
}
