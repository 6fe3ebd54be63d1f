import { createContext, useContext } from "react";
import type { Clock } from "../clock.ts";
import { frameOf, type Size } from "../layout.ts";
import type { Model } from "../model.ts";
import type { Context } from "../rows.ts";
import type { Screen } from "../screen.ts";

export interface Frame {
  model: Model;
  clock: Clock;
  screen: Screen;
}

/** A place in the window, in cells from its top left corner. */
export interface Area extends Size {
  x: number;
  y: number;
}

export const FrameContext = createContext<Frame | undefined>(undefined);

export function useFrame(): Frame {
  const frame = useContext(FrameContext);
  if (!frame) throw new Error("Panel components belong inside <App>.");
  return frame;
}

/** The room inside a pane of this size, with what it takes to word its contents. */
export function useInside({ width, height }: Size): Context & Size {
  const { model, clock } = useFrame();
  const frame = frameOf(model.options.screenReader ?? false);
  return { phones: model.state.phones, clock, width: width - frame.width, height: height - frame.height };
}

export function splitRows(area: Area, upper: number): [Area, Area] {
  return [
    { ...area, height: upper },
    { ...area, y: area.y + upper, height: area.height - upper },
  ];
}

export function splitColumns(area: Area, left: number): [Area, Area] {
  return [
    { ...area, width: left },
    { ...area, x: area.x + left, width: area.width - left },
  ];
}
