import { say } from "../dialogue.ts";
import { isProblem, type Result } from "../doctor/check.ts";
import { CHECKS, withNeeds } from "../doctor/checklist.ts";
import { removeReaderFrom } from "../doctor/checks/reader.ts";
import { screenshot } from "../doctor/checks/screenshot.ts";
import { examine, type Progress } from "../doctor/examine.ts";
import { mend } from "../doctor/mend.ts";
import { type Subject, type Target, withScene } from "../doctor/scene.ts";
import { asJson, bugReport, describe, forBugReport, verdict } from "../doctor/wording.ts";
import { type JsonOption, print, report, UsageError } from "./action.ts";

export interface DoctorOptions extends JsonOption {
  fix?: boolean;
  yes?: boolean;
  report?: boolean;
  verbose?: boolean;
  strict?: boolean;
  list?: boolean;
  only?: string;
  phone?: string;
  removeReader?: boolean;
}

export async function doctor(target: Target | undefined, options: DoctorOptions): Promise<void> {
  const subject = { target, phone: options.phone };
  const known = CHECKS.map(({ id }) => id);
  if (options.list) return print(options, known, () => known.join("\n"));
  if (options.removeReader) {
    const message = await withScene({ ...subject, target: target ?? "android" }, removeReaderFrom);
    return report(message, options);
  }
  const ids = options.only?.split(",").map((id) => id.trim()) ?? known;
  const unknown = ids.find((id) => !known.includes(id));
  if (unknown !== undefined) throw new UsageError(`There is no check "${unknown}". The checks: ${known.join(", ")}.`);

  const results = await consult(ids, subject, options);
  if (options.report) {
    const shared = results.filter(({ irrelevant }) => !irrelevant).map(forBugReport);
    print(options, { checks: shared.map(asJson) }, () => bugReport(shared));
  } else {
    print(options, { checks: results.map(asJson) }, () => `\n${verdict(results)}${nextStep(results, options)}`);
  }
  const failed = options.strict ? results.some(isProblem) : results.some(({ status }) => status === "fail");
  process.exitCode = failed ? 1 : 0;
}

/** Examines, mends what it may, and takes the screenshot last, of the phone as it then is. */
async function consult(ids: string[], subject: Subject, options: DoctorOptions): Promise<Result[]> {
  const checks = withNeeds(ids);
  // A check that was not asked for shows only when it fails, since it then explains a skip.
  const isWanted = ({ check, status }: Result): boolean => ids.includes(check) || status === "fail";
  const progress: Progress = {
    found(result) {
      const text = !options.json && !options.report && isWanted(result) && describe(result, options.verbose ?? false);
      if (text) process.stdout.write(`${text}\n`);
    },
    slow: (check) => process.stderr.isTTY && say(`Still checking ${check}...`),
  };
  const groundwork = checks.filter((check) => check !== screenshot);
  const survey = async (shown?: Progress): Promise<Result[]> =>
    (await withScene(subject, (scene) => examine(groundwork, scene, shown))).filter(
      (result) => isWanted(result) || result.blockedBy,
    );

  let results = await survey(progress);
  const unattended = Boolean(options.fix && options.yes);
  if (unattended || mayAsk(options)) results = await mend(results, survey, unattended);
  const last = checks.filter((check) => check === screenshot);
  return [...results, ...(await withScene(subject, (scene) => examine(last, scene, progress, results)))];
}

/** Output that is meant for a program or a report brings no questions, unless --fix asks for them. */
function mayAsk({ fix, yes, json, report }: DoctorOptions): boolean {
  const canAsk = process.stdin.isTTY && process.stderr.isTTY;
  return canAsk && !yes && (fix ?? (process.stdout.isTTY && !json && !report));
}

function nextStep(results: Result[], options: DoctorOptions): string {
  const mendable = results.filter((result) => isProblem(result) && result.remedy);
  if (mendable.length === 0 || mayAsk(options)) return "";
  const unattended = !(options.fix && options.yes) && mendable.some(({ remedy }) => !remedy?.attended);
  return `\nFor help with the fixes, run \`phone-harness doctor\` on a terminal${unattended ? ", or use --fix --yes" : ""}.`;
}
