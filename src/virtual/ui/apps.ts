import account from "../../../fixtures/account.json";
import bank from "../../../fixtures/bank.json";
import browser from "../../../fixtures/browser.json";
import calculator from "../../../fixtures/calculator.json";
import clock from "../../../fixtures/clock.json";
import form from "../../../fixtures/form.json";
import launcher from "../../../fixtures/launcher.json";
import messages from "../../../fixtures/messages.json";
import notes from "../../../fixtures/notes.json";
import orders from "../../../fixtures/orders.json";
import seats from "../../../fixtures/seats.json";
import settings from "../../../fixtures/settings.json";
import systemUi from "../../../fixtures/system-ui.json";

/** Value keys with templates. In any template, `{key}` stands for that value. */
export type Assignments = Record<string, string | undefined>;

/** What a control does. Its parts happen in this order. */
export interface Action {
  addLine?: Assignments;
  removeLine?: Assignments;
  set?: Assignments;
  toggle?: string;
  calculate?: string;
  /** How many screens to close. */
  back?: number;
  open?: string;
  /** An app's first screen, as from its icon. */
  launch?: string;
  /** A key of the keyboard or the navigation bar. */
  key?: string;
  type?: string;
}

export interface Control {
  text?: string;
  desc?: string;
  /** Drawn, but absent from the accessibility tree. */
  glyph?: string;
  id?: string;
  tap?: Action;
  /** So many copies, numbered by `{n}`. */
  repeat?: number;
  /** One copy for each line of this value, as `{item}`. */
  each?: string;
}

/** One band of a screen: a `row`, `text`, `button`, `field`, `grid` or `icons`. */
export interface Item extends Control {
  row?: string;
  summary?: string;
  switch?: string;
  checkbox?: string;
  disabled?: boolean;
  longPress?: Action;
  button?: string;
  field?: string;
  hint?: string;
  password?: boolean;
  multiline?: boolean;
  maxLength?: number;
  enter?: Action;
  grid?: Control[];
  columns?: number;
  cellHeight?: number;
  /** Labels of apps, `all` or `recent`. */
  icons?: string[] | string;
}

export interface Screen {
  title?: string;
  /** That of the screen below, by default. */
  activity?: string;
  items: Item[];
  /** Icons in the toolbar. */
  actions?: Control[];
  /** For rows that have no `tap` of their own. */
  rowTap?: Action;
  swipeUp?: Action;
  swipeDown?: Action;
  dialog?: boolean;
  wallpaper?: boolean;
  web?: boolean;
  /** FLAG_SECURE. */
  secure?: boolean;
  /** Shows a running timer, so it is never idle. */
  ticks?: boolean;
  /** Rows in a batch, under the `lazyLoading` fault. */
  lazy?: number;
}

export interface App {
  package: string;
  label: string;
  color: string;
  system?: boolean;
  launchers: { activity: string; screen: string; label?: string }[];
  opensLinks?: { schemes: string[]; value: string; screen: string };
  values?: Assignments;
  screens: Record<string, Screen>;
}

export const APPS: App[] = [
  launcher,
  systemUi,
  account,
  bank,
  browser,
  calculator,
  clock,
  form,
  messages,
  notes,
  orders,
  seats,
  settings,
];

export const LAUNCHERS = APPS.flatMap((app) => app.launchers.map((entry) => ({ app, label: app.label, ...entry })));

export function findScreen(id: string): { app: App; screen: Screen } {
  for (const app of APPS) {
    const screen = app.screens[id];
    if (screen) return { app, screen };
  }
  throw new Error(`The virtual phone has no screen "${id}".`);
}
