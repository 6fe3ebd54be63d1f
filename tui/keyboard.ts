import type { Key } from "ink";
import { type Binding, bindingsFor, KEYS } from "./keys.ts";
import type { Model, Question } from "./model.ts";

/** How long a script must have been on screen, and the keyboard idle, before a key can allow it. */
export const SETTLE_MS = 350;
/** Longer than the wait before a held key starts to repeat. */
export const REPEAT_MS = 700;

/** A slow link joins quick keys into one piece, like a paste. Those that only move about are still taken. */
const MOVES = /^[jk1-6\t\r]+$/;
const CONTROLS: Record<string, string> = { "\t": "Tab", "\r": "Enter" };

const NAMES: [keyof Key, string][] = [
  ["return", "Enter"],
  ["escape", "Esc"],
  ["tab", "Tab"],
  ["upArrow", "Up"],
  ["downArrow", "Down"],
  ["leftArrow", "Left"],
  ["rightArrow", "Right"],
  ["pageUp", "PgUp"],
  ["pageDown", "PgDn"],
  ["home", "Home"],
  ["end", "End"],
  ["backspace", "Backspace"],
  ["delete", "Backspace"],
];

/** Turns what the terminal sends into key presses, telling them from pastes and from keys that are held down. */
export class Keyboard {
  private pasting = false;
  private last = { name: "", at: 0 };

  constructor(private readonly model: Model) {}

  receive(input: string, key: Key): void {
    const name = nameOf(input, key);
    if (name === "Ctrl+C") this.model.quit();
    // The terminal brackets a paste with these. One that does not still delivers it as a single piece.
    else if (input === "[200~" || input === "[201~") this.pasting = input === "[200~";
    else if (this.pasting) this.paste(input);
    else if (name !== undefined) this.press(name);
    else if (MOVES.test(input) && !this.model.question) for (const each of input) this.press(CONTROLS[each] ?? each);
    else this.paste(input);
    this.last = { name: name ?? "", at: performance.now() };
    this.model.onChange();
  }

  private paste(text: string): void {
    const { search } = this.model;
    if (search?.typing) search.text += text.replace(/\s+/g, " ");
    else if (text) this.model.say("Pasted text is not read as keys.");
  }

  private press(name: string): void {
    const { model } = this;
    if (model.question) this.decide(model.question, name);
    else if (model.search?.typing) this.type(model.search, name);
    else {
      const binding = Object.values<Binding>(KEYS).find(({ keys }) => keys.includes(name));
      if (binding) this.act(binding, name);
    }
  }

  private act(binding: Binding, name: string): void {
    const { model } = this;
    const action = bindingsFor(model).includes(binding) ? binding.action(model, name) : "This panel is read-only.";
    const idle = performance.now() - this.last.at;
    const held = binding.steers && name === this.last.name && idle < REPEAT_MS;
    const onScreen = performance.now() - (model.page?.endShownAt ?? 0);
    if (held && !binding.allows) return;
    if (typeof action === "string") model.say(action || undefined);
    else if (binding.allows && (held || Math.min(idle, onScreen) < SETTLE_MS)) this.hurried(name);
    else {
      model.say(undefined);
      action();
    }
  }

  // No letter says yes, so that words typed into the wrong window confirm nothing.
  private decide(question: Question, name: string): void {
    if (name === "Left" || name === "Right") question.onVerb = name === "Right";
    else if (name === "Tab") question.onVerb = !question.onVerb;
    else if (name === "Enter" && question.onVerb && performance.now() - question.askedAt < SETTLE_MS)
      this.hurried(name);
    else if (["Enter", "Esc", "n", "q"].includes(name)) {
      this.model.question = undefined;
      this.model.say(undefined);
      if (name === "Enter" && question.onVerb) this.model.send(question.command);
    }
  }

  private hurried(name: string): void {
    this.model.say(`Too quick to count. Wait a second, then press ${name}.`);
  }

  private type(search: NonNullable<Model["search"]>, name: string): void {
    if (name === "Esc" || (name === "Enter" && search.text === "")) this.model.search = undefined;
    else if (name === "Enter") search.typing = false;
    else if (name === "Backspace") search.text = [...search.text].slice(0, -1).join("");
    else if (name === "Space") search.text += " ";
    else if ([...name].length === 1) search.text += name;
  }
}

/** Undefined for text that is more than one key. */
function nameOf(input: string, key: Key): string | undefined {
  const named = NAMES.find(([flag]) => key[flag])?.[1];
  if (named) return named === "Tab" && key.shift ? "Shift+Tab" : named;
  if ([...input].length !== 1) return undefined;
  if (key.ctrl || key.meta) return `${key.ctrl ? "Ctrl" : "Alt"}+${input.toUpperCase()}`;
  return input === " " ? "Space" : input;
}
