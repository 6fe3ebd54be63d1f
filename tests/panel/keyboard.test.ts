import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Keyboard } from "../../tui/keyboard.ts";
import { Model } from "../../tui/model.ts";
import { busy } from "./states.ts";

const NAMED = { Enter: { return: true }, Right: { rightArrow: true } };

beforeEach(() => vi.useFakeTimers({ toFake: ["performance"] }));
afterEach(() => vi.useRealTimers());

/** Presses keys, with a number for a wait in milliseconds, and returns the commands sent. Every page fits its window. */
function commandsAfter(...steps) {
  const commands = [];
  const state = busy();
  const send = async (command) => String(commands.push(command));
  const model = new Model({ state: () => state, subscribe: () => () => {}, send }, {}, () => {});
  const keyboard = new Keyboard(model);
  for (const step of [5000, ...steps]) {
    if (typeof step === "number") vi.advanceTimersByTime(step);
    else keyboard.receive(step in NAMED ? "" : step, NAMED[step] ?? {});
    if (model.page) model.page.endShownAt ??= performance.now();
  }
  return commands.map((command) => command.choice ?? command.type);
}

/** As a keyboard repeats: once, a long wait, then quickly. */
const held = (key) => [key, 660, ...Array(60).fill([key, 30]).flat()];

test("a press of its own allows, once the script has been on screen", () => {
  expect(commandsAfter("Enter", 400, "y")).toEqual(["allow-once"]);
  expect(commandsAfter("Enter", 100, "y")).toEqual([]);
  expect(commandsAfter("Enter", 100, "y", 1000, "y")).toEqual(["allow-once"]);
});

test("a key that is held while a request opens allows nothing", () => {
  expect(commandsAfter(...held("y"), "Enter", 30, ...held("y"))).toEqual([]);
  expect(commandsAfter(...held("Enter"))).toEqual([]);
});

test("a key that is held after an answer does not answer the next request", () => {
  expect(commandsAfter("Enter", 400, ...held("y"))).toEqual(["allow-once"]);
  expect(commandsAfter("Enter", ...held("d"))).toEqual(["deny"]);
});

test("a letter in the middle of typing allows nothing", () => {
  expect(commandsAfter("Enter", 2000, "h", 150, "e", 150, "y")).toEqual([]);
});

test("a held key pauses once", () => {
  expect(commandsAfter(...held("p"))).toEqual(["pause"]);
});

test("a question is not confirmed by a letter, or in the same instant", () => {
  expect(commandsAfter("c", 1000, "y", 1000, "Enter")).toEqual([]);
  expect(commandsAfter("c", "Right", "Enter")).toEqual([]);
  expect(commandsAfter("c", 200, "Right", 200, "Enter")).toEqual(["toggle"]);
});

test("keys that arrive joined move about, and do nothing else", () => {
  expect(commandsAfter("j1\r", 400, "y")).toEqual(["allow-once"]);
  expect(commandsAfter("Enter", 1000, "yy")).toEqual([]);
  expect(commandsAfter("c", 1000, "\t\r")).toEqual([]);
});
