import type { Action } from "./apps.ts";
import { type Band, bandsOf } from "./items.ts";
import type { Page } from "./page.ts";
import type { Ui } from "./ui.ts";
import { clip, heightOf, intersect, isEmpty, type Rect, rect, type View, view, WEB_VIEW, widthOf } from "./view.ts";

const STATUS_BAR = 96;
const TOOLBAR = 168;
const NAVIGATION_BAR = 126;
const KEY_ROWS = ["qwertyuiop", "asdfghjkl", "zxcvbnm"];
const SYSTEM_UI = "com.android.systemui";

/** AccessibilityWindowInfo's types. */
export const WINDOW_TYPE = { app: 1, keyboard: 2, system: 3 };

export interface Window {
  type: number;
  package: string;
  focused: boolean;
  root: View;
}

/** The windows that accessibility reports, topmost first. A dialog hides the one below it. */
export function windowsOf(ui: Ui): Window[] {
  return [...systemBars(ui), ...(ui.keyboard ? [keyboard(ui)] : []), focusedWindow(ui)];
}

export function focusedWindow(ui: Ui): Window {
  return pageWindow(ui, ui.page, ui.slideOffset());
}

export function pageWindow(ui: Ui, page: Page, offset: number): Window {
  const { app, screen } = page;
  const { frame, viewport, bands, range } = measure(ui, page, offset);
  const position = Math.min(ui.scrollPosition(page), range);
  const recycles = !screen.web && !screen.dialog && !bands.some((band) => band.field);
  const rows: View[] = [];
  let top = viewport.top - position;
  for (const band of bands) {
    const area = rect(viewport.left, top, widthOf(viewport), band.height);
    if (!recycles || !isEmpty(intersect(area, viewport))) rows.push(band.build(area));
    top += band.height;
  }
  const listClass = screen.web ? WEB_VIEW : recycles ? "androidx.recyclerview.widget.RecyclerView" : "ScrollView";
  const scroll = range > 0 ? { backward: position > 0, forward: position < range } : undefined;
  const list = view(listClass, viewport, { id: "list", children: rows, scroll });
  const children = screen.title ? [toolbar(ui, page, { ...viewport, top: viewport.top - TOOLBAR }), list] : [list];
  const content = view("LinearLayout", frame, { id: "android:id/content", children });
  const color = screen.wallpaper ? app.color : undefined;
  const root = clip(view("FrameLayout", frame, { children: [content], look: "surface", color }));
  return { type: ui.locked ? WINDOW_TYPE.system : WINDOW_TYPE.app, package: app.package, focused: true, root };
}

/** Where a page's parts go, and how far its list can scroll. */
export function measure(ui: Ui, page: Page, offset = 0): { frame: Rect; viewport: Rect; bands: Band[]; range: number } {
  const { width, height } = ui.size;
  const { dialog, title } = page.screen;
  const innerWidth = dialog ? Math.min(width - 120, 1100) : width;
  const bands = bandsOf(ui, page, innerWidth);
  const contentHeight = bands.reduce((sum, band) => sum + band.height, 0);
  const dialogHeight = Math.min(TOOLBAR + contentHeight, height - STATUS_BAR - NAVIGATION_BAR);
  const frame = dialog
    ? rect((width - innerWidth) / 2, (height - dialogHeight) / 2 + offset, innerWidth, dialogHeight)
    : rect(offset, 0, width, height);
  const top = (dialog ? frame.top : STATUS_BAR) + (title ? TOOLBAR : 0);
  const bottom = dialog ? frame.bottom : ui.keyboard ? keyboardArea(ui).top : height - NAVIGATION_BAR;
  return { frame, viewport: { ...frame, top, bottom }, bands, range: Math.max(0, contentHeight - (bottom - top)) };
}

export function keyboardArea({ size: { width, height } }: Ui): Rect {
  return rect(0, height * 0.68 - NAVIGATION_BAR, width, height * 0.32);
}

function toolbar(ui: Ui, page: Page, { left, top, right }: Rect): View {
  const { title = "", dialog, actions = [] } = page.screen;
  const icon = (x: number, rest: Partial<View>): View =>
    view("ImageButton", rect(x, top, 147, TOOLBAR), { look: "title", ...rest });
  const hasUp = !dialog && ui.pageBelow(page) !== undefined;
  const titleLeft = left + (hasUp ? 168 : 48);
  const titleArea = rect(titleLeft, top + 44, right - titleLeft - 147 * actions.length - 24, 80);
  const children = [
    ...(hasUp ? [icon(left, { desc: "Navigate up", glyph: "←", tap: { back: 1 } })] : []),
    view("TextView", titleArea, { id: "toolbar_title", text: ui.fill(title), look: "title" }),
    ...actions.map((action, index) => icon(right - 147 * (index + 1), action)),
  ];
  if (ui.conditions.faults.neverIdle) {
    const text = ui.fill("{elapsed}");
    children.push(view("TextView", rect(right - 200, top, 180, 44), { id: "timer", text, look: "summary" }));
  }
  return view("android.view.ViewGroup", rect(left, top, right - left, TOOLBAR), { id: "toolbar", children });
}

function systemBars({ size: { width, height } }: Ui): Window[] {
  const status = [
    view("TextView", rect(48, 19, 160, 58), { id: "clock", text: "12:00", desc: "12:00", look: "summary" }),
    view("ImageView", rect(width - 110, 19, 62, 58), { id: "battery", desc: "Battery 100 percent.", glyph: "▮" }),
  ];
  const navigation = rect(0, height - NAVIGATION_BAR, width, NAVIGATION_BAR);
  const buttons = keyRow(navigation, "ImageView", [
    { id: "back", desc: "Back", glyph: "◀", tap: { key: "BACK" } },
    { id: "home", desc: "Home", glyph: "●", tap: { key: "HOME" } },
    { id: "recent_apps", desc: "Overview", glyph: "■", tap: { key: "APP_SWITCH" } },
  ]);
  return [
    bar(WINDOW_TYPE.system, SYSTEM_UI, navigation, buttons),
    bar(WINDOW_TYPE.system, SYSTEM_UI, rect(0, 0, width, STATUS_BAR), status),
  ];
}

function keyboard(ui: Ui): Window {
  const area = keyboardArea(ui);
  const key = (desc: string, glyph: string, tap: Action): Partial<View> => ({ desc, glyph, tap, look: "button" });
  const rows = [
    ...KEY_ROWS.map((letters) => [...letters].map((letter) => key(letter, letter, { type: letter }))),
    [key("Delete", "⌫", { key: "DEL" }), key("Space", "␣", { type: " " }), key("Enter", "⏎", { key: "ENTER" })],
  ];
  const rowHeight = heightOf(area) / rows.length;
  const keys = rows.flatMap((row, index) =>
    keyRow(rect(0, area.top + index * rowHeight, widthOf(area), rowHeight), "android.inputmethodservice.Key", row),
  );
  return bar(WINDOW_TYPE.keyboard, "com.android.inputmethod.latin", area, keys);
}

function keyRow(area: Rect, className: string, keys: Partial<View>[]): View[] {
  const width = widthOf(area) / keys.length;
  return keys.map((key, index) => view(className, rect(index * width, area.top, width, heightOf(area)), key));
}

function bar(type: number, packageName: string, frame: Rect, children: View[]): Window {
  return { type, package: packageName, focused: false, root: view("FrameLayout", frame, { children, look: "bar" }) };
}
