import { escapeArg } from "@yume-chan/adb";
import { HarnessError } from "../../errors.ts";
import { visibleLine } from "../../visible-text.ts";
import { isFocusedField, type UiNode } from "../phone.ts";
import type { Call } from "./call.ts";
import { inject, injectResident } from "./inject.ts";
import { KEY } from "./keys.ts";
import { TextRefused } from "./resident/reader.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: backspace is one of the keys
const NO_KEY = /[^ -~\n\x08]/u;
const NOT_TEXT = /(?![\n\t])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/u;
/** Android drops key events that have waited for ten seconds, and all those of one command are stamped at its start. */
const KEYS_PER_COMMAND = 100;
const LONGEST_TEXT = 10_000;

/** Types at the caret. `\n` is Enter and `\b` is Backspace. */
export async function typeText(call: Call, typed: string): Promise<void> {
  const text = checked(typed);
  if (!NO_KEY.test(text)) return sendKeys(call, text);

  // Line breaks at the end are meant as the Enter key; the field is given those inside the text as they are.
  const body = text.replace(/\n+$/, "");
  await requireReader(call, body);
  const field = (await call.screen.tree(call.signal)).find(isFocusedField);
  if (!field) throw new HarnessError("No text field has the focus, so nothing was typed. Tap the field first.");
  if (field.password) throw cannotType(body, "into a password field. Ask the owner to type it");
  if (!call.reader.running) throw cannotType(body, "at the caret on this screen. Use fill(), which replaces the text");
  const { start, end } = call.screen.selection ?? { start: field.text.length, end: field.text.length };
  await setText(call, field, field.text.slice(0, start) + body + field.text.slice(end));
  await sendKeys(call, text.slice(body.length));
}

/** Replaces the text of the focused field. It never presses Enter, which in a chat would send. */
export async function replaceText(call: Call, field: UiNode, typed: string): Promise<void> {
  const text = checked(typed);
  if (NO_KEY.test(text) || /[\n\b]/.test(text)) {
    await requireReader(call, text);
    if (field.password) throw cannotType(text, "into a password field. Ask the owner to type it");
    return setText(call, field, text);
  }
  // Only the reader tells an empty field's placeholder from its text.
  if (text === field.text && !field.password && call.reader.running) return;
  if (!field.password && (await fill(call, field, text))) return;

  const clearing = clearingKeys(field);
  for (let at = 0; at < clearing.length; at += KEYS_PER_COMMAND) {
    await inject(call, { stock: `input keyevent ${clearing.slice(at, at + KEYS_PER_COMMAND).join(" ")}` });
  }
  await sendKeys(call, text);
}

function clearingKeys({ text, password }: UiNode): number[] {
  const times = (code: number, count = text.length) => Array<number>(count).fill(code);
  // End stops at the end of the caret's line, so there may still be text on both sides.
  if (text) return [KEY.moveEnd, ...times(KEY.forwardDelete), ...times(KEY.delete)];
  // A password field may hide that it has text. A Backspace too many would reach into the box before it, in a PIN.
  return password ? [KEY.moveHome, ...times(KEY.forwardDelete, KEYS_PER_COMMAND - 1)] : [];
}

/** The reader finds the field before it taps, and gives the text to that one wherever the focus goes. */
export async function fillField(call: Call, field: UiNode, typed: string): Promise<boolean> {
  const text = checked(typed);
  return !field.password && !NOT_TEXT.test(text) && !call.screen.crowded && fill(call, field, text);
}

/** The command lines that type printable ASCII, Enter and Backspace. */
export function typingCommands(text: string): string[] {
  const commands: string[] = [];
  for (let at = 0; at < text.length; at += KEYS_PER_COMMAND) {
    // `input text` reads %s as a space and has no escape for it, so the two characters go separately.
    const pieces = text.slice(at, at + KEYS_PER_COMMAND).split(/([\n\b])|(?<=%)(?=s)/);
    commands.push(pieces.filter(Boolean).map(commandFor).join(" && "));
  }
  return commands;
}

function commandFor(piece: string): string {
  if (piece === "\n") return `input keyevent ${KEY.enter}`;
  if (piece === "\b") return `input keyevent ${KEY.delete}`;
  return `input text ${escapeArg(piece)}`;
}

async function sendKeys(call: Call, text: string): Promise<void> {
  // The text showing up in the field must not pass for the effect of Enter, so Enter is an input of its own.
  for (const stock of text.split(/(\n)/).flatMap(typingCommands)) await inject(call, { stock, seconds: 30 });
}

async function setText(call: Call, field: UiNode, text: string): Promise<void> {
  if (text === field.text) return;
  if (!(await fill(call, field, text))) {
    throw new HarnessError(
      "This field does not let its text be set, so nothing was typed. Only ASCII can be typed here.",
    );
  }
  const now = (await call.screen.tree(call.signal)).find(isFocusedField);
  if (now?.text === text) return;
  const found = now ? `now holds "${visibleLine(now.text)}"` : "has lost the focus";
  throw new HarnessError(
    `The app did not keep the text as it was given: the field ${found}. Look before typing again.`,
  );
}

/** False if the text was not set, which leaves the focus where it was or in this field. */
function fill(call: Call, { x, y }: UiNode, text: string): Promise<boolean> {
  return injectResident(call, { verb: "input", payload: { kind: "fill", x, y, text } }).catch((error) =>
    error instanceof TextRefused ? false : Promise.reject(error),
  );
}

function checked(text: string): string {
  if (text.length <= LONGEST_TEXT) return text.replaceAll("\r\n", "\n").replace(/^\uFEFF/, "");
  throw new HarnessError(`At most ${LONGEST_TEXT} characters can be typed at once. Nothing was typed.`, "ValueError");
}

async function requireReader({ reader }: Call, text: string): Promise<void> {
  const control = NOT_TEXT.exec(text)?.[0];
  if (control) throw cannotType(control, "as part of this text. Leave it out, or use press()");
  if (await reader.start()) return;
  throw cannotType(text, `with Android's stock commands. Leave it out, or use the resident reader: ${reader.whyOff}`);
}

function cannotType(text: string, reason: string): HarnessError {
  const character = NO_KEY.exec(text)?.[0] ?? /[\n\b]/.exec(text)?.[0] ?? "";
  const code = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  return new HarnessError(
    `Nothing was typed: "${visibleLine(character)}" (U+${code}) cannot be typed ${reason}.`,
    "ValueError",
  );
}
