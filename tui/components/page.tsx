import { type ReactNode, useLayoutEffect } from "react";
import type { PanelChoice } from "../../src/contracts/request.ts";
import type { Approval } from "../../src/contracts/state.ts";
import { detailsOf, titleOf } from "../details.ts";
import { type Binding, bindingsFor, KEYS } from "../keys.ts";
import { columnsOf } from "../layout.ts";
import type { Model, Page } from "../model.ts";
import { bold, dim, type Line, toned, wrap } from "../text.ts";
import { count, fateOf } from "../words.ts";
import { type Area, splitColumns, splitRows, useFrame, useInside } from "./frame.ts";
import { Lines, Pane } from "./pane.tsx";
import { ScreenshotPane } from "./screenshot.tsx";

const CHOICES: [PanelChoice, Binding, name: string, reach: string][] = [
  ["allow-once", KEYS.allowOnce, "Allow once", "this script only"],
  ["allow-phone-only", KEYS.allowPhoneOnly, "Phone-only", "this session's confined scripts, this phone"],
  ["allow-always", KEYS.allowAlways, "Always allow", "any script of this session, this phone"],
  ["deny", KEYS.deny, "Deny", "nothing runs"],
];
const KEYS_WIDTH = 17;

export function OpenPage({ area, page }: { area: Area; page: Page }): ReactNode {
  const { model } = useFrame();
  const { shows } = page;
  if (shows === "picture") return <ScreenshotPane area={area} />;
  if (shows !== "help" && shows.kind === "approval")
    return <Request area={area} page={page} approval={shows.approval} />;

  const withPicture =
    shows !== "help" && shows.kind === "run" && shows.run.screenshots.length > 0 && !model.options.screenReader;
  const [text, picture] = splitColumns(area, area.width - (withPicture ? columnsOf(area).picture : 0));
  return (
    <>
      <Scrolled
        area={text}
        page={page}
        title={[bold(shows === "help" ? "Keys" : titleOf(shows))]}
        content={(inside) => (shows === "help" ? helpLines(model, inside.width) : detailsOf(shows, inside))}
      />
      {picture.width > 0 && <ScreenshotPane area={picture} />}
    </>
  );
}

function Request({ area, page, approval }: { area: Area; page: Page; approval: Approval }): ReactNode {
  const { model, clock } = useFrame();
  const { approvals } = model.state;
  const waiting = model.isWaiting(approval);
  const choices = waiting
    ? choiceLines(approval, model)
    : [[toned("notice", ` ${fateOf(approval, model.state)} `), " Esc goes back."]];
  const [script, below] = splitRows(area, area.height - choices.length);
  const place = `${approvals.findIndex(({ id }) => id === approval.id) + 1} of ${approvals.length}`;
  const left = approval.expiresAt === null || !waiting ? "" : ` · ${clock.countdown(approval.expiresAt)}`;
  // The title carries the time left, where scrolling cannot hide it.
  const item = { kind: "approval", id: approval.id, approval: { ...approval, expiresAt: null } } as const;
  return (
    <>
      <Scrolled
        area={script}
        page={page}
        title={[bold(titleOf(item)), dim(waiting ? ` · ${place}` : ""), toned("warn", left)]}
        content={(inside) => detailsOf(item, inside)}
      />
      <Lines area={below} lines={choices} />
    </>
  );
}

function choiceLines(approval: Approval, model: Model): Line[] {
  const offered = CHOICES.filter(
    ([choice, binding]) =>
      (choice === "deny" || approval.choices.includes(choice)) && bindingsFor(model).includes(binding),
  );
  return offered.map(([choice, binding, name, reach]) => {
    const usable = choice === "deny" || model.page?.endShownAt !== undefined;
    const meaning =
      approval.kind === "script" ? reach : `the change ${choice === "deny" ? "does not count" : "takes effect"}`;
    const [key, label] = [` ${binding.keys[0]} `, name.padEnd(13)];
    return usable ? [toned("key", key), bold(label), meaning] : [dim(key + label + meaning)];
  });
}

interface ScrolledProps {
  area: Area;
  page: Page;
  title: Line;
  content(inside: ReturnType<typeof useInside>): Line[];
}

function Scrolled({ area, page, title, content }: ScrolledProps): ReactNode {
  const { model } = useFrame();
  const inside = useInside(area);
  const lines = content(inside);
  const lastTop = Math.max(0, lines.length - inside.height);
  const top = Math.min(page.top, lastTop);

  // Effects run once the frame is written, so the end counts as shown only when it has been.
  useLayoutEffect(() => {
    page.extent = { lastTop, rows: Math.max(1, inside.height - 1) };
    if (top < lastTop || page.endShownAt !== undefined || inside.height < 1) return;
    page.endShownAt = performance.now();
    model.onChange();
  });

  const note = top < lastTop ? toned("notice", ` ${count(lastTop - top, "more line")}: Space `) : dim("end");
  return <Pane area={area} title={title} note={[note]} lines={lines.slice(top, top + inside.height)} focused />;
}

function helpLines(model: Model, width: number): Line[] {
  return bindingsFor(model).flatMap(({ keys, help, command }) => {
    const line = [
      toned("key", keys.join(" ").padEnd(KEYS_WIDTH)),
      help,
      dim(command ? `  (phone-harness ${command})` : ""),
    ];
    return wrap(line, width, [" ".repeat(KEYS_WIDTH)]);
  });
}
