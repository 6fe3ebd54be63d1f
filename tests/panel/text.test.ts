import { stripVTControlCharacters } from "node:util";
import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { visibleLine } from "../../src/visible-text.ts";
import { Clock } from "../../tui/clock.ts";
import { loadHighlighter, scriptLines } from "../../tui/script.ts";
import { FILL, fit, paint, plainText, widthOf, wrap } from "../../tui/text.ts";

const anyText = fc.oneof(
  fc.string({ unit: "binary", maxLength: 80 }),
  fc.string({ unit: "grapheme" }),
  fc.lorem({ maxCount: 30 }),
);
const anyWidth = fc.integer({ min: 12, max: 80 });

test("wrapping loses nothing and overflows nowhere", () => {
  fc.assert(
    fc.property(anyText, anyWidth, (text, width) => {
      const rows = wrap([text], width).map(plainText);
      expect(rows.join("")).toBe(visibleLine(text));
      for (const row of rows) expect(stringWidth(row)).toBeLessThanOrEqual(width);
    }),
  );
});

test("a fitted line is exactly as wide as asked", () => {
  fc.assert(
    fc.property(anyText, anyText, anyWidth, (left, right, width) => widthOf(fit([left, FILL, right], width)) === width),
  );
});

test("highlighting shows every character of any script, on its own line", async () => {
  await loadHighlighter();
  const piece = fc.oneof(anyText, fc.constantFrom("\n", '"""', "f'{", "}", "#", "\\", "\r", "def f(", "    "));
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
      const code = `${pieces.join("")}x`;
      const shown = scriptLines(code, [], 100_000).map((line) => plainText(line.slice(2)));
      expect(shown).toEqual(code.split("\n").map(visibleLine));
    }),
  );
});

test("at any width, the rows that are painted hold every character of a script", () => {
  fc.assert(
    fc.property(anyText, anyWidth, (text, width) => {
      const code = `x${text.replaceAll("\n", "")}${"1234567890".repeat(20)}`;
      const rows = scriptLines(code, [], width).map((line) => stripVTControlCharacters(paint(line, width)));
      expect(rows.map((row) => row.slice(" 1 │ ".length)).join("")).toBe(visibleLine(code));
    }),
  );
});

test("a wrapped line keeps its indentation and its mark, and gets no number", () => {
  const rows = scriptLines('if a:\n    print("one two three four")', [{ line: 2, text: "" }], 26).map(plainText);
  expect(rows).toEqual([" 1 │ if a:", '!2 │     print("one two ', '!  ⤷     three four")']);
});

test("a frame needs a timer only when something in it ticks", () => {
  const now = 1_000_000_250;
  const staleIn = (use, still = false) => {
    const clock = new Clock(still, now);
    use(clock);
    return clock.staleIn;
  };
  expect(staleIn((clock) => clock.timeOf(now))).toBe(Number.POSITIVE_INFINITY);
  expect(staleIn((clock) => clock.countdown(now + 5000))).toBe(750);
  expect(staleIn((clock) => clock.age(now - 130_000))).toBe(50_000);
  expect(staleIn((clock) => clock.elapsed(now), true)).toBe(Number.POSITIVE_INFINITY);
});
