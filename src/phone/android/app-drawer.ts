import type { UiNode } from "../phone.ts";
import { nameKey } from "./app-names.ts";
import type { Call } from "./call.ts";
import { pressKey } from "./keys.ts";
import { reallyChanged } from "./screen-change.ts";
import { drag, scroll } from "./touch.ts";

const MOST_PAGES = 12;

/**
 * Looks through the launcher's app list, the only place where stock Android shows what apps are called. It stops on
 * the first page with icons of that name. `labels` are the names seen on the way.
 */
export async function findIcons(call: Call, name: string): Promise<{ icons: UiNode[]; labels: string[] }> {
  await pressKey(call, "home");
  await call.screen.tree(call.signal);
  const { w, h } = await call.display.size(call.signal);
  const [x, y] = [w / 2, h / 2];
  // The drawer comes first because a home screen also has shortcuts, which can ring someone.
  await drag(call, { x, y: h * 0.75 }, { x, y: h * 0.25 }, 0.25);

  const labels: string[] = [];
  let previous: UiNode[] = [];
  for (let page = 0; page < MOST_PAGES; page++) {
    const nodes = await call.screen.tree(call.signal);
    if (!reallyChanged(previous, nodes)) break;
    const icons = iconsNamed(nodes, name);
    if (icons.length > 0) return { icons, labels };
    labels.push(...appIcons(nodes).map(labelOf));

    const lists = nodes.filter((node) => node.scrollable);
    if (lists.length === 0) break;
    const vertical = lists.some((node) => /(Recycler|List|Grid)View$/.test(node.class));
    if (vertical) await scroll(call, { x, y, dx: 0, dy: -h * 0.6, steps: 1 });
    else await drag(call, { x: w * 0.8, y }, { x: w * 0.2, y }, 0.2);
    previous = nodes;
  }
  return { icons: [], labels };
}

export function iconsNamed(nodes: UiNode[], name: string): UiNode[] {
  const named = appIcons(nodes).filter((icon) => nameKey(labelOf(icon)) === nameKey(name));
  // The row of suggested apps repeats icons from the list below it.
  const suggestions = nodes.find((node) => node.id.endsWith("/prediction_row"));
  const listed = named.filter((icon) => !suggestions || Math.abs(icon.y - suggestions.y) > suggestions.h / 2);
  return listed.length > 0 ? listed : named;
}

/** Widgets belong to other packages, and a launcher's own buttons are not text views. */
function appIcons(nodes: UiNode[]): UiNode[] {
  const launcher = nodes[0]?.package;
  return nodes.filter(
    (node) =>
      node.package === launcher &&
      node.clickable &&
      node.class.endsWith("TextView") &&
      !node.editable &&
      nameKey(labelOf(node)),
  );
}

const labelOf = (node: UiNode): string => node.text || node.desc;
