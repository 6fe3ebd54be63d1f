import { perform } from "./actions.ts";
import type { Ui } from "./ui.ts";
import type { Field } from "./view.ts";
import { measure } from "./windows.ts";

/** android.view.KeyEvent's codes, for the keys that scripts use. */
const KEY_CODES = new Map<number, string>([
  ...run(0, "UNKNOWN SOFT_LEFT SOFT_RIGHT HOME BACK CALL ENDCALL 0 1 2 3 4 5 6 7 8 9 STAR POUND"),
  ...run(19, "DPAD_UP DPAD_DOWN DPAD_LEFT DPAD_RIGHT DPAD_CENTER VOLUME_UP VOLUME_DOWN POWER CAMERA CLEAR"),
  ...run(29, "A B C D E F G H I J K L M N O P Q R S T U V W X Y Z COMMA PERIOD ALT_LEFT ALT_RIGHT"),
  ...run(59, "SHIFT_LEFT SHIFT_RIGHT TAB SPACE SYM EXPLORER ENVELOPE ENTER DEL GRAVE MINUS EQUALS"),
  ...run(82, "MENU NOTIFICATION SEARCH MEDIA_PLAY_PAUSE"),
  ...run(92, "PAGE_UP PAGE_DOWN"),
  ...run(111, "ESCAPE FORWARD_DEL CTRL_LEFT CTRL_RIGHT CAPS_LOCK SCROLL_LOCK META_LEFT META_RIGHT"),
  ...run(122, "MOVE_HOME MOVE_END"),
  ...run(164, "VOLUME_MUTE"),
  ...run(187, "APP_SWITCH"),
  ...run(223, "SLEEP WAKEUP"),
  ...run(277, "CUT COPY PASTE"),
]);
const PUNCTUATION: Record<string, string> = { SPACE: " ", COMMA: ",", PERIOD: ".", MINUS: "-", EQUALS: "=" };

function run(first: number, names: string): [number, string][] {
  return names.split(" ").map((name, index) => [first + index, name]);
}

/** As KeyEvent.keyCodeFromString: a bare number is a code, so the digit 5 is `KEYCODE_5` or `12`. */
export function keyName(word: string): string {
  if (/^\d+$/.test(word)) return KEY_CODES.get(Number(word)) ?? "UNKNOWN";
  const name = word.replace(/^KEYCODE_/, "");
  return [...KEY_CODES.values()].includes(name) ? name : "UNKNOWN";
}

/** Presses keys together; all but the last are held as modifiers. */
export function pressKeys(ui: Ui, ...keys: string[]): void {
  const landing = ui.landing();
  handleKey(ui, keys.at(-1) ?? "", keys.slice(0, -1).join());
  ui.record({ kind: "key", key: keys.join("+"), ...landing });
}

export function typeText(ui: Ui, text: string): void {
  const target = { field: ui.page.focus?.field ?? null, ...ui.landing() };
  for (const piece of ui.asleep ? [] : text.split(/([\n\t])/)) {
    if (piece === "\n" || piece === "\t") handleKey(ui, piece === "\n" ? "ENTER" : "TAB");
    else if (piece) insert(ui, piece);
  }
  ui.record({ kind: "text", text, ...target });
}

/** Accessibility's ACTION_SET_TEXT. */
export function setText(ui: Ui, field: Field, text: string): void {
  const landing = ui.landing();
  ui.page.focus = field;
  select(ui, 0, ui.value(field.field).length);
  insert(ui, text);
  ui.record({ kind: "fill", text, field: field.field, ...landing });
}

/** The focus moves at once. The keyboard follows, and pushes the field into what is left of the screen. */
export function focusField(ui: Ui, field: Field, caret = ui.value(field.field).length): void {
  const { page } = ui;
  page.focus = field;
  select(ui, caret);
  void ui.react(() => {
    if (ui.page !== page) return;
    ui.keyboardWanted = true;
    const { bands, viewport } = measure(ui, page);
    const through = bands.slice(0, bands.findIndex((band) => band.field === field.field) + 1);
    const bottom = through.reduce((sum, band) => sum + band.height, viewport.top);
    ui.scrollTo(Math.max(page.scroll, bottom - viewport.bottom));
  });
}

export function handleKey(ui: Ui, key: string, modifiers = ""): void {
  if (key === "POWER" || key === "SLEEP" || key === "WAKEUP") {
    ui.asleep = key === "POWER" ? !ui.asleep : key === "SLEEP";
  } else if (ui.asleep || ui.locked) {
    return;
  } else if (key === "HOME") {
    void ui.react(() => ui.goHome());
  } else if (key === "BACK") {
    void ui.react(() => goBack(ui));
  } else if (key === "APP_SWITCH") {
    void ui.react(() => ui.goHome());
    perform(ui, { open: "launcher/recents" });
  } else if (ui.page.focus) {
    edit(ui, ui.page.focus, key, modifiers);
  }
}

function goBack(ui: Ui): void {
  if (ui.keyboard) ui.keyboardWanted = false;
  else ui.back();
}

function edit(ui: Ui, field: Field, key: string, modifiers: string): void {
  const text = ui.value(field.field);
  const { start, end } = ui.page.selection;
  const before = start - ([...text.slice(0, start)].at(-1)?.length ?? 0);
  const after = end + ([...text.slice(end)][0]?.length ?? 0);
  const control = modifiers.includes("CTRL");
  const collapsed = start === end;

  if (key === "MOVE_HOME") {
    // In a field of several lines these two keys stay on the caret's line, unless Ctrl is held.
    select(ui, control ? 0 : text.slice(0, start).lastIndexOf("\n") + 1);
  } else if (key === "MOVE_END") {
    select(ui, control ? text.length : `${text}\n`.indexOf("\n", end));
  } else if (control) {
    if (key === "A") select(ui, 0, text.length);
  } else if (key === "DPAD_LEFT" || key === "DPAD_RIGHT") {
    const [left, right] = collapsed ? [before, after] : [start, end];
    select(ui, key === "DPAD_LEFT" ? left : right);
  } else if (key === "DEL" || key === "FORWARD_DEL") {
    if (collapsed) select(ui, key === "DEL" ? before : start, key === "DEL" ? end : after);
    insert(ui, "");
  } else if (key === "ENTER" && field.multiline) {
    insert(ui, "\n");
  } else if (key === "ENTER" && field.enter) {
    perform(ui, field.enter);
  } else if (key === "ENTER" || key === "TAB") {
    const fields = ui.page.screen.items.filter((item): item is Field => item.field !== undefined);
    const next = fields[fields.findIndex((other) => other.field === field.field) + 1];
    if (next) focusField(ui, next);
  } else if (key.length === 1 || PUNCTUATION[key]) {
    insert(ui, PUNCTUATION[key] ?? (modifiers.includes("SHIFT") ? key : key.toLowerCase()));
  }
}

function select(ui: Ui, start: number, end = start): void {
  ui.page.selection = { start, end };
  ui.emitEvent();
}

/** Replaces the selection of the focused field. */
export function insert(ui: Ui, text: string): void {
  const { focus, selection } = ui.page;
  if (!focus) return;
  const old = ui.value(focus.field);
  const [head, tail] = [old.slice(0, selection.start), old.slice(selection.end)];
  const added = text.slice(0, (focus.maxLength ?? Number.POSITIVE_INFINITY) - head.length - tail.length);
  ui.values.set(focus.field, head + added + tail);
  select(ui, head.length + added.length);
}
