import { HarnessError } from "../errors.ts";
import { isFocusedField, type OpArgs, type UiNode } from "../phone/phone.ts";
import { tapPoint } from "./aiming.ts";
import type { ArgumentsOf } from "./arguments.ts";
import { captionOf, idName } from "./elements.ts";
import { contains } from "./geometry.ts";
import type { GuardedPhone } from "./guard/guarded-phone.ts";
import { refusePasswordField, refusePasswordTyping } from "./guard/passwords.ts";
import { bestMatches, quoted, sightOf } from "./matching.ts";
import { elementByRef, lineOf, type Outline, outlineOf, outlineText } from "./outline.ts";
import { labelOf } from "./reading.ts";
import { type Item, isRef } from "./refs.ts";

const FIRST_LINE = /^[^\t\r\n]*[\t\r\n]+/;
const ALWAYS_TYPEABLE = /^(?:[ -~\b]|\r?\n){1,10000}$/;

/** Enter can lead to a page that asks for a password, so the text after it is sent, and checked, on its own. */
export async function typeText(phone: GuardedPhone, args: OpArgs<"input.text">): Promise<void> {
  const line = FIRST_LINE.exec(args.s)?.[0] ?? args.s;
  const rest = args.s.slice(line.length);
  // Text that the phone might refuse goes whole, so that it is refused before any of it is typed.
  if (!phone.guardsPasswords || !ALWAYS_TYPEABLE.test(rest)) return phone.send("input.text", args);
  refusePasswordTyping(await phone.peek(), args.s);
  await phone.send("input.text", { ...args, s: line });

  const nodes = await phone.peek();
  if (nodes.some((node) => node.password && node.focused)) {
    throw new HarnessError(
      "Only the first part was typed: it led to a password field. Ask the user.",
      "PermissionError",
    );
  }
  const takesLines = nodes.some((node) => isFocusedField(node) && node.text.includes("\n"));
  if (takesLines) return phone.send("input.text", { ...args, s: rest });
  return typeText(phone, { ...args, s: rest });
}

export async function fill(phone: GuardedPhone, { label, text }: ArgumentsOf<"fill">): Promise<UiNode> {
  if (!phone.offers("input.replace")) throw phone.unsupported("fill", "Tap the field, then use type_text().");
  const field = await phone.readThenAct(
    async () => (await fillAtOnce(phone, label, text)) ?? focusThenReplace(phone, label, text),
  );
  return readBack(phone, field, label, text);
}

/** Saves waiting for the screen between the tap and the text. Undefined if no text was set. */
async function fillAtOnce(phone: GuardedPhone, label: string, text: string): Promise<UiNode | undefined> {
  if (!phone.offers("input.fill")) return undefined;
  const { item, outline } = await locate(phone, label);
  const { node } = item;
  const point = tapPoint(item, outline);
  if (node.focused || node.password || !contains(node, point)) return undefined;
  return (await phone.send("input.fill", { field: { ...node, ...point }, s: text })) ? node : undefined;
}

async function focusThenReplace(phone: GuardedPhone, label: string, text: string): Promise<UiNode> {
  const { item, outline } = await locate(phone, label);
  const field = item.node.focused ? item.node : await focus(phone, item, outline, label);
  await phone.send("input.replace", { field, s: text });
  return field;
}

async function locate(phone: GuardedPhone, label: string): Promise<{ item: Item; outline: Outline }> {
  const outline = outlineOf(await phone.send("tree", {}));
  const item = findField(outline, label);
  if (item.node.password && phone.guardsPasswords) refusePasswordField();
  if (!item.node.enabled) throw new HarnessError(`fill(${quoted(label)}) found that field disabled.`);
  return { item, outline };
}

function findField(outline: Outline, label: string): Item {
  const { nodes } = outline;
  const fields = outline.elements.filter((item) => item.node.editable);
  const names = ({ node, labels }: Item): string[] => [...labels, node.hint, node.desc, idName(node)];
  // Older phones report an empty field's hint as its text.
  const shown = ({ node }: Item): string[] => [node.password ? "" : node.text];
  const [field, ...others] =
    [
      fields.filter((item) => item.ref === label),
      bestMatches(fields, names, label, true),
      bestMatches(fields, ({ node }) => [captionOf(node, nodes)], label, true),
      bestMatches(fields, shown, label, true),
      bestMatches(fields, names, label, false),
      bestMatches(fields, shown, label, false),
    ].find((found) => found.length > 0) ?? [];
  if (field && others.length === 0) return field;

  const tried = `fill(${quoted(label)})`;
  if (field) {
    const choices = [field, ...others].map(lineOf).join("\n");
    throw new HarnessError(`${tried} fits several fields and typed nothing. Give one's reference:\n${choices}`);
  }
  if (isRef(label)) throw new HarnessError(`${tried}: ${lineOf(elementByRef(outline, label))} is not a field.`);
  const choices = fields.length > 0 ? ` Fields:\n${fields.map(lineOf).join("\n")}` : "";
  throw new HarnessError(`${tried} found no such field. ${sightOf(nodes.map(labelOf), label)}${choices}`);
}

/** A tap can miss, on a keyboard that covers the field for one, and replacing would then erase another field. */
async function focus(phone: GuardedPhone, item: Item, outline: Outline, label: string): Promise<UiNode> {
  const previous = outline.elements.find(({ node }) => isFocusedField(node))?.node;
  await phone.send("input.tap", tapPoint(item, outline));
  const nodes = await phone.send("tree", {});
  const focused = alike(nodes, item.node).find((node) => node.focused);
  if (focused && (alike(outline.nodes, item.node).length === 1 || isTarget(focused, item.node, previous)))
    return focused;
  throw failure(label, "tapped the field, but it did not take the focus, so nothing was typed", nodes);
}

/** Fields often share an id, or have none, and the keyboard moves them. A tap on a key changes the one that has the focus. */
function isTarget(focused: UiNode, target: UiNode, previous: UiNode | undefined): boolean {
  const shares = (other: UiNode | undefined, ...keys: (keyof UiNode)[]): boolean =>
    keys.every((key) => focused[key] === other?.[key]);
  return shares(target, "x", "y") || (shares(target, "text", "hint", "desc") && !shares(previous, "x", "y", "text"));
}

async function readBack(phone: GuardedPhone, before: UiNode, label: string, text: string): Promise<UiNode> {
  const nodes = await phone.send("tree", {});
  const gap = (node: UiNode): number => Math.hypot(node.x - before.x, node.y - before.y);
  const candidates = alike(nodes, before).sort((a, b) => gap(a) - gap(b));
  // A field for a code passes the focus on once it is full.
  const field = [candidates.find((node) => node.focused), candidates[0]].find((node) => node && holds(node, text));
  if (field) return field;
  // Most stock dumps name no hint, and give an emptied field's placeholder as its text.
  const focused = candidates.find((node) => node.focused);
  const hintless = !phone.offers("input.fill") && focused?.hint === "";
  if (text === "" && hintless && !before.text.includes(focused.text)) return { ...focused, text, hint: focused.text };
  throw failure(label, "typed the text, but the field does not hold exactly that", nodes);
}

function holds(field: UiNode, text: string): boolean {
  if (text === "") return field.text === "" || field.text === field.hint;
  return field.password ? field.text === "" || field.text.length === text.length : field.text === text;
}

function alike(nodes: UiNode[], field: UiNode): UiNode[] {
  return nodes.filter((node) => node.editable && node.id === field.id && node.password === field.password);
}

function failure(label: string, what: string, nodes: UiNode[]): HarnessError {
  return new HarnessError(`fill(${quoted(label)}) ${what}. The screen now:\n${outlineText(outlineOf(nodes))}`);
}
