import { spell, visibleLine } from "../../visible-text.ts";
import type { Token } from "./parser.ts";

const NEW_LINE = "⏎";
const ONE_LEVEL_IN = "⇥";
const CONTINUED = "⤷";
const BREAK_IN_STRING = "¶";
const SPACE_IN_STRING = "␣";

// Our marks and the arrows and control pictures that resemble them; a backslash that would pass for a spelled-out
// character; a backtick, which would end the Markdown code span around the script; an accent with no letter to sit on.
const IMITATION =
  /[¶⁋\u2196-\u21FF\u23B5\u23CE\u2400-\u243F\u2900-\u297F\u2B8C-\u2BB7`]|\\(?=u\{)|(?<![\p{L}\p{M}])\p{M}/gu;
const WORD_OR_SYMBOL = /[\p{L}\p{M}]+|\P{ASCII}/gu;
const NOT_ASCII = /\P{ASCII}/gu;

// Pythons disagree on the indentation of a line that starts with a continuation, and a form feed resets it.
const ODD_INDENTATION = /^[ \t]*\\$|\f/m;

interface Line {
  /** Absent for a comment above a statement, which is shown at that statement's depth. */
  depth?: number | "continued";
  text: string;
}

/**
 * The whole script on one line, with no two spaces in a row, so that a chat has nothing to collapse or escape.
 * Without tokens to say which blanks matter, all of them are kept, as in a string.
 */
export function showScript(source: string, tokens: Token[] | null): string {
  const pieces = tokens && !ODD_INDENTATION.test(source) && locate(source, tokens);
  if (!pieces) return showString(source);
  const lines = layOut(pieces);
  let depthBelow = 0;
  const marked = lines.toReversed().map(({ depth = depthBelow, text }, index) => {
    if (depth === "continued") return `${CONTINUED} ${text}`;
    depthBelow = depth;
    return index === lines.length - 1 ? text : `${NEW_LINE}${ONE_LEVEL_IN.repeat(depth)} ${text}`;
  });
  return marked.reverse().join("");
}

interface Piece {
  type: string;
  /** What stands between the previous piece and this one: blanks, line ends and their backslashes. */
  gap: string;
  text: string;
}

/** Finds each token in the source. From Python 3.12 an f-string is many tokens; they become one piece again. */
function locate(source: string, tokens: Token[]): Piece[] | undefined {
  const pieces: Piece[] = [];
  let cursor = 0;
  let openStrings = 0;
  for (const [type, text] of tokens) {
    if (text.trim() === "") {
      if (openStrings === 0) pieces.push({ type, gap: "", text: "" });
      continue;
    }
    const start = source.indexOf(text, cursor);
    if (start < 0) return undefined;
    const gap = source.slice(cursor, start);
    cursor = start + text.length;
    const open = openStrings > 0 && pieces.at(-1);
    if (open) open.text += gap + text;
    else if (/[^ \t\n\\]/.test(gap)) return undefined;
    else pieces.push({ type: type.endsWith("STRING_START") ? "STRING" : type, gap, text });
    if (type.endsWith("STRING_START")) openStrings++;
    if (type.endsWith("STRING_END")) openStrings--;
  }
  return /[^ \t\n\\]/.test(source.slice(cursor)) ? undefined : pieces;
}

function layOut(pieces: Piece[]): Line[] {
  const lines: Line[] = [];
  let depth = 0;
  let inStatement = false;
  for (const { type, gap, text } of pieces) {
    if (type === "INDENT") depth++;
    if (type === "DEDENT") depth--;
    if (type === "NEWLINE") inStatement = false;
    if (text === "") continue;

    const line = lines.at(-1);
    const shown = showToken(type, text);
    if (line && !gap.includes("\n")) {
      line.text += showLoosely(gap) + shown;
    } else {
      if (line && gap.includes("\\")) line.text += " \\";
      lines.push({ depth: inStatement ? "continued" : type === "COMMENT" ? undefined : depth, text: shown });
    }
    if (type !== "COMMENT") inStatement = true;
  }
  return lines;
}

function showToken(type: string, text: string): string {
  if (type === "STRING") return showString(text);
  if (type === "COMMENT") return showLoosely(text).trimEnd();
  // Two names may differ only by alphabet.
  return text.replace(NOT_ASCII, spell);
}

function showString(text: string): string {
  const lines = text.split("\n").map(showText);
  return lines.join(BREAK_IN_STRING).replace(/ {2,}/g, (spaces) => SPACE_IN_STRING.repeat(spaces.length));
}

function showLoosely(text: string): string {
  return showText(text).replace(/ {2,}/g, " ");
}

function showText(text: string): string {
  return visibleLine(text.replace(IMITATION, spell).replace(WORD_OR_SYMBOL, showWord));
}

/** Spells out a word that is drawn like another: a separate accent, or a Cyrillic or Greek letter among Latin ones. */
function showWord(word: string): string {
  const mixed = /[a-z]/i.test(word) && /[\p{Script=Cyrillic}\p{Script=Greek}]/u.test(word);
  return mixed || word !== word.normalize("NFC") ? word.replace(NOT_ASCII, spell) : word;
}
