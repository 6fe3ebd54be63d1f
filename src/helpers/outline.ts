import { createHash } from "node:crypto";
import { HarnessError } from "../errors.ts";
import type { UiNode } from "../phone/phone.ts";
import { visibleLine } from "../visible-text.ts";
import { type Element, elementsOf, elementsOfBoxes, idName } from "./elements.ts";
import { largest } from "./geometry.ts";
import type { GuardedPhone } from "./guard/guarded-phone.ts";
import { quoted } from "./matching.ts";
import { readView } from "./reading.ts";

/** A digit and then a letter first, so that no word or number is taken for a reference. */
const REF = /^\d[a-z][a-z\d]{3}$/;

export interface Item extends Element {
  ref: string;
  /** Shared by elements that only their place on the screen tells apart. */
  likeness: string;
}

export interface Outline {
  app: string;
  scrolls: boolean;
  elements: Item[];
}

export async function look(phone: GuardedPhone, { changes }: { changes: boolean }): Promise<string> {
  const lines = linesOf(await readOutline(phone));
  const key = `look ${phone.id}`;
  const before = phone.context.memory.get(key);
  phone.context.memory.set(key, lines);
  const whole = lines.join("\n");
  if (!changes || !before || before[0] !== lines[0]) return whole;
  const changed = [
    ...missingFrom(lines, before).map((line) => `- ${line}`),
    ...missingFrom(before, lines).map((line) => `+ ${line}`),
  ];
  const difference = [lines[0], ...(changed.length > 0 ? changed : ["no change"])].join("\n");
  const kept = lines.length - missingFrom(before, lines).length - 1;
  return kept > 0 || changed.length === 0 ? difference : whole;
}

export async function readOutline(phone: GuardedPhone): Promise<Outline> {
  const { nodes, boxes } =
    phone.offers("tree") && phone.offers("screen.text") ? await treeAlone(phone) : await readView(phone);
  const outline = outlineOf(nodes);
  const app = outline.app || (phone.offers("apps.current") && (await phone.send("apps.current", {}))) || "";
  if (outline.elements.length > 0) return { ...outline, app };
  return { app, scrolls: false, elements: withRefs(app, elementsOfBoxes(boxes)) };
}

export function outlineOf(nodes: UiNode[]): Outline {
  const app = largest(nodes.filter((node) => node.depth === 0))?.package ?? "";
  return {
    app,
    scrolls: nodes.some((node) => node.scrollable),
    elements: withRefs(app, elementsOf(nodes), titleOf(nodes, app)),
  };
}

export function outlineText(outline: Outline): string {
  return linesOf(outline).join("\n");
}

export function isRef(text: string): boolean {
  return REF.test(text);
}

export function elementByRef(outline: Outline, ref: string): Item {
  if (!isRef(ref)) {
    throw new HarnessError(`${quoted(ref)} is not a reference from look(). For a label, use tap_text().`, "ValueError");
  }
  const [item, ...others] = outline.elements.filter((element) => element.ref === ref);
  if (item && others.length === 0) return item;
  const ambiguous = item || outline.elements.some((element) => element.likeness === ref);
  const why = ambiguous ? "now fits several elements" : "has gone or changed";
  throw new HarnessError(`${ref} ${why}, so nothing was done. The screen now:\n${outlineText(outline)}`);
}

export function lineOf({ ref, role, labels, node }: Item): string {
  const value = node.editable && node.text !== node.hint ? node.text : "";
  const place = idName(node) ? `#${visibleLine(idName(node))}` : `at ${node.x},${node.y}`;
  return [
    ref,
    role,
    ...(labels.length > 0 ? labels.map((label) => quoted(label, label.length)) : [place]),
    value && `= ${quoted(value, value.length)}`,
    stateOf(node),
    node.editable && node.focused && "focused",
    node.selected && "selected",
  ]
    .filter(Boolean)
    .join(" ");
}

async function treeAlone(phone: GuardedPhone): ReturnType<typeof readView> {
  return { nodes: await phone.send("tree", {}), boxes: [] };
}

function linesOf({ app, scrolls, elements }: Outline): string[] {
  return [`${visibleLine(app) || "screen"}${scrolls ? " (scrolls)" : ""}`, ...elements.map(lineOf)];
}

function missingFrom(others: string[], lines: string[]): string[] {
  const known = new Set(others);
  return lines.filter((line) => !known.has(line));
}

function stateOf(node: UiNode): string {
  return [node.checkable && (node.checked ? "on" : "off"), !node.enabled && "disabled"].filter(Boolean).join(" ");
}

/**
 * A reference is a hash of what the element is and where it belongs, so any process can find it again, and "Send" in
 * one conversation is not "Send" in another.
 */
function withRefs(app: string, elements: Element[], title = ""): Item[] {
  const items = elements.map((element) => {
    const { node, role, labels, neighbour } = element;
    const anonymous = labels.length === 0 && node.id === "";
    const identity = [app, title, neighbour, role, node.id, labels, stateOf(node), anonymous && [node.x, node.y]];
    return { ...element, likeness: hash(identity) };
  });
  const counts = new Map<string, number>();
  for (const { likeness } of items) counts.set(likeness, (counts.get(likeness) ?? 0) + 1);
  return items.map((item) => {
    const { likeness, node } = item;
    return { ...item, ref: counts.get(likeness) === 1 ? likeness : hash([likeness, node.x, node.y]) };
  });
}

/** The app's first words above anything that scrolls, less any clock in them. */
function titleOf(nodes: UiNode[], app: string): string {
  const first = nodes.find(
    (node) => node.package === app && (node.scrollable || (!node.editable && /\p{L}/u.test(node.text))),
  );
  return first?.text.replace(/\d+:\d\d(:\d\d)?/g, "") ?? "";
}

function hash(identity: unknown): string {
  const number = createHash("sha1").update(JSON.stringify(identity)).digest().readUIntBE(0, 6);
  const tail = (Math.floor(number / 260) % 36 ** 3).toString(36).padStart(3, "0");
  return `${number % 10}${(10 + (Math.floor(number / 10) % 26)).toString(36)}${tail}`;
}
