import type { Bounds, Point } from "../phone/phone.ts";
import type { DIRECTIONS } from "./table.ts";

export type Direction = (typeof DIRECTIONS)[number];

/** A box or a node: `x, y` is its centre. */
export interface Area extends Point {
  w: number;
  h: number;
}

export const UNIT: Record<Direction, Point> = {
  up: { x: 0, y: -1 },
  down: { x: 0, y: 1 },
  left: { x: -1, y: 0 },
  right: { x: 1, y: 0 },
};

export function contains(area: Area, point: Point): boolean {
  const left = area.x - Math.floor(area.w / 2);
  const top = area.y - Math.floor(area.h / 2);
  return point.x >= left && point.x < left + area.w && point.y >= top && point.y < top + area.h;
}

export function areaOf({ x, y, w, h }: Bounds): Area {
  return { x: x + Math.floor(w / 2), y: y + Math.floor(h / 2), w, h };
}

export function centreOf({ x, y }: Point): Point {
  return { x, y };
}

/** The width or the height, whichever lies along `direction`. */
export function extent({ w, h }: Area, direction: Direction): number {
  return UNIT[direction].x === 0 ? h : w;
}

export function largest<Item extends Area>(areas: Item[]): Item | undefined {
  return areas.toSorted((a, b) => b.w * b.h - a.w * a.h)[0];
}
