import { setMaxListeners } from "node:events";
import type { Progress, RunResult, ScriptRequest } from "../contracts/request.ts";
import { Core } from "../core/core.ts";
import { say } from "../dialogue.ts";
import { HarnessError, messageOf } from "../errors.ts";
import { visibleLine, visibleText } from "../visible-text.ts";
import { exitCodeOf, interruption, type JsonOption, print } from "./action.ts";
import { listPhones } from "./phone-list.ts";
import { readScript } from "./script-input.ts";

interface RunOptions extends JsonOption {
  phone?: string[];
  all?: boolean;
  timeout: number;
  confined?: boolean;
}

type Report = Pick<RunResult, "stdout" | "stderr" | "timedOut" | "stopConfirmed" | "notes" | "outcome"> & {
  id?: string;
  phone?: string;
  exitCode: number;
  images: string[];
};

export async function run(file: string | undefined, options: RunOptions): Promise<void> {
  const several = options.all || (options.phone?.length ?? 0) > 1;
  let reports: Report[];
  try {
    reports = await runOnEach(await readScript(file), options, several);
  } catch (error) {
    if (!options.json || !(error instanceof HarnessError)) throw error;
    say(error.message);
    reports = [notRun(error, undefined)];
  }
  if (options.json || several) print(options, several ? reports : reports[0], () => reports.map(section).join("\n"));
  process.exitCode = reports.find(({ exitCode }) => exitCode !== 0)?.exitCode ?? 0;
}

async function runOnEach(code: string, options: RunOptions, several: boolean): Promise<Report[]> {
  const phones = options.all ? await everyPhone() : [...new Set(options.phone ?? [undefined])];
  const signal = interruption();
  setMaxListeners(0, signal);
  const caller = { standing: "person", label: `phone-harness run (pid ${process.pid})` } as const;
  const request = { code, caller, signal, timeoutSeconds: options.timeout, confined: options.confined };
  const core = await Core.start({ client: "cli", singleUse: true });
  let done = 0;
  try {
    return await Promise.all(
      phones.map(async (phone) => {
        const output: Progress["output"] = (stream, text) => process[stream].write(text);
        const report = await runOne(core, { ...request, phone }, several || options.json ? undefined : output);
        if (several) say(`[${++done}/${phones.length}] ${heading(report)}`);
        else for (const note of report.notes) say(note);
        return report;
      }),
    );
  } finally {
    await core.close();
  }
}

async function runOne(core: Core, request: ScriptRequest, output: Progress["output"]): Promise<Report> {
  try {
    const ticket = await core.admit(request);
    const { screenshots, exitCode, ...result } = await ticket.run({ output, waiting: say });
    const images = screenshots.map(({ path }) => path);
    if (exitCode === null) return { ...result, images, exitCode: 1, stderr: result.notes.join("\n") };
    // A script that ended by itself as it was being stopped did not succeed.
    return { ...result, images, exitCode: exitCode || (result.outcome === "ok" ? 0 : 1) };
  } catch (error) {
    if (!(error instanceof HarnessError)) throw error;
    return notRun(error, request.phone);
  }
}

async function everyPhone(): Promise<string[]> {
  const { phones, problems } = await listPhones();
  for (const problem of problems) say(problem);
  if (phones.length === 0) throw new HarnessError("No phone is attached. `phone-harness doctor` helps to attach one.");
  return phones.map(({ id }) => id);
}

function notRun(error: unknown, phone: string | undefined): Report {
  const message = messageOf(error);
  const nothing = { stdout: "", images: [], timedOut: false, stopConfirmed: true };
  return { ...nothing, phone, outcome: "not-run", exitCode: exitCodeOf(error), stderr: message, notes: [message] };
}

const heading = ({ phone = "", outcome, exitCode }: Report): string =>
  `${visibleLine(phone)}: ${outcome}, exit code ${exitCode}`;

function section(report: Report): string {
  const parts = new Set([report.stdout, report.stderr, ...report.notes].map((part) => part.trimEnd()).filter(Boolean));
  return visibleText([`== ${heading(report)}`, ...parts].join("\n"));
}
