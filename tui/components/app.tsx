import { Box, useInput } from "ink";
import { type ReactNode, useLayoutEffect } from "react";
import { Clock } from "../clock.ts";
import type { Keyboard } from "../keyboard.ts";
import { type Size, SMALLEST } from "../layout.ts";
import type { Model } from "../model.ts";
import type { Screen } from "../screen.ts";
import { wrap } from "../text.ts";
import { footerLines, headerLines } from "./bars.ts";
import { Dashboard } from "./dashboard.tsx";
import { Dialog } from "./dialog.tsx";
import { FrameContext, splitRows } from "./frame.ts";
import { OpenPage } from "./page.tsx";
import { Lines } from "./pane.tsx";

interface AppProps {
  model: Model;
  keyboard: Keyboard;
  screen: Screen;
  size: Size;
}

export function App({ model, keyboard, screen, size }: AppProps): ReactNode {
  const clock = new Clock(model.options.screenReader ?? false);
  const fits = size.width >= SMALLEST.width && size.height >= SMALLEST.height;

  useInput((input, key) => {
    if (fits || input === "q" || key.ctrl) keyboard.receive(input, key);
  });
  // Ink unmounts on a signal and on a crash as well, so this gives the terminal back however the process ends.
  useLayoutEffect(() => () => screen.leave(), [screen]);
  useLayoutEffect(() => {
    if (!Number.isFinite(clock.staleIn)) return;
    const timer = setTimeout(() => model.onChange(), clock.staleIn);
    return () => clearTimeout(timer);
  });

  const tooSmall = `${model.state.approvals.length} waiting. The panel needs ${SMALLEST.width}x${SMALLEST.height}; q quits.`;
  return (
    <FrameContext value={{ model, clock, screen }}>
      <Box {...size}>
        {fits ? (
          <Window model={model} size={size} />
        ) : (
          <Lines area={{ x: 0, y: 0, ...size }} lines={wrap([tooSmall], size.width)} />
        )}
      </Box>
    </FrameContext>
  );
}

function Window({ model, size }: Pick<AppProps, "model" | "size">): ReactNode {
  const header = headerLines(model, size.width);
  const footer = footerLines(model, size.width);
  const [top, rest] = splitRows({ x: 0, y: 0, ...size }, header.length);
  const [body, bottom] = splitRows(rest, rest.height - footer.length);
  const covered = model.question && model.options.screenReader;
  return (
    <>
      <Lines area={top} lines={header} />
      {!covered && (model.page ? <OpenPage area={body} page={model.page} /> : <Dashboard area={body} />)}
      {model.question && <Dialog area={body} question={model.question} />}
      <Lines area={bottom} lines={footer} />
    </>
  );
}
