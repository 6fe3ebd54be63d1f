import type { Finding } from "../src/contracts/inspection.ts";
import { dim, type Line, toned, wrap } from "./text.ts";

type Highlighter = (code: string) => Line[];

let highlighter: Highlighter = (code) => code.split("\n").map((line) => [line]);
// Frames come far more often than scripts change, and one frame shows at most a script and its helpers.
const recent = new Map<string, Line[]>();
const RECENT_LIMIT = 4;

/** Scripts are drawn without colour until this has finished, which keeps the parser out of the first frame. */
export async function loadHighlighter(): Promise<void> {
  highlighter = (await import("./highlight.ts")).highlight;
  recent.clear();
}

/** The whole script with line numbers, and a `!` on each line that has a finding. */
export function scriptLines(code: string, findings: Finding[], width: number): Line[] {
  const marked = new Set(findings.map((finding) => finding.line));
  const key = `${width} ${[...marked]} ${code}`;
  const lines = recent.get(key) ?? numbered(code.replace(/\n$/, ""), marked, width);
  if (recent.size > RECENT_LIMIT) recent.clear();
  recent.set(key, lines);
  return lines;
}

function numbered(code: string, marked: Set<number>, width: number): Line[] {
  const sources = code.split("\n");
  const digits = String(sources.length).length;
  const room = width - digits - 4;
  return highlighter(code).flatMap((line, index) => {
    const number = String(index + 1).padStart(digits);
    const [mark, gutter] = marked.has(index + 1)
      ? [toned("alarm", "!"), toned("bad", `${number} │ `)]
      : [" ", dim(`${number} │ `)];
    // A wrapped row keeps its line's indentation and has no number, so that it cannot pass for a statement.
    const indent = Math.min(Math.max(0, sources[index]?.search(/[^ ]/) ?? 0), Math.floor(room / 2));
    const continued = dim(`${" ".repeat(digits)} ⤷ `);
    return wrap(line, room, [" ".repeat(indent)]).map((row, part) => [mark, part === 0 ? gutter : continued, ...row]);
  });
}
