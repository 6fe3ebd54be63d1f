import { HarnessError } from "../errors.ts";
import type { Box, Point, UiNode } from "../phone/phone.ts";
import { clearPoint, tapPoint } from "./aiming.ts";
import type { ArgumentsOf } from "./arguments.ts";
import { centreOf } from "./geometry.ts";
import type { GuardedPhone } from "./guard/guarded-phone.ts";
import { bestMatches, listed, matching, quoted, sightOf } from "./matching.ts";
import { elementByRef, readOutline } from "./outline.ts";
import { imagePoint } from "./pictures.ts";
import { boxLabels, labelOf, nodeLabels, readView } from "./reading.ts";

/** How far an iPhone's icon is above its label, in points. */
const ICON_OFFSET = 35;

interface Search {
  query: string;
  index: number | null;
  exact: boolean;
}

export async function tap(phone: GuardedPhone, { x, y }: ArgumentsOf<"tap">): Promise<void> {
  if (typeof x === "number" && y !== null) return phone.send("input.tap", { x, y });
  if (typeof x === "number" || y !== null) {
    throw new HarnessError("tap() takes two numbers, x and y, or one reference from look().", "TypeError");
  }
  await phone.readThenAct(async () => {
    const outline = await readOutline(phone);
    await phone.send("input.tap", tapPoint(elementByRef(outline, x), outline));
  });
}

export function tapText(phone: GuardedPhone, search: Search): Promise<Box> {
  return tapBox(phone, "tap_text", search, centreOf);
}

export function tapIcon(phone: GuardedPhone, { label, index }: ArgumentsOf<"tap_icon">): Promise<Box> {
  // In a tree the label belongs to the icon itself.
  const icon = ({ x, y, source }: Box): Point => ({ x, y: source === "pixels" ? y - ICON_OFFSET : y });
  return tapBox(phone, "tap_icon", { query: label, index, exact: false }, icon);
}

export function tapUi(phone: GuardedPhone, args: ArgumentsOf<"tap_ui">): Promise<UiNode> {
  return phone.readThenAct(async () => {
    const nodes = await phone.send("tree", {});
    const candidates = args.clickable_only ? nodes.filter((node) => node.clickable) : nodes;
    const node = choose("tap_ui", candidates, nodeLabels, args, () => nodes.map(labelOf));
    await phone.send("input.tap", clearPoint(node, nodes));
    return node;
  });
}

export async function tapImagePoint(phone: GuardedPhone, args: ArgumentsOf<"tap_image_point">): Promise<unknown> {
  const point = await imagePoint(phone, args);
  await phone.send("input.tap", point);
  return { image: centreOf(args), screen: point };
}

function tapBox(phone: GuardedPhone, helper: string, search: Search, aim: (box: Box) => Point): Promise<Box> {
  return phone.readThenAct(async () => {
    const { boxes, nodes } = await readView(phone);
    const box = choose(helper, boxes, boxLabels, search, () => boxes.flatMap(boxLabels));
    const node = box.source === "tree" ? nodes.filter(labelOf)[boxes.indexOf(box)] : undefined;
    await phone.send("input.tap", node ? clearPoint(node, nodes) : aim(box));
    return box;
  });
}

function choose<Item>(
  helper: string,
  items: Item[],
  labels: (item: Item) => string[],
  { query, index, exact }: Search,
  onScreen: () => string[],
): Item {
  const tried = `${helper}(${quoted(query)}${exact ? ", exact=True" : ""})`;
  const [best] = bestMatches(items, labels, query, exact);
  if (!best) throw new HarnessError(`${tried} found no match and tapped nothing. ${sightOf(onScreen(), query)}`);
  if (index === null) return best;
  const matches = matching(items, labels, query, exact);
  const chosen = matches.at(index);
  if (chosen) return chosen;
  const found = listed(matches.map((match) => labels(match)[0] ?? ""));
  throw new HarnessError(`${tried} has no match at index ${index}. Its matches, from 0: ${found}.`, "IndexError");
}
