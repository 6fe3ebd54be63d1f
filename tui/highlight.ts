import { highlightCode, tagHighlighter, tags } from "@lezer/highlight";
import { parser } from "@lezer/python";
import type { Line, Tone } from "./text.ts";

// Comments are not dimmed: this parser errs now and then, and no part of a script may be made easy to overlook.
const tones = tagHighlighter([
  { tag: [tags.keyword, tags.bool, tags.null], class: "keyword" },
  { tag: [tags.string, tags.escape], class: "good" },
  { tag: [tags.number, tags.comment], class: "warn" },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName)], class: "accent" },
]);

export function highlight(code: string): Line[] {
  const lines: Line[] = [[]];
  highlightCode(
    code,
    parser.parse(code),
    tones,
    (text, classes) => lines.at(-1)?.push({ text, tone: (classes.split(" ").at(-1) || undefined) as Tone | undefined }),
    () => lines.push([]),
  );
  return lines;
}
