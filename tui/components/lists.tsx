import type { ReactNode } from "react";
import { PANES, type PaneName } from "../items.ts";
import { share } from "../layout.ts";
import type { Model } from "../model.ts";
import { type Context, emptyText, rowOf } from "../rows.ts";
import { dim, fit, type Line, plainText, toned } from "../text.ts";
import { type Area, useFrame, useInside } from "./frame.ts";
import { Pane } from "./pane.tsx";

const MARKER_WIDTH = 2;

/** Lists stacked in one column. Each gets the rows that it needs while there are enough, and the last gets the rest. */
export function Lists({ area, panes }: { area: Area; panes: readonly PaneName[] }): ReactNode {
  const { model } = useFrame();
  const inside = useInside(area);
  const border = area.height - inside.height;
  const total = area.height - border * panes.length;
  const lists = panes.map((pane) => listOf(pane, model, inside));
  const heights = heightsOf(lists, total, model.focus);
  const spare = total - heights.reduce((sum, height) => sum + height);

  let y = area.y;
  return lists.map(({ pane, lines, selection, place }, index) => {
    const rows = (heights[index] ?? 1) + (index === lists.length - 1 ? spare : 0);
    const centred = selection.start - Math.max(0, Math.floor((rows - selection.length) / 2));
    const top = Math.max(0, Math.min(centred, lines.length - rows));
    const focused = pane === model.focus;
    const sought = focused && model.search?.text ? toned("warn", ` /${model.search.text}`) : "";
    const title = [dim(`${PANES.indexOf(pane) + 1} `), toned(focused ? "key" : "bold", pane), sought];
    const own = { ...area, y, height: rows + border };
    y += own.height;
    const note = lines.length > rows ? [dim(place)] : [];
    return (
      <Pane key={pane} area={own} title={title} note={note} lines={lines.slice(top, top + rows)} focused={focused} />
    );
  });
}

/** When rows are short, both toggles stay in sight and the focused list gets up to half of the rest. */
function heightsOf(lists: List[], total: number, focus: PaneName): number[] {
  const least = (pane: PaneName): number => (pane === "Settings" ? 2 : 1);
  const free = total - lists.reduce((sum, { pane }) => sum + least(pane), 0);
  return share(
    total,
    lists.map(({ lines }) => lines.length),
    lists.map(({ pane, lines }) => Math.min(lines.length, least(pane) + (pane === focus ? Math.ceil(free / 2) : 0))),
  );
}

interface List {
  pane: PaneName;
  lines: Line[];
  selection: { start: number; length: number };
  place: string;
}

export function listOf(pane: PaneName, model: Model, inside: Context): List {
  const context = { ...inside, width: inside.width - MARKER_WIDTH };
  const items = model.items(pane);
  const selectedId = model.selected(pane)?.id;
  const selected = items.findIndex(({ id }) => id === selectedId);
  const focused = pane === model.focus;
  const rows = items.map((item, index) =>
    rowOf(item, context).map((line, part): Line => {
      if (!focused || index !== selected) return [part === 0 ? "" : "  ", ...line];
      return part === 0 ? [toned("selected", plainText(fit(["> ", ...line], inside.width)))] : ["  ", ...line];
    }),
  );
  const empty = focused && model.search?.text ? "No match" : emptyText(pane, model.state);
  return {
    pane,
    lines: items.length > 0 ? rows.flat() : [[dim(empty)]],
    selection: { start: rows.slice(0, selected).flat().length, length: rows[selected]?.length ?? 1 },
    place: `${selected + 1} of ${items.length}`,
  };
}
