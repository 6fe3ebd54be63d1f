import type { ReactNode } from "react";
import { activityLines, head } from "../activity.ts";
import { detailsOf, runSummary, titleOf } from "../details.ts";
import { itemsOf, PANES, runItem } from "../items.ts";
import { columnsOf } from "../layout.ts";
import { bold, dim, type Line, toned, wrap } from "../text.ts";
import { phoneName, stateBadge } from "../words.ts";
import { type Area, splitColumns, splitRows, useFrame, useInside } from "./frame.ts";
import { Lists, listOf } from "./lists.tsx";
import { Lines, Pane } from "./pane.tsx";
import { ScreenshotPane } from "./screenshot.tsx";

const WELCOME = [
  "When an agent asks to run a script on a phone, the script appears here.",
  "To see that with no phone and no agent, run: phone-harness demo",
];

export function Dashboard({ area }: { area: Area }): ReactNode {
  const { model } = useFrame();
  const columns = columnsOf(area);
  if (columns.lists === 0 || model.options.screenReader) return <OnePane area={area} />;

  const [lists, rest] = splitColumns(area, columns.lists);
  const [middle, picture] = splitColumns(rest, columns.middle);
  const [upper, lower] = splitRows(middle, Math.floor(middle.height / 2));
  return (
    <>
      <Lists area={lists} panes={PANES} />
      <Preview area={model.currentRun ? upper : middle} />
      <Activity area={lower} />
      {picture.width > 0 && <ScreenshotPane area={picture} />}
    </>
  );
}

/** For a small window or a screen reader: a row of tabs, the focused list, and what is selected in it. */
function OnePane({ area }: { area: Area }): ReactNode {
  const { model } = useFrame();
  const [tabs, body] = splitRows(area, 1);
  const inside = useInside(body);
  const wanted = listOf(model.focus, model, inside).lines.length + body.height - inside.height;
  const [list, below] = splitRows(body, Math.min(wanted, Math.floor(body.height / 2)));
  const names = PANES.map((pane) => {
    const entries = pane === "Approvals" || pane === "Runs" ? itemsOf(pane, model.state).length : 0;
    const name = ` ${pane}${entries > 0 ? ` ${entries}` : ""} `;
    return pane === model.focus ? toned("selected", name) : dim(name);
  });
  const watching = model.focus === "Runs" || (model.focus === "Approvals" && !model.target);
  return (
    <>
      <Lines area={tabs} lines={[names]} />
      <Lists area={list} panes={[model.focus]} />
      {watching && model.currentRun && !model.options.screenReader ? (
        <Activity area={below} />
      ) : (
        <Preview area={below} />
      )}
    </>
  );
}

function Preview({ area }: { area: Area }): ReactNode {
  const { model } = useFrame();
  const inside = useInside(area);
  const item = model.target ?? model.selected("Approvals") ?? (model.currentRun && runItem(model.currentRun));
  if (!item) {
    const lines = WELCOME.flatMap((text): Line[] => [[], ...wrap([dim(text)], inside.width)]);
    return <Pane area={area} title={[bold("Welcome")]} lines={lines} />;
  }
  const lines = item.kind === "run" ? runSummary(item.run, inside) : detailsOf(item, inside);
  const asks = item.kind === "approval" && model.focus === "Approvals" && !model.options.readOnly;
  const note = asks ? [toned("key", "Enter"), " to open and decide"] : [];
  return <Pane area={area} title={[bold(titleOf(item))]} note={note} lines={head(lines, inside.height)} />;
}

function Activity({ area }: { area: Area }): ReactNode {
  const { currentRun: run, state } = useFrame().model;
  const inside = useInside(area);
  if (!run) return null;
  const title = [bold(`Run ${run.id} `), stateBadge(run), dim(` ${phoneName(state.phones, run.phone)}`)];
  return <Pane area={area} title={title} lines={activityLines(run, inside, inside.height)} />;
}
