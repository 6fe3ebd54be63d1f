import type { Box, UiNode } from "../phone/phone.ts";
import type { ArgumentsOf } from "./arguments.ts";
import type { GuardedPhone } from "./guard/guarded-phone.ts";
import { matching } from "./matching.ts";
import { DEFAULT_CONFIDENCE } from "./table.ts";
import { hasTesseract, recognise } from "./tesseract.ts";

/** One read of the screen. `nodes` is empty on a phone with no tree. */
export interface View {
  nodes: UiNode[];
  boxes: Box[];
}

export async function readView(phone: GuardedPhone, min_confidence = DEFAULT_CONFIDENCE): Promise<View> {
  if (phone.offers("screen.text")) return { nodes: [], boxes: await phone.send("screen.text", { min_confidence }) };
  if (!phone.offers("tree")) return { nodes: [], boxes: await readPixels(phone, min_confidence) };
  const nodes = await phone.send("tree", {});
  const boxes = nodes.filter(labelOf).map(boxOf);
  // Games and other apps that draw everything themselves have a tree with nothing in it.
  const drawn = boxes.length === 0 && !nodes.some((node) => node.clickable) && (await hasTesseract());
  return { nodes, boxes: drawn ? await readPixels(phone, min_confidence) : boxes };
}

export async function readBoxes(phone: GuardedPhone, minConfidence?: number): Promise<Box[]> {
  return (await readView(phone, minConfidence)).boxes;
}

export async function readPixels(phone: GuardedPhone, min_confidence: number): Promise<Box[]> {
  if (phone.offers("screen.text_pixels")) return phone.send("screen.text_pixels", { min_confidence });
  if (!(await hasTesseract())) {
    throw phone.unsupported("screen.text_pixels", "Install the tesseract program, or take a screenshot().");
  }
  const boxes = await recognise(await phone.send("screen.capture", {}), phone.context.signal);
  return boxes.filter((box) => box.confidence >= min_confidence);
}

export async function findText(phone: GuardedPhone, { query, exact }: ArgumentsOf<"find_text">): Promise<Box[]> {
  return matching(await readBoxes(phone), boxLabels, query, exact);
}

export async function findNodes(phone: GuardedPhone, args: ArgumentsOf<"find_nodes">): Promise<unknown[]> {
  const nodes = args.nodes?.map((node): Partial<UiNode> => Object(node)) ?? (await phone.send("tree", {}));
  const candidates = args.clickable_only ? nodes.filter((node) => node.clickable) : nodes;
  return args.query === null ? candidates : matching(candidates, nodeLabels, args.query, args.exact);
}

export function labelOf(node: UiNode): string {
  return node.text || node.desc || node.hint;
}

export function boxLabels(box: Box): string[] {
  return [box.text];
}

/** The node may be one that the script made. */
export function nodeLabels({ text, desc, hint, id }: Partial<UiNode>): string[] {
  return [text, desc, hint, id].filter((label): label is string => typeof label === "string" && label !== "");
}

function boxOf(node: UiNode): Box {
  const { x, y, w, h } = node;
  return { text: labelOf(node), confidence: 1, source: "tree", x, y, w, h };
}
