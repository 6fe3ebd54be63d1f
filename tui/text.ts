import stringWidth from "string-width";
import { visibleLine } from "../src/visible-text.ts";

// Each tone as SGR codes, with colour and without. Only the sixteen colours that a theme chooses for itself are used,
// on the terminal's own background, so that light themes stay readable.
const TONES = {
  dim: ["2", "2"],
  bold: ["1", "1"],
  accent: ["36", ""],
  key: ["1;36", "1"],
  good: ["32", ""],
  warn: ["33", ""],
  bad: ["31", "1"],
  keyword: ["35", ""],
  selected: ["7", "7"],
  notice: ["30;43", "7"],
  alarm: ["1;97;41", "1;7"],
} as const;

const JOINS_PREVIOUS = /[\p{M}\p{Emoji_Modifier}]/u;

export type Tone = keyof typeof TONES;
/** Raw text. `fit`, `wrap` and `plainText` escape it, and nothing reaches a terminal but through them. */
export interface Span {
  text: string;
  tone?: Tone;
}
export type Line = (string | Span)[];

/** Pushes the rest of a line to the right edge. */
export const FILL: Span = { text: "  " };

export const toned = (tone: Tone, text: string): Span => ({ text, tone });
export const dim = (text: string): Span => toned("dim", text);
export const bold = (text: string): Span => toned("bold", text);
export const hasColour = (): boolean => !process.env.NO_COLOR;

export function plainText(line: Line): string {
  return escaped(line)
    .map((span) => span.text)
    .join("");
}

/** The line at exactly this width. What follows a `FILL` is kept in preference to what precedes it. */
export function fit(line: Line, width: number): Span[] {
  const fill = line.indexOf(FILL);
  const right = fill < 0 ? [] : clip(escaped([" ", ...line.slice(fill + 1)]), Math.floor(width * 0.7));
  const room = width - widthOf(right);
  const left = clip(escaped(fill < 0 ? line : line.slice(0, fill)), room);
  return [...left, { text: " ".repeat(room - widthOf(left)) }, ...right];
}

/** Breaks a line into rows, after a space where it can, and drops nothing. Later rows start with `hanging`. */
export function wrap(line: Line, width: number, hanging: Line = []): Line[] {
  const spans = escaped(line);
  if (widthOf(spans) <= width) return [spans];
  const cells = spans.flatMap(({ text, tone }) => Array.from(text, (character) => ({ text: character, tone })));
  const rows: Line[] = [];
  for (let start = 0; start < cells.length; ) {
    const lead = start === 0 ? [] : hanging;
    const end = rowEnd(cells, start, width - widthOf(lead));
    rows.push([...lead, ...merged(cells.slice(start, end))]);
    start = end;
  }
  return rows;
}

/** One row for the terminal, at most `width` wide. */
export function paint(line: Line, width: number): string {
  const variant = hasColour() ? 0 : 1;
  return (line.includes(FILL) ? fit(line, width) : clip(escaped(line), width))
    .map(({ text, tone }) => {
      const codes = tone ? TONES[tone][variant] : "";
      return codes && text ? `\x1b[${codes}m${text}\x1b[0m` : text;
    })
    .join("");
}

export function widthOf(line: Line): number {
  let width = 0;
  for (const span of line)
    for (const character of typeof span === "string" ? span : span.text) width += cellsOf(character);
  return width;
}

const knownWidths = new Map<string, number>();

// Counted by code point, and never as zero. Terminals disagree about marks and joined emoji, and a count that is too
// low would push the end of a script's line out of sight.
function cellsOf(character: string): number {
  if (character < "\x7f") return 1;
  const width = knownWidths.get(character) ?? Math.max(1, stringWidth(character));
  knownWidths.set(character, width);
  return width;
}

function escaped(line: Line): Span[] {
  return line.map((span) =>
    typeof span === "string" ? { text: visibleLine(span) } : { text: visibleLine(span.text), tone: span.tone },
  );
}

function clip(spans: Span[], width: number): Span[] {
  if (widthOf(spans) <= width) return spans;
  const kept: Span[] = [];
  let room = width - 1;
  for (const { text, tone } of spans) {
    for (const character of text) {
      room -= cellsOf(character);
      if (room < 0) return width > 0 ? merged([...kept, { text: "…", tone }]) : [];
      kept.push({ text: character, tone });
    }
  }
  return kept;
}

function rowEnd(cells: Span[], start: number, width: number): number {
  let room = width;
  let afterSpace: number | undefined;
  let beforeLetter: number | undefined;
  for (let index = start; index < cells.length; index++) {
    const character = cells[index]?.text ?? "";
    if (index > start && !JOINS_PREVIOUS.test(character)) beforeLetter = index;
    room -= cellsOf(character);
    if (room < 0) return afterSpace ?? beforeLetter ?? Math.max(index, start + 1);
    if (character === " " && room < width / 2) afterSpace = index + 1;
  }
  return cells.length;
}

function merged(cells: Span[]): Span[] {
  const spans: Span[] = [];
  for (const cell of cells) {
    const last = spans.at(-1);
    if (last && last.tone === cell.tone) last.text += cell.text;
    else spans.push({ ...cell });
  }
  return spans;
}
