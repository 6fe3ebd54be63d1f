import { distance } from "fastest-levenshtein";
import { HarnessError } from "../errors.ts";
import { visibleLine } from "../visible-text.ts";

const NEAREST = 3;
const LISTED = 30;
const LABEL_WIDTH = 60;

type Labels<Item> = (item: Item) => string[];

/** The items with a label that contains the query, or equals it, in their own order. */
export function matching<Item>(items: Item[], labels: Labels<Item>, query: string, exact: boolean): Item[] {
  const wanted = comparable(query);
  const fits = (label: string): boolean => (exact ? label.trim() === wanted.trim() : label.includes(wanted));
  return items.filter((item) => labels(item).map(comparable).some(fits));
}

/** The best matches: whole labels, else those that start with the query ("Allow once", not "Don't allow"), else any. */
export function bestMatches<Item>(items: Item[], labels: Labels<Item>, query: string, exact: boolean): Item[] {
  const wanted = comparable(query).trim();
  if (wanted === "") throw new HarnessError("The text to look for is empty. Give a label.", "ValueError");
  const whole = matching(items, labels, query, true);
  if (whole.length > 0 || exact) return whole;
  const partial = matching(items, labels, query, false);
  // Flutter joins a row's title and subtitle into one label, a line each.
  const lines: Labels<Item> = (item) => labels(item).flatMap((label) => label.split("\n"));
  const wholeLine = matching(partial, lines, query, true);
  const leading = partial.filter((item) => labels(item).some((label) => comparable(label).trim().startsWith(wanted)));
  return [wholeLine, leading].find((tier) => tier.length > 0) ?? partial;
}

/** Text as a person would retype it: no case, no invisible characters, and plain spaces, hyphens and quotes. */
export function comparable(text: string): string {
  return tidy(text.normalize("NFC"))
    .replace(/\s+/g, " ")
    .replace(/[\u2010\u2011]/g, "-")
    .replace(/[\u2018\u2019]/g, "'")
    .replace(/[\u201C\u201D]/g, '"')
    .toLowerCase();
}

/** What a failed search adds to its message, so that the agent needs no second look. */
export function sightOf(onScreen: string[], query: string, passed: string[] = []): string {
  const seen = [...new Set(onScreen.map((label) => label.trim()).filter(Boolean))];
  if (seen.length === 0) return "No text is on the screen; take a screenshot().";
  const more = seen.length > LISTED ? `, and ${seen.length - LISTED} more` : "";
  return `Nearest: ${listed(nearest([...new Set([...seen, ...passed])], query))}. On the screen: ${listed(seen)}${more}.`;
}

/** The labels most like the query, closest first. */
export function nearest(labels: string[], query: string): string[] {
  const wanted = comparable(query.slice(0, LABEL_WIDTH));
  const gap = (label: string): number => {
    const text = comparable(label.slice(0, LABEL_WIDTH));
    return distance(text, wanted) / Math.max(text.length, wanted.length, 1);
  };
  const scored = labels.map((label) => ({ label, gap: gap(label) })).sort((a, b) => a.gap - b.gap);
  return scored.slice(0, NEAREST).map(({ label }) => label);
}

export function listed(labels: string[]): string {
  return labels
    .slice(0, LISTED)
    .map((label) => quoted(label))
    .join(", ");
}

/** Text from outside, on one line and in quotes that it cannot close. */
export function quoted(text: string, width = LABEL_WIDTH): string {
  const cut = text.length > width ? `${text.slice(0, width)}…` : text;
  return visibleLine(JSON.stringify(tidy(cut)));
}

function tidy(text: string): string {
  return text.replace(/\p{Default_Ignorable_Code_Point}/gu, "").replace(/\p{Zs}/gu, " ");
}
