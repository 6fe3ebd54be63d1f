import type { Action, Item } from "./apps.ts";

export interface Rect {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** Values that only one control's templates see: `n`, `item` and `label`. */
export type Scope = Record<string, string>;

export type Look = "surface" | "bar" | "title" | "body" | "summary" | "button" | "field" | "toggle" | "icon";

export interface View {
  class: string;
  /** Where it is laid out. */
  frame: Rect;
  /** What accessibility reports: the frame cut to its parents, which turns inside out when nothing is left. */
  bounds: Rect;
  visible: boolean;
  children: View[];
  id?: string;
  text?: string;
  desc?: string;
  glyph?: string;
  look?: Look;
  color?: string;
  tap?: Action;
  longPress?: Action;
  scope?: Scope;
  /** Absent unless the view is checkable. */
  checked?: boolean;
  disabled?: boolean;
  field?: Field;
  showsHint?: boolean;
  /** Present while a field has the focus. */
  selection?: Selection;
  /** Present when there is more than fits. */
  scroll?: { backward: boolean; forward: boolean };
}

export type Field = Item & { field: string };

export interface Selection {
  start: number;
  end: number;
}

export const WEB_VIEW = "android.webkit.WebView";

export function rect(left: number, top: number, width: number, height: number): Rect {
  const round = Math.round;
  return { left: round(left), top: round(top), right: round(left + width), bottom: round(top + height) };
}

export const widthOf = (area: Rect): number => area.right - area.left;
export const heightOf = (area: Rect): number => area.bottom - area.top;
export const isEmpty = (area: Rect): boolean => widthOf(area) <= 0 || heightOf(area) <= 0;
export const formatRect = (area: Rect): string => `[${area.left},${area.top}][${area.right},${area.bottom}]`;

export function contains(area: Rect, x: number, y: number): boolean {
  return x >= area.left && x < area.right && y >= area.top && y < area.bottom;
}

export function intersect(a: Rect, b: Rect): Rect {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

/** A class name without a package is one of android.widget. */
export function view(name: string, frame: Rect, rest: Partial<View> = {}): View {
  const className = name.includes(".") ? name : `android.widget.${name}`;
  return { class: className, frame, bounds: frame, visible: true, children: [], ...rest };
}

/** Fills in `bounds` and `visible`. Web content keeps its whole frame, even above the top of the screen. */
export function clip(root: View, within = root.frame, web = false): View {
  const shown = intersect(root.frame, within);
  root.visible = !isEmpty(shown);
  root.bounds = web ? root.frame : shown;
  for (const child of root.children) clip(child, shown, web || root.class === WEB_VIEW);
  return root;
}

export function flatten(root: View): View[] {
  return [root, ...root.children.flatMap(flatten)];
}

/** The views under a point, innermost first. */
export function viewsAt(root: View, x: number, y: number): View[] {
  if (!contains(root.frame, x, y)) return [];
  const child = root.children.findLast(({ frame }) => contains(frame, x, y));
  return child ? [...viewsAt(child, x, y), root] : [root];
}

export function labelOf(target: View): string {
  if (target.field) return target.field.hint ?? target.field.field;
  return target.text || target.desc || target.scope?.label || target.id || "";
}

export function resourceId({ id }: View, packageName: string): string {
  return id && !id.includes(":") ? `${packageName}:id/${id}` : (id ?? "");
}
