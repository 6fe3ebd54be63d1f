import { HarnessError } from "../../errors.ts";
import { visibleLine } from "../../visible-text.ts";
import type { Call } from "./call.ts";
import { inject } from "./inject.ts";

/** Android's `KeyEvent` codes. */
export const KEY = { enter: 66, delete: 67, forwardDelete: 112, moveHome: 122, moveEnd: 123, power: 26 };

const NAMED_KEYS = {
  enter: KEY.enter,
  return: KEY.enter,
  delete: KEY.delete,
  backspace: KEY.delete,
  tab: 61,
  space: 62,
  escape: 111,
  esc: 111,
  home: 3,
  back: 4,
  recents: 187,
  menu: 82,
  up: 19,
  down: 20,
  left: 21,
  right: 22,
  power: KEY.power,
  volumeup: 24,
  volumedown: 25,
  search: 84,
};

const KEY_CODES = new Map<string, number>([
  ...Object.entries(NAMED_KEYS),
  ...[..."0123456789"].map((digit, index) => [digit, 7 + index] as const),
  ...[..."abcdefghijklmnopqrstuvwxyz"].map((letter, index) => [letter, 29 + index] as const),
]);

export async function pressKey(call: Call, name: string): Promise<void> {
  const keyCode = KEY_CODES.get(name.toLowerCase());
  if (keyCode === undefined) {
    throw new HarnessError(
      `android cannot press "${visibleLine(name)}". It takes one key at a time: a letter, a digit, or one of ` +
        `${Object.keys(NAMED_KEYS).join(", ")}.`,
      "Unsupported",
    );
  }
  await inject(call, {
    stock: `input keyevent ${keyCode}`,
    resident: { verb: "input", payload: { kind: "key", keyCode } },
  });
  if (keyCode === KEY.power) call.display.forget();
}
