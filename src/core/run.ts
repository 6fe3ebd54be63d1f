import { setTimeout as sleep } from "node:timers/promises";
import type { Outcome, Progress, RunResult, Screenshot } from "../contracts/request.ts";
import { allows } from "../contracts/request.ts";
import type { Decision, HistoryEntry, Run as RunView } from "../contracts/state.ts";
import { HarnessError, messageOf } from "../errors.ts";
import type { RunContext } from "../helpers/context.ts";
import { HelperSession } from "../helpers/session.ts";
import { PhoneBusy } from "../phone/lease.ts";
import type { Capture, FoundPhone } from "../phone/phone.ts";
import type { Phones } from "../phone/phones.ts";
import type { RunTrace } from "../processes/types.ts";
import type { ScriptRunner } from "../script/runner.ts";
import type { ScriptEnd } from "../script/types.ts";
import type { Settings } from "../settings/settings.ts";
import { settlesWithin } from "../time.ts";
import { Holdings } from "./holdings.ts";
import { RunLog } from "./run-log.ts";
import { MAX_SCREENSHOTS, ScreenshotFolder } from "./screenshots.ts";
import { NOTES, refusalOf } from "./wording.ts";

const PAUSE_POLL_MS = 50;
const PHONE_QUIET_MS = 5000;

/** Everything that was settled before the owner was asked. Nothing here can change afterwards. */
export interface Plan {
  id: string;
  who: string;
  code: string;
  agentHelpers?: string;
  phone: FoundPhone;
  timeoutSeconds: number;
  /** The core refuses it all that reaches past the phone. */
  phoneOnly: boolean;
  /** So does the OS. */
  confined: boolean;
  memory: RunContext["memory"];
}

export interface Services {
  runner: ScriptRunner;
  phones: Phones;
  settings(): Settings;
  /** How many pauses have ended. */
  resumes(): number;
  changed(): void;
  /** Throws when the entry cannot be stored. */
  record(entry: HistoryEntry): void;
}

type StopCause = Extract<Outcome, "timed-out" | "killed" | "cancelled">;

/** One request, from the gate's decision to its result. */
export class Run {
  readonly log: RunLog;
  state: RunView["state"] = "waiting";
  trace?: RunTrace;
  readonly #stop = new AbortController();
  readonly #holdings: Holdings;
  readonly #folder = new ScreenshotFolder();
  /** Those that the script took. One that the owner takes from the panel is not the agent's to see. */
  readonly #screenshots: Screenshot[] = [];
  readonly #inFlight = new Set<Promise<unknown>>();
  /** Until the run ends, its entry reads as it should after a crash. */
  #ending: Pick<HistoryEntry, "outcome" | "exitCode" | "endedAt"> = { outcome: "interrupted", exitCode: null };
  readonly #resumesAtFirst: number;
  readonly #resumesSeen = new Map<string, number>();
  #cause?: StopCause;
  #progress: Progress = {};

  constructor(
    readonly plan: Plan,
    private readonly services: Services,
  ) {
    const { id, who, code, confined, phone } = plan;
    const facts = { id, who, code, confined, phone: phone.id, askedAt: Date.now() };
    this.log = new RunLog({ ...facts, output: "", calls: [], screenshots: [] }, services.changed);
    this.#resumesAtFirst = services.resumes();
    this.#holdings = new Holdings({
      holder: who,
      runId: id,
      signal: this.#stop.signal,
      onWait: (holder) => this.waitingFor(`Waiting for the phone, which ${holder} holds.`),
    });
  }

  get stopSignal(): AbortSignal {
    return this.#stop.signal;
  }

  decide(decision: Decision): void {
    this.log.facts.decision = decision;
    this.services.changed();
  }

  stop(cause: StopCause): void {
    if (this.#stop.signal.aborted) return;
    this.#cause = cause;
    this.state = "stopping";
    this.#stop.abort(new HarnessError("The script is being stopped."));
    this.services.changed();
  }

  /** Never rejects: a script that did not run is a result too. */
  async perform(decision: Decision, stillStands: () => boolean, progress: Progress): Promise<RunResult> {
    this.#progress = progress;
    if (!allows(decision.answer)) return this.#finish(...refusalOf(decision));
    let end: ScriptEnd | undefined;
    let failure: unknown;
    try {
      await this.#holdings.lease(this.plan.phone);
      this.#stop.signal.throwIfAborted();
      this.services.settings();
      if (!stillStands()) throw new HarnessError(NOTES.revoked);
      end = await this.#execute();
    } catch (error) {
      failure = error;
    }
    const cause = this.#cause;
    const stopConfirmed = await this.#freePhones(end);
    if (cause) return this.#finish(cause, NOTES.stopped(cause, this.plan.timeoutSeconds, end), end, stopConfirmed);
    if (end) return this.#finish(end.exitCode === 0 ? "ok" : "failed", undefined, end, stopConfirmed);
    return this.#finish(failure instanceof PhoneBusy ? "busy" : "not-run", messageOf(failure));
  }

  /** A screenshot for the panel, taken under this run's lease. */
  captureForOwner(phoneId: string): Promise<Screenshot> {
    return this.#tracked(async () => {
      const phone = await this.#holdings.open(this.#holdings.held(phoneId));
      return this.#save(await phone.send("screen.capture", {}, this.#stop.signal), phone.id);
    });
  }

  async #execute(): Promise<ScriptEnd> {
    const { code, agentHelpers, confined, timeoutSeconds } = this.plan;
    this.log.facts.startedAt = Date.now();
    // Stored before anything runs, so that a crash leaves a record.
    this.#record();
    this.#setState("running");
    const helpers = new HelperSession(this.#context());
    const timeout = setTimeout(() => this.stop("timed-out"), timeoutSeconds * 1000);
    return this.services.runner
      .run({
        code,
        agentHelpers,
        confined,
        signal: this.#stop.signal,
        call: (name, args) => this.#tracked(() => this.log.timeCall(name, args, () => helpers.call(name, args))),
        onOutput: (stream, text) => {
          this.log.print(text);
          this.#progress.output?.(stream, text);
        },
        onStart: (trace) => {
          this.trace = trace;
          this.#holdings.track(trace);
        },
      })
      .finally(() => clearTimeout(timeout));
  }

  #context(): RunContext {
    const { phone, phoneOnly, memory } = this.plan;
    return {
      phoneOnly,
      memory,
      signal: this.#stop.signal,
      phone: () => this.#holdings.open(phone),
      connect: async ({ platform, serial }) =>
        this.#holdings.open(platform || serial ? await this.services.phones.choose(serial, platform) : phone),
      rules: (phoneId) => {
        const { blockedApps, allowPasswords } = this.services.settings();
        return { blockedApps, allowPasswords: allowPasswords.includes(phoneId) };
      },
      holdWhilePaused: (phoneId) => this.#holdWhilePaused(phoneId),
      saveScreenshot: async (capture, phoneId) => {
        if (this.#screenshots.length >= MAX_SCREENSHOTS) throw new HarnessError(NOTES.tooManyScreenshots);
        const screenshot = await this.#save(capture, phoneId);
        this.#screenshots.push(screenshot);
        const call = this.log.facts.calls.at(-1);
        if (call) call.screenshot = screenshot.path;
        return screenshot.path;
      },
      note: (text) => this.log.notes.add(text),
    };
  }

  async #holdWhilePaused(phoneId: string): Promise<boolean> {
    const { settings, resumes } = this.services;
    if (settings().paused) {
      this.#setState("paused");
      this.log.notes.add(NOTES.paused);
      this.waitingFor("The owner has paused scripts to use the phone. `phone-harness resume` lets them go on.");
      while (settings().paused) await sleep(PAUSE_POLL_MS, undefined, { signal: this.#stop.signal });
      this.#setState("running");
    }
    // A whole pause can pass while a script sleeps, or waits for the phone.
    const wasPaused = resumes() !== (this.#resumesSeen.get(phoneId) ?? this.#resumesAtFirst);
    this.#resumesSeen.set(phoneId, resumes());
    if (wasPaused) this.log.notes.add(NOTES.paused);
    return wasPaused;
  }

  async #save(capture: Capture, phoneId: string): Promise<Screenshot> {
    const screenshot = await this.#folder.save(capture, phoneId);
    this.log.facts.screenshots.push(screenshot);
    // History is what clears old screenshots, so it must know of this one even after a crash.
    this.#record();
    this.services.changed();
    return screenshot;
  }

  /** Returns whether the phones are free. If not, they stay reserved until the script and its operations are gone. */
  async #freePhones(end: ScriptEnd | undefined): Promise<boolean> {
    this.state = "stopping";
    this.#stop.abort(new HarnessError("The script has ended."));
    const quiet = Promise.allSettled(this.#inFlight).then(async () => {
      for (const error of await this.#holdings.closePhones()) this.log.notes.add(messageOf(error));
    });
    const freed = Promise.all([end?.stopped, quiet]).then(() => {
      this.#noteFailure(() => this.#holdings.release());
      this.services.changed();
    });
    if (end?.stopConfirmed !== false && (await settlesWithin(PHONE_QUIET_MS, freed))) return true;
    this.log.notes.add(NOTES.stopUnconfirmed);
    this.#noteFailure(() => this.#holdings.reserve());
    return false;
  }

  #finish(outcome: Outcome, note: string | undefined, end?: ScriptEnd, stopConfirmed = true): RunResult {
    const { id, phone, confined } = this.plan;
    if (note) this.log.notes.add(note);
    const exitCode = end?.exitCode ?? null;
    this.#ending = { outcome, exitCode, endedAt: Date.now() };
    this.#noteFailure(() => this.#record());
    return {
      id,
      phone: phone.id,
      outcome,
      exitCode,
      stdout: end?.stdout ?? "",
      stderr: end?.stderr ?? "",
      confined,
      screenshots: this.#screenshots,
      timedOut: outcome === "timed-out",
      stopConfirmed,
      notes: [...this.log.notes],
    };
  }

  #record(): void {
    this.services.record({ ...this.log.facts, ...this.#ending, notes: [...this.log.notes] });
  }

  /** A full disk must not cost the result of a script that has run. */
  #noteFailure(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.log.notes.add(messageOf(error));
    }
  }

  #tracked<Result>(operation: () => Promise<Result>): Promise<Result> {
    const running = operation().finally(() => this.#inFlight.delete(running));
    this.#inFlight.add(running);
    return running;
  }

  #setState(state: RunView["state"]): void {
    if (!this.#stop.signal.aborted) this.state = state;
    this.services.changed();
  }

  waitingFor(text: string): void {
    this.#progress.waiting?.(text);
    this.services.changed();
  }
}
