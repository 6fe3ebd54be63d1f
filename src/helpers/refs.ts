import { createHash } from "node:crypto";
import type { UiNode } from "../phone/phone.ts";
import { type Element, stateOf } from "./elements.ts";
import { contains } from "./geometry.ts";

/** A digit and then a letter first, so that no word or number is taken for a reference. */
const REF = /^\d[a-z][a-z\d]{3}$/;

export interface Item extends Element {
  ref: string;
  /** Shared by elements that only their place on the screen tells apart. */
  likeness: string;
}

export function isRef(text: string): boolean {
  return REF.test(text);
}

/**
 * A reference is a hash of what the element is and where it belongs, so any process can find it again, and "Send" in
 * one conversation is not "Send" in another.
 */
export function withRefs(elements: Element[], setting: string): Item[] {
  const counts = new Map<string, number>();
  const items = elements.map((element) => {
    const { node, role, labels, neighbour } = element;
    const place = labels.length === 0 && node.id === "" && [node.x, node.y];
    const likeness = hash([setting, neighbour, role, node.id, labels, stateOf(node), place]);
    counts.set(likeness, (counts.get(likeness) ?? 0) + 1);
    return { ...element, likeness };
  });
  return items.map((item) => {
    const { likeness, node } = item;
    return { ...item, ref: counts.get(likeness) === 1 ? likeness : hash([likeness, node.x, node.y]) };
  });
}

/** What tells this screen from the app's others: its title, or for a dialog all that it says. */
export function settingOf(nodes: UiNode[], window: UiNode | undefined): string {
  const own = nodes.filter((node) => node.package === window?.package && !node.editable);
  const isDialog = window && !contains(window, { x: 0, y: 0 });
  const listAt = own.findIndex((node) => node.scrollable);
  const fixed = (listAt < 0 ? own : own.slice(0, listAt)).map((node) => node.text).filter(Boolean);
  const words = isDialog ? fixed : [fixed.find((text) => /\p{L}/u.test(text))];
  return [window?.package, ...words].join("\n");
}

function hash(identity: unknown): string {
  const digest = createHash("sha1").update(JSON.stringify(identity)).digest();
  const character = (at: number, from: number, count: number): string =>
    (from + (digest.readUInt16BE(at * 2) % count)).toString(36);
  return character(0, 0, 10) + character(1, 10, 26) + [2, 3, 4].map((at) => character(at, 0, 36)).join("");
}
