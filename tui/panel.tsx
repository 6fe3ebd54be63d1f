import { render } from "ink";
import type { Controls } from "../src/contracts/state.ts";
import { App } from "./components/app.tsx";
import { Keyboard } from "./keyboard.ts";
import { Model, type PanelOptions } from "./model.ts";
import { Screen } from "./screen.ts";
import { loadHighlighter } from "./script.ts";

/** The rest between two frames, so that a flood of events cannot starve the keyboard. */
const FRAME_GAP_MS = 16;

/** Shows the panel until the operator quits. Standard input and output must be a terminal. */
export async function runPanel(controls: Controls, options: PanelOptions = {}): Promise<void> {
  const screenReader = process.env.INK_SCREEN_READER === "true";
  const screen = new Screen(process.stdout);
  const model = new Model(controls, { screenReader, ...options }, () => ink.unmount());
  const keyboard = new Keyboard(model);
  const frame = () => <App model={model} keyboard={keyboard} screen={screen} size={screen.size} />;

  let nextFrame: NodeJS.Timeout | undefined;
  let drawnAt = 0;
  const draw = (): void => {
    nextFrame = undefined;
    model.refresh();
    ink.rerender(frame());
    drawnAt = performance.now();
  };
  const resized = (): void => {
    screen.forget();
    draw();
  };
  model.onChange = () => {
    nextFrame ??= setTimeout(draw, Math.max(0, drawnAt + FRAME_GAP_MS - performance.now()));
  };
  model.onArrival = () => screen.ring();

  // Ink would do this only after the first frame, and echo a key pressed in between.
  process.stdin.setRawMode(true);
  screen.enter();
  // In `debug` mode Ink hands over each frame whole and at once, which is what `Screen` needs.
  const ink = render(frame(), {
    stdout: screen as unknown as NodeJS.WriteStream,
    debug: true,
    exitOnCtrlC: false,
    isScreenReaderEnabled: false,
  });
  const unsubscribe = controls.subscribe(() => model.onChange());
  process.stdout.on("resize", resized);
  void loadHighlighter().then(() => model.onChange());
  try {
    await ink.waitUntilExit();
  } finally {
    model.onChange = () => {};
    clearTimeout(nextFrame);
    process.stdout.off("resize", resized);
    unsubscribe();
    screen.leave();
  }
}
