import { setTimeout as sleep } from "node:timers/promises";
import { spawn } from "@lydell/node-pty";
import xterm from "@xterm/headless";
import { REPEAT_MS, SETTLE_MS } from "../../tui/keyboard.ts";
import { KEYS } from "../../tui/keys.ts";

const SEQUENCES: Record<string, string> = {
  Enter: "\r",
  Esc: "\x1b",
  Tab: "\t",
  "Shift+Tab": "\x1b[Z",
  Space: " ",
  Backspace: "\x7f",
  Up: "\x1b[A",
  Down: "\x1b[B",
  Right: "\x1b[C",
  Left: "\x1b[D",
  "Ctrl+C": "\x03",
};
const PATIENCE_MS = 30_000;
const FRAME_START = "\x1b[?2026h";
const FRAME_END = "\x1b[?2026l";

interface Options {
  columns?: number;
  rows?: number;
  env?: Record<string, string>;
}

/** Runs a program in a real pseudo-terminal, and keeps what a terminal would show. */
export function openTerminal(program: string, args: string[], { columns = 160, rows = 48, env = {} }: Options = {}) {
  const screen = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  // Nothing of the terminal that the tests were started from may reach the program.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(TMUX|ZELLIJ|TERM|LC_TERMINAL|NO_COLOR|FORCE_COLOR|INK_)/.test(name),
  );
  const variables = { ...Object.fromEntries(inherited), TERM: "xterm-256color", COLORTERM: "truecolor", ...env };
  const child = spawn(program, args, { cols: columns, rows, name: variables.TERM, env: variables });
  const listeners = new Set<() => void>();
  let written = "";
  let undrawn = "";
  let running = true;
  child.onData((data) => {
    written += data;
    // As in a real terminal, a frame shows whole or not at all. Half of one would pass for something having gone.
    undrawn += data;
    const frameStart = undrawn.lastIndexOf(FRAME_START);
    const whole = frameStart > undrawn.lastIndexOf(FRAME_END) ? frameStart : undrawn.length;
    screen.write(undrawn.slice(0, whole), () => {
      for (const listener of listeners) listener();
    });
    undrawn = undrawn.slice(whole);
  });
  const exited = new Promise<{ exitCode: number; signal?: number }>((resolve) => {
    child.onExit((end) => {
      running = false;
      screen.write(undrawn, () => resolve(end));
    });
  });

  const lines = () => {
    const buffer = screen.buffer.active;
    return Array.from(
      { length: screen.rows },
      (_, row) => buffer.getLine(buffer.baseY + row)?.translateToString(true) ?? "",
    );
  };
  const text = () => lines().join("\n");
  const shows = (wanted: string | RegExp) =>
    typeof wanted === "string" ? text().includes(wanted) : wanted.test(text());

  const until = (condition: () => boolean, what: string | RegExp) =>
    new Promise<void>((resolve, reject) => {
      const timer = setTimeout(() => {
        listeners.delete(check);
        reject(new Error(`Gave up waiting for ${what}. The terminal shows:\n${text()}`));
      }, PATIENCE_MS);
      function check() {
        if (!condition()) return;
        clearTimeout(timer);
        listeners.delete(check);
        resolve();
      }
      listeners.add(check);
      check();
    });

  return {
    pid: child.pid,
    screen,
    exited,
    lines,
    text,
    shows,
    /** Everything that the program wrote since the last call, escape sequences included. */
    takeWritten() {
      const taken = written;
      written = "";
      return taken;
    },
    waitFor: (wanted: string | RegExp) => until(() => shows(wanted), wanted),
    waitForGone: (unwanted: string | RegExp) => until(() => !shows(unwanted), `${unwanted} to go`),
    /** One key, by its character or its name in the key table. Wait for its effect before pressing the next. */
    press: (key: string) => child.write(SEQUENCES[key] ?? key),
    paste: (pasted: string) => child.write(screen.modes.bracketedPasteMode ? `\x1b[200~${pasted}\x1b[201~` : pasted),
    resize(newColumns: number, newRows: number) {
      screen.resize(newColumns, newRows);
      child.resize(newColumns, newRows);
    },
    async close() {
      if (running) child.kill("SIGTERM");
      await exited;
    },
  };
}

export type Terminal = ReturnType<typeof openTerminal>;

/** Opens the first waiting request from the dashboard and reads it to its end, after which any answer counts. */
export async function openRequest(panel: Terminal) {
  await panel.waitFor(/\d+ waiting/);
  if (!panel.shows("to open and decide")) panel.press("1");
  await panel.waitFor("to open and decide");
  panel.press("Enter");
  await panel.waitFor(/ d Deny/);
  await panel.waitFor(/ end\b|more lines?: Space/);
  if (panel.shows(/more lines?: Space/)) panel.press("G");
  await panel.waitForGone(/more lines?: Space/);
  await letGo();
}

/** Answers the first waiting request as a person would. `choice` names a key: allowOnce, allowAlways, deny, ... */
export async function answerRequest(panel: Terminal, choice: keyof typeof KEYS) {
  await openRequest(panel);
  panel.press(keyOf(choice));
  await panel.waitForGone(/ d Deny/);
}

/** Presses a key that asks first (kill, revoke, trust, telemetry, autoRun) and says yes. */
export async function confirm(panel: Terminal, action: keyof typeof KEYS) {
  await letGo();
  panel.press(keyOf(action));
  await panel.waitFor("> Cancel <");
  panel.press("Right");
  await panel.waitForGone("> Cancel <");
  await sleep(SETTLE_MS);
  panel.press("Enter");
  await panel.waitForGone("Left/Right choose");
}

/** Waits until the panel takes the next key for a press of its own, not for a held or hurried one. */
export const letGo = () => sleep(REPEAT_MS + 100);

const keyOf = (name: keyof typeof KEYS) => KEYS[name].keys[0] ?? "";
