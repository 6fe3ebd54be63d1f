import { type Control, type Item, LAUNCHERS } from "./apps.ts";
import type { Page } from "./page.ts";
import type { Ui } from "./ui.ts";
import { type Field, type Rect, rect, type Scope, type View, view, widthOf } from "./view.ts";

export const SPINNER_HEIGHT = 150;
export const LINE = 58;
const MARGIN = 48;
export const AVERAGE_LETTER = 25;
const ICON_COLUMNS = 4;
const ICON_HEIGHT = 280;

/** A horizontal strip of a screen. Its views are made only when it is needed. */
export interface Band {
  height: number;
  field?: string;
  build(frame: Rect): View;
}

export function bandsOf(ui: Ui, page: Page, width: number): Band[] {
  const bands = expand(ui, page.screen.items).map(([item, scope]) => band(ui, page, item, scope, width));
  if (page.loaded >= bands.length) return bands;
  const spinner: Band = {
    height: SPINNER_HEIGHT,
    build: (frame) => view("ProgressBar", frame, { id: "loading", glyph: "◌", look: "button" }),
  };
  return [...bands.slice(0, page.loaded), spinner];
}

/** Breaks text into the lines that fit a width. */
export function wrap(text: string, width: number): string[] {
  const letters = Math.max(1, Math.floor(width / AVERAGE_LETTER));
  const line = new RegExp(`.{1,${letters}}(?: |$)|.{${letters}}`, "gu");
  return text.split("\n").flatMap((paragraph) => paragraph.match(line) ?? [""]);
}

function expand<T extends Control>(ui: Ui, controls: T[]): [T, Scope][] {
  return controls.flatMap((control): [T, Scope][] => {
    if (control.each) return ui.lines(control.each).map((item) => [control, { item }]);
    return Array.from({ length: control.repeat ?? 1 }, (_, index) => [control, { n: String(index + 1) }]);
  });
}

function band(ui: Ui, page: Page, item: Item, scope: Scope, width: number): Band {
  if (item.row) return { height: item.summary ? 190 : 150, build: (frame) => row(ui, page, item, scope, frame) };
  if (item.grid) return buttonGrid(ui, item, item.grid);
  if (item.icons) return appIcons(ui, item.icons);
  if (item.field) {
    const field = { ...item, field: item.field };
    return {
      height: item.multiline ? 320 : 150,
      field: item.field,
      build: (frame) => editText(ui, page, field, frame),
    };
  }
  const { id, tap } = item;
  const text = ui.fill(item.button ?? item.text ?? "", scope);
  if (item.button) {
    return {
      height: 150,
      build: (frame) => view("Button", inset(frame, 12), { id, text, tap, scope, look: "button" }),
    };
  }
  return {
    height: 40 + LINE * wrap(text, width - 2 * MARGIN).length,
    build: (frame) => view("TextView", inset(frame, 20), { id, text, look: "body" }),
  };
}

function inset(frame: Rect, vertical: number): Rect {
  const { left, top, right, bottom } = frame;
  return { left: left + MARGIN, top: top + vertical, right: right - MARGIN, bottom: bottom - vertical };
}

/** As in Android's preference rows, the row takes the tap and its labels and switch do not. */
function row(ui: Ui, page: Page, item: Item, outer: Scope, frame: Rect): View {
  const { disabled, longPress } = item;
  const toggle = item.switch ?? item.checkbox;
  const label = ui.fill(item.row ?? "", outer);
  const line = (top: number, text: string, rest: Partial<View>): View => {
    const width = Math.min(text.length * AVERAGE_LETTER + 20, widthOf(frame) - 2 * MARGIN);
    return view("TextView", rect(frame.left + MARGIN, frame.top + top, width, LINE), { text, disabled, ...rest });
  };
  const children = [line(item.summary ? 38 : 46, label, { id: "android:id/title", look: "body" })];
  if (item.summary) children.push(line(98, ui.fill(item.summary), { id: "android:id/summary", look: "summary" }));
  if (toggle) {
    const area = rect(frame.right - MARGIN - 136, (frame.top + frame.bottom) / 2 - 38, 136, 76);
    const id = item.switch ? "android:id/switch_widget" : "android:id/checkbox";
    children.push(view(item.switch ? "Switch" : "CheckBox", area, { id, checked: ui.isOn(toggle), look: "toggle" }));
  }
  const tap = toggle ? { toggle } : (item.tap ?? page.screen.rowTap);
  return view("LinearLayout", frame, { children, tap, longPress, disabled, scope: { ...outer, label } });
}

function editText(ui: Ui, page: Page, field: Field, frame: Rect): View {
  const value = ui.value(field.field);
  return view("EditText", inset(frame, 12), {
    id: field.field.replace(/.*\./, ""),
    text: (field.password ? "•".repeat(value.length) : value) || field.hint,
    showsHint: value === "" && field.hint !== undefined,
    selection: page.focus?.field === field.field ? page.selection : undefined,
    look: "field",
    field,
  });
}

function buttonGrid(ui: Ui, item: Item, controls: Control[]): Band {
  const cells = expand(ui, controls);
  return grid(cells, item.columns ?? 1, item.cellHeight ?? 160, ([{ text = "", desc, id, tap }, scope], frame) => {
    const label = ui.fill(text, scope);
    return view("Button", frame, { text: label, desc, id, tap: tap ?? item.tap, scope: { label }, look: "button" });
  });
}

function appIcons(ui: Ui, which: string[] | string): Band {
  const labels = which === "recent" ? ui.recentApps().map((app) => app.label) : which;
  const icons =
    typeof labels === "string"
      ? LAUNCHERS.toSorted((a, b) => (a.label < b.label ? -1 : 1))
      : labels.flatMap((label) => LAUNCHERS.filter((icon) => icon.label === label));
  return grid(icons, ICON_COLUMNS, ICON_HEIGHT, ({ app, label, screen }, frame) => {
    const tap = { launch: screen };
    return view("TextView", frame, { text: label, desc: label, id: "icon", look: "icon", color: app.color, tap });
  });
}

function grid<T>(cells: T[], columns: number, cellHeight: number, build: (cell: T, frame: Rect) => View): Band {
  return {
    height: Math.ceil(cells.length / columns) * cellHeight,
    build(frame) {
      const width = widthOf(frame) / columns;
      const children = cells.map((cell, index) => {
        const top = frame.top + Math.floor(index / columns) * cellHeight;
        return build(cell, rect(frame.left + (index % columns) * width, top, width, cellHeight));
      });
      return view("android.view.ViewGroup", frame, { children });
    },
  };
}
