import type { ReactNode } from "react";
import { head } from "../activity.ts";
import type { Question } from "../model.ts";
import { bold, type Line, toned, wrap } from "../text.ts";
import { type Area, useInside } from "./frame.ts";
import { Lines, Pane } from "./pane.tsx";

const WIDEST = 72;

export function Dialog({ area, question }: { area: Area; question: Question }): ReactNode {
  const width = Math.min(WIDEST, area.width);
  const inside = useInside({ width, height: area.height });
  const button = (label: string, chosen: boolean): Line => [
    chosen ? toned("selected", `> ${label} <`) : `  ${label}  `,
    "   ",
  ];
  const text = [[bold(question.title)], [], ...question.text.map((paragraph) => [paragraph])];
  const lines = [
    ...head(
      text.flatMap((line) => wrap(line, inside.width)),
      inside.height - 2,
    ),
    [],
    [...button("Cancel", !question.onVerb), ...button(question.verb, question.onVerb ?? false)],
  ];
  const height = lines.length + area.height - inside.height;
  const centred = {
    x: Math.floor((area.width - width) / 2),
    y: area.y + Math.floor((area.height - height) / 2),
    width,
    height,
  };
  return (
    <>
      <Lines area={centred} lines={Array<Line>(height).fill([" ".repeat(width)])} />
      <Pane area={centred} title={[toned("warn", "Confirm")]} lines={lines} focused />
    </>
  );
}
