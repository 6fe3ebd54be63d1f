import type { Box, UiNode } from "../phone/phone.ts";

/** A control with more text than this inside it is a container, and its text stands on its own. */
const MAX_MERGED = 4;
const ROLES: [RegExp, string][] = [
  [/SeekBar|Slider/, "slider"],
  [/Switch|Toggle/, "switch"],
  [/RadioButton/, "radio"],
  [/CheckBox/, "checkbox"],
];

/** Something on the screen that a person would read or operate. */
export interface Element {
  node: UiNode;
  role: string;
  labels: string[];
  /** What a finger aims at: a row's first label, since its centre may be another control. */
  aim: UiNode;
  /** Text next to it that tells it from its likes in other rows. */
  neighbour: string;
}

interface Branch {
  node: UiNode;
  parent?: Branch;
  labels: string[];
  isLeaf: boolean;
  inScroller: boolean;
  /** The nodes with text in this subtree, itself included and fields left out. */
  texts: Branch[];
  /** The latest such node before this one. */
  previousText?: Branch;
  holdsControl: boolean;
}

/** The meaningful elements of a tree, in screen order. */
export function elementsOf(nodes: UiNode[]): Element[] {
  const branches = branchesOf(nodes);
  const windowHeight = Math.max(0, ...nodes.filter((node) => node.depth === 0).map((node) => node.h));
  const merged = new Set<Branch>();
  const elements: Element[] = [];
  for (const branch of branches) {
    if (merged.has(branch)) continue;
    const { node } = branch;
    const texts = textsOf(branch);
    if (texts.length === 0 && !standsUnlabelled(branch)) continue;
    for (const text of texts) merged.add(text);

    const neighbour = neighbourOf(branch, windowHeight);
    const own = distinct(texts.flatMap((text) => text.labels));
    const labels = node.editable ? fieldLabels(node, own, nodes) : own;
    const borrowed = labels.length === 0 && node.checkable && neighbour ? [neighbour] : labels;
    const aim = node.editable ? node : (texts[0]?.node ?? node);
    elements.push({ node, role: roleOf(node, labels), labels: borrowed, aim, neighbour });
  }
  return elements;
}

/** Text read from pixels, as elements. */
export function elementsOfBoxes(boxes: Box[]): Element[] {
  return boxes.map(({ text, x, y, w, h }, index) => {
    const node = { ...PLAIN_NODE, text, x, y, w, h };
    return { node, role: "text", labels: [text], aim: node, neighbour: boxes[index - 1]?.text ?? "" };
  });
}

/** The state that changes what a tap would do. */
export function stateOf(node: UiNode): string {
  return [node.checkable && (node.checked ? "on" : "off"), !node.enabled && "disabled"].filter(Boolean).join(" ");
}

/** A resource id without its package. */
export function idName(node: UiNode): string {
  return node.id.slice(node.id.lastIndexOf("/") + 1);
}

function branchesOf(nodes: UiNode[]): Branch[] {
  const open: Branch[] = [];
  let previousText: Branch | undefined;
  return nodes.map((node) => {
    while ((open.at(-1)?.node.depth ?? -1) >= node.depth) open.pop();
    const parent = open.at(-1);
    const inScroller = Boolean(parent?.inScroller || parent?.node.scrollable);
    const labels = distinct([node.text, node.desc]);
    const branch: Branch = {
      node,
      parent,
      labels,
      isLeaf: true,
      inScroller,
      texts: [],
      previousText,
      holdsControl: false,
    };
    if (parent) parent.isLeaf = false;
    if (isControl(node)) for (const ancestor of open) ancestor.holdsControl = true;
    open.push(branch);
    if (!node.editable && labels.length > 0) {
      for (const holder of open) holder.texts.push(branch);
      previousText = branch;
    }
    return branch;
  });
}

/** The nodes whose text is this element's: its own, and for a control the plain text inside it. */
function textsOf(branch: Branch): Branch[] {
  const own = branch.texts[0] === branch ? [branch] : [];
  if (!isControl(branch.node) || branch.node.scrollable) return own;
  const inside = branch.texts.filter((text) => controlOf(text) === branch);
  return inside.length <= MAX_MERGED ? inside : own;
}

function controlOf(branch: Branch | undefined): Branch | undefined {
  return branch && !isControl(branch.node) ? controlOf(branch.parent) : branch;
}

function standsUnlabelled({ node, texts, holdsControl }: Branch): boolean {
  return node.editable || node.checkable || (isControl(node) && texts.length === 0 && !holdsControl);
}

function neighbourOf(branch: Branch, windowHeight: number): string {
  const own = new Set(branch.texts);
  for (let holder = branch.parent; holder; holder = holder.parent) {
    // A row is known by its own text, but a bare control in a flat list only by what comes before it.
    if (holder.node.scrollable) return branch.isLeaf && isControl(branch.node) ? firstLabel(branch.previousText) : "";
    if (!branch.inScroller && holder.node.h > windowHeight / 3) break;
    const other = holder.texts.find((text) => !own.has(text));
    if (other) return firstLabel(other);
  }
  return "";
}

function fieldLabels(field: UiNode, inside: string[], nodes: UiNode[]): string[] {
  const own = distinct([field.hint, field.desc, ...inside]);
  return own.length > 0 ? own : distinct([captionOf(field, nodes)]);
}

/** The text that is closest to a field from above or from the left, unless another field is closer. */
export function captionOf(field: UiNode, nodes: UiNode[]): string {
  const gap = (node: UiNode): number => {
    if (Math.abs(node.y - field.y) < field.h / 2) return node.x < field.x ? 0 : Number.POSITIVE_INFINITY;
    const above = node.y < field.y && Math.abs(node.x - field.x) < (node.w + field.w) / 2;
    return above ? field.y - node.y - (field.h + node.h) / 2 : Number.POSITIVE_INFINITY;
  };
  const near = nodes.filter((node) => node !== field && (node.text || node.editable) && gap(node) < field.h);
  const [closest] = near.sort((a, b) => gap(a) - gap(b) || b.x - a.x);
  return closest && !closest.editable ? closest.text : "";
}

function roleOf(node: UiNode, labels: string[]): string {
  if (node.editable) return node.password ? "password" : "field";
  const named = ROLES.find(([pattern]) => pattern.test(node.class))?.[1];
  if (named) return named;
  if (node.checkable) return "checkbox";
  if (node.clickable) return labels.length > 0 ? "button" : "icon";
  return node.class.includes("Image") ? "image" : "text";
}

function isControl(node: UiNode): boolean {
  return node.clickable || node.checkable || node.editable || node.class.endsWith("SeekBar");
}

function firstLabel(branch: Branch | undefined): string {
  return branch?.labels[0] ?? "";
}

/** Without blanks, and without those that another repeats as whole words. */
function distinct(labels: string[]): string[] {
  const unique = [...new Set(labels.map((label) => label.trim()).filter(Boolean))];
  if (unique.length < 2) return unique;
  const words = (label: string): string => ` ${label.replace(/[\s,]+/g, " ")} `;
  const repeats = (other: string, label: string): boolean =>
    other.length > label.length && words(other).includes(words(label));
  return unique.filter((label) => !unique.some((other) => repeats(other, label)));
}

const PLAIN_NODE = {
  desc: "",
  hint: "",
  id: "",
  class: "",
  package: "",
  depth: 0,
  clickable: false,
  checkable: false,
  checked: false,
  editable: false,
  enabled: true,
  focused: false,
  selected: false,
  scrollable: false,
  password: false,
};
