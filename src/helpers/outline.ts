import { HarnessError } from "../errors.ts";
import type { UiNode } from "../phone/phone.ts";
import { visibleLine } from "../visible-text.ts";
import { elementsOf, elementsOfBoxes, idName, stateOf } from "./elements.ts";
import { largest } from "./geometry.ts";
import type { GuardedPhone } from "./guard/guarded-phone.ts";
import { quoted } from "./matching.ts";
import { readBoxes } from "./reading.ts";
import { type Item, isRef, settingOf, withRefs } from "./refs.ts";

export interface Outline {
  app: string;
  scrolls: boolean;
  elements: Item[];
  nodes: UiNode[];
}

export async function look(phone: GuardedPhone, { changes }: { changes: boolean }): Promise<string> {
  const lines = linesOf(await readOutline(phone));
  const key = `look ${phone.id}`;
  const before = phone.context.memory.get(key);
  phone.context.memory.set(key, lines);
  return (changes && before ? changesOf(before, lines) : lines).join("\n");
}

export async function readOutline(phone: GuardedPhone): Promise<Outline> {
  const outline = outlineOf(phone.offers("tree") ? await phone.send("tree", {}) : []);
  const app = outline.app || (phone.offers("apps.current") && (await phone.send("apps.current", {}))) || "";
  if (outline.elements.length > 0) return { ...outline, app };
  return { app, scrolls: false, nodes: [], elements: withRefs(elementsOfBoxes(await readBoxes(phone)), app) };
}

export function outlineOf(nodes: UiNode[]): Outline {
  const window = largest(nodes.filter((node) => node.depth === 0));
  return {
    app: window?.package ?? "",
    scrolls: nodes.some((node) => node.scrollable),
    elements: withRefs(elementsOf(nodes), settingOf(nodes, window)),
    nodes,
  };
}

export function outlineText(outline: Outline): string {
  return linesOf(outline).join("\n");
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

function linesOf({ app, scrolls, elements }: Outline): string[] {
  return [`${visibleLine(app) || "screen"}${scrolls ? " (scrolls)" : ""}`, ...elements.map(lineOf)];
}

/** The lines that went and those that came; the whole outline when nothing stayed. */
function changesOf([, ...before]: string[], [heading = "", ...now]: string[]): string[] {
  const [old, current] = [new Set(before), new Set(now)];
  if (!now.some((line) => old.has(line))) return [heading, ...now];
  const gone = before.filter((line) => !current.has(line)).map((line) => `- ${line}`);
  const come = now.filter((line) => !old.has(line)).map((line) => `+ ${line}`);
  return gone.length + come.length > 0 ? [heading, ...gone, ...come] : [heading, "no change"];
}
