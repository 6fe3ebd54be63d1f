import * as actions from "./actions.ts";
import { PANES } from "./items.ts";
import type { Model } from "./model.ts";

export interface Binding {
  /** A character, or a name such as `Enter`. The footer shows the first. */
  keys: string[];
  /** For the footer, which lists the keys that have one while they can be used. */
  label?: string;
  help: string;
  /** The same thing without the panel, after `phone-harness`. */
  command?: string;
  /** Changes something outside the panel: it never repeats while held, and a read-only panel drops it. */
  steers?: true;
  /** Lets a script run, so it counts only as a press of its own, made once the script has been on screen. */
  allows?: true;
  action(model: Model, key: string): (() => void) | string;
}

const PAGE_OF_A_LIST = 10;
const pageRows = (model: Model): number => model.page?.extent?.rows ?? PAGE_OF_A_LIST;

const move = (keys: string[], help: string, rows: (model: Model) => number): Binding => ({
  keys,
  help,
  action: (model) => () => model.move(rows(model)),
});

const nextPane =
  (by: number): actions.Action =>
  (model) =>
  () =>
    model.focusOn(PANES.at((PANES.indexOf(model.focus) + by) % PANES.length) ?? model.focus);

/** Every key of the panel. The handlers, the footer, the help page and the manual all come from here. */
export const KEYS = {
  open: {
    keys: ["Enter"],
    label: "open",
    help: "Open the selected entry; a run shows step by step",
    command: "history ID",
    action: (model) => {
      const item = model.target;
      if (model.page) return "Esc goes back.";
      return item ? () => model.open(item) : "There is nothing here to open.";
    },
  },
  back: {
    keys: ["Esc"],
    label: "back",
    help: "Go back, or end a search",
    action: (model) => {
      if (model.page) return () => model.pages.pop();
      return model.search ? () => model.focusOn(model.focus) : "";
    },
  },
  allowOnce: {
    keys: ["y"],
    help: "Allow the open request once",
    command: "approve ID",
    steers: true,
    allows: true,
    action: actions.answer("allow-once"),
  },
  allowAlways: {
    keys: ["A"],
    help: "Allow it, and every later script of that session on that phone",
    command: "approve ID --always",
    steers: true,
    allows: true,
    action: actions.answer("allow-always"),
  },
  allowPhoneOnly: {
    keys: ["O"],
    help: "Allow it, and that session's confined scripts on that phone",
    command: "approve ID --phone-only",
    steers: true,
    allows: true,
    action: actions.answer("allow-phone-only"),
  },
  deny: {
    keys: ["d"],
    help: "Deny the open request",
    command: "deny ID",
    steers: true,
    action: actions.answer("deny"),
  },
  trust: {
    keys: ["T"],
    label: "trust",
    help: "Trust the open script, exactly as it is, on its phone",
    command: "trust ID",
    steers: true,
    action: actions.trust,
  },
  kill: {
    keys: ["x"],
    label: "kill",
    help: "Kill the run on show",
    command: "kill ID",
    steers: true,
    action: actions.kill,
  },
  revoke: {
    keys: ["r"],
    label: "revoke",
    help: "Revoke the selected grant or trusted script",
    command: "revoke ID",
    steers: true,
    action: actions.revoke,
  },
  nextPane: { keys: ["Tab", "Right"], label: "pane", help: "Next pane", action: nextPane(1) },
  previousPane: { keys: ["Shift+Tab", "Left"], help: "Previous pane", action: nextPane(-1) },
  pause: {
    keys: ["p"],
    label: "pause",
    help: "Take the phones back: scripts hold at their next action. Again to resume",
    command: "pause, resume",
    steers: true,
    action: actions.pause,
  },
  screenshot: {
    keys: ["s"],
    label: "screenshot",
    help: "Take a fresh screenshot",
    command: "screenshot",
    steers: true,
    action: actions.takeScreenshot,
  },
  enlarge: { keys: ["v"], label: "enlarge", help: "Enlarge the screenshot", action: actions.enlargeScreenshot },
  earlier: { keys: ["["], label: "earlier", help: "Show an earlier screenshot", action: actions.stepScreenshot(-1) },
  later: { keys: ["]"], label: "later", help: "Show a later screenshot", action: actions.stepScreenshot(1) },
  openFile: { keys: ["o"], label: "file", help: "Open the screenshot's file", action: actions.openScreenshot },
  telemetry: {
    keys: ["t"],
    label: "telemetry",
    help: "Turn telemetry on or off",
    command: "config set telemetry true|false",
    steers: true,
    action: actions.toggle("telemetry"),
  },
  autoRun: {
    keys: ["c"],
    label: "auto-run",
    help: "Turn classifier auto-run on or off",
    command: "config set classifierAutoRun true|false",
    steers: true,
    action: actions.toggle("classifierAutoRun"),
  },
  pane: {
    keys: PANES.map((_, index) => String(index + 1)),
    help: "Go to that pane",
    action: (model, key) => () => model.focusOn(PANES[Number(key) - 1] ?? model.focus),
  },
  down: move(["Down", "j"], "Move or scroll down", () => 1),
  up: move(["Up", "k"], "Move or scroll up", () => -1),
  pageDown: move(["Space", "PgDn"], "Next page", pageRows),
  pageUp: move(["b", "PgUp"], "Previous page", (model) => -pageRows(model)),
  start: move(["g", "Home"], "Go to the start", () => Number.NEGATIVE_INFINITY),
  end: move(["G", "End"], "Go to the end", () => Number.POSITIVE_INFINITY),
  search: {
    keys: ["/"],
    label: "search",
    help: "Search this pane by id, sender, phone or script",
    action: (model) => {
      if (model.page) return "Go back to a list to search it.";
      return () => {
        model.search = { text: "", typing: true };
      };
    },
  },
  help: {
    keys: ["?"],
    help: "List the keys",
    action: (model) => () => (model.page?.shows === "help" ? model.pages.pop() : model.open("help")),
  },
  quit: {
    keys: ["q", "Ctrl+C"],
    help: "Quit, which approves nothing and stops nothing",
    action: (model) => model.quit,
  },
} satisfies Record<string, Binding>;

export function bindingsFor(model: Model): Binding[] {
  return Object.values<Binding>(KEYS).filter((binding) => !(binding.steers && model.options.readOnly));
}
