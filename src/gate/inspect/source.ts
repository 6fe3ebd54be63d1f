import { HarnessError } from "../../errors.ts";

export const MAX_SCRIPT_BYTES = 100_000;

const OPENING_FENCE = /^[ \t]*(`{3,}|~{3,})[ \t]*[\w.+-]*$/;
const BLANK_OR_COMMENT = /^[ \t\f]*(#|$)/;

/**
 * The script as it is shown and run, with its line numbers kept. Only what Python would refuse, or would itself read
 * in the same way, is changed.
 */
export function cleanSource(code: string): string {
  refuseUnusable(code);
  const source = dedent(unfence(plainLines(code).split("\n"))).join("\n");
  // Python has backticks at the start of a line only inside a string that spans lines.
  if (/^\s*```/m.test(source) && !/"""|'''|\\\n/.test(source)) {
    throw new HarnessError(
      "The script has a Markdown fence (```) that is open, or has text around it. Send the code alone.",
    );
  }
  if (source.trim() === "") throw new HarnessError("The script is empty. Send Python code, such as print(screen()).");
  return source;
}

/** Without a byte order mark, and with line feeds for line ends. */
function plainLines(text: string): string {
  return text.replace(/^\uFEFF+/, "").replace(/\r\n?/g, "\n");
}

function refuseUnusable(code: string): void {
  const bytes = Buffer.byteLength(code);
  if (bytes > MAX_SCRIPT_BYTES) {
    throw new HarnessError(
      `The script is ${bytes} bytes and the limit is ${MAX_SCRIPT_BYTES / 1000} kB. Split it into shorter scripts.`,
    );
  }
  if (code.includes("\0")) {
    throw new HarnessError("The script contains NUL bytes, as a UTF-16 or binary file does. Save it as UTF-8 text.");
  }
  if (/\p{Surrogate}/u.test(code)) {
    throw new HarnessError("The script contains half of a character (a lone surrogate). Send it as valid Unicode.");
  }
}

function unfence(lines: string[]): string[] {
  const first = lines.findIndex((line) => line.trim() !== "");
  const last = lines.findLastIndex((line) => line.trim() !== "");
  const fence = OPENING_FENCE.exec(lines[first]?.trimEnd() ?? "")?.[1];
  if (!fence || first === last || lines[last]?.trim() !== fence) return lines;
  return lines.with(first, "").with(last, "");
}

/** An unevenly indented block is left for Python to refuse: a guess could move a line into or out of a branch. */
function dedent(lines: string[]): string[] {
  const code = lines.filter((line) => !BLANK_OR_COMMENT.test(line));
  // Blanks before a form feed or a backslash may not count as indentation.
  const margin = /^[ \t]+(?=[^\s\\])/.exec(code[0] ?? "")?.[0];
  if (!margin || !code.every((line) => line.startsWith(margin))) return lines;
  return lines.map((line) => (line.startsWith(margin) ? line.slice(margin.length) : line));
}
