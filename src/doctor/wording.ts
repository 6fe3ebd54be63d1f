import { arch, release, type } from "node:os";
import manifest from "../../package.json" with { type: "json" };
import { PHONE_HARNESS_VERSION } from "../phone/bridge/pin.ts";
import { visibleLine, visibleText } from "../visible-text.ts";
import type { Result, Status } from "./check.ts";

const MARKS: Record<Status, string> = { pass: "[ ok ]", warn: "[warn]", fail: "[FAIL]", skip: "[skip]" };
const INDENT = "\n       ";

/** One result as text, or nothing where it is not worth a line. */
export function describe(result: Result, verbose: boolean): string | undefined {
  const { id, status, detail, fix, irrelevant } = result;
  if (irrelevant && !verbose) return undefined;
  const terse = status === "pass" && !verbose && id !== "screenshot";
  const text = `${MARKS[status]} ${id}${terse ? "" : `: ${detail}`}${fix ? `\nFix: ${fix}` : ""}`;
  return visibleText(text).replaceAll("\n", INDENT);
}

export function verdict(results: Result[]): string {
  const count = (wanted: Status): number => results.filter(({ status }) => status === wanted).length;
  return `${count("pass")} passed, ${count("warn")} warned, ${count("fail")} failed.`;
}

export function asJson({ id, status, detail, fix }: Result): object {
  return { id, status, detail, fix: fix ?? null };
}

/** Holds only what each check has marked as shareable, so that no error message can carry something private into it. */
export function forBugReport({ check, status, shareable, blockedBy }: Result): Result {
  return { id: check, check, status, detail: shareable ?? (blockedBy ? `needs ${blockedBy}` : "") };
}

export function bugReport(results: Result[]): string {
  const system = `${type()} ${/^[\d.]+/.exec(release())?.[0]} ${arch()}`;
  return [
    `phone-harness ${manifest.version}, Phone Harness ${PHONE_HARNESS_VERSION}, ${system}`,
    ...results.map(({ id, status, detail }) => visibleLine(`${MARKS[status]} ${id}${detail && `: ${detail}`}`)),
  ].join("\n");
}
