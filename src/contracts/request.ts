import type { Bounds } from "../phone/phone.ts";
import type { HostFacts } from "./host-facts.ts";

/**
 * How far a request's sender is trusted.
 * - `person`: the owner at a terminal, running their own script. Nobody is asked.
 * - `owner`: an agent turn that the owner started, or a subagent of one.
 * - `scheduled`: a job that nobody started. No grant covers it.
 * - `unknown`: a subagent of unknown origin. Only an answer in the panel lets it run.
 * - `stranger`: anyone else. Refused before any prompt.
 */
export type Standing = "person" | "owner" | "scheduled" | "unknown" | "stranger";

export interface Caller {
  standing: Standing;
  /** Who asks, in words for the panel, history and "busy" messages. */
  label: string;
  /** What a grant is tied to. Without one, "always" counts once. */
  session?: string;
}

export type Choice = "allow-once" | "allow-always" | "deny";
/** `allow-phone-only` is offered in the panel alone: it grants the session its confined scripts. */
export type PanelChoice = Choice | "allow-phone-only";
export type Answer = PanelChoice | "expired" | "cancelled";

/** A front end's own way of asking the owner. */
export interface Chat {
  /** The longest prompt that it shows whole, in code points. */
  limit: number;
  /** Whether it would show something other than this text. */
  wouldAlter?(text: string): boolean;
  /**
   * For a host that decides which answer came first: passes on the panel's choice, and resolves to whether it won.
   * The outcome still arrives through `Ticket.answer`.
   */
  relay?(choice: Choice): Promise<boolean>;
}

export interface ScriptRequest {
  code: string;
  timeoutSeconds?: number;
  /** A phone's id or name; otherwise the default one. */
  phone?: string;
  caller: Caller;
  /** Absent when the front end cannot put a prompt before the owner. */
  chat?: Chat;
  /** Confines a person's script. */
  confined?: boolean;
  /** For a person's script that we wrote: an agent can write agent_helpers.py, and nobody is asked here. */
  withoutAgentHelpers?: boolean;
  /** Cancels the request, whether it waits for an answer, for the phone, or runs. */
  signal?: AbortSignal;
}

export interface Prompt {
  title: string;
  description: string;
  expiresAt: number;
}

export interface Progress {
  output?(stream: "stdout" | "stderr", text: string): void;
  /** Says what the run is waiting for: the panel, the phone's holder, or the end of a pause. */
  waiting?(text: string): void;
}

/** A request that passed the gate's checks. It runs only the code that it was made with, and only once. */
export interface Ticket {
  readonly id: string;
  /** What the front end must ask in chat. Absent when the request is cleared already or is asked in the panel. */
  readonly prompt?: Prompt;
  /** Reports what became of the prompt. The first answer counts. */
  answer(answer: Choice | "expired" | "cancelled", by: string): void;
  /** Resolves once anyone has answered, so that a front end can withdraw its own prompt. */
  readonly decided: Promise<unknown>;
  /** Waits for the answer and the phone, then runs. A script that did not run is a result too. */
  run(options?: Progress & { signal?: AbortSignal }): Promise<RunResult>;
}

/** The first five ran; the rest did not. `interrupted` is in history only: the core died during the run. */
export type Outcome =
  "ok" | "failed" | "timed-out" | "killed" | "interrupted" | "cancelled" | "denied" | "expired" | "busy" | "not-run";

export interface Screenshot {
  path: string;
  phone: string;
  takenAt: number;
  /** The part of the phone's coordinates that the image covers. */
  bounds: Bounds;
}

export interface RunResult {
  id: string;
  phone: string;
  outcome: Outcome;
  /** Null when the script did not start. */
  exitCode: number | null;
  stdout: string;
  stderr: string;
  screenshots: Screenshot[];
  timedOut: boolean;
  stopConfirmed: boolean;
  confined: boolean;
  /** What else the reader must know: why it did not run, a pause, a stop that is not confirmed. */
  notes: string[];
}

/** Auto-run as a host keeps it, in place of our own setting. */
export interface HostAutoRun {
  /** Names the setting, for the panel. */
  source: string;
  get(): boolean;
  set(value: boolean): Promise<void>;
}

export interface CoreOptions {
  /** Passed to scripts as PH_CLIENT. */
  client: "openclaw" | "mcp" | "cli" | "demo";
  /** The agent workspace, unless PH_AGENT_WORKSPACE names one. */
  workspace?: string;
  /** A core that serves one request starts no spare Python. */
  singleUse?: boolean;
  autoRun?: HostAutoRun;
  /** What this process can reach, for the doctor. */
  examine?(): Promise<HostFacts>;
  /** Limits of the host that the panel should show. */
  notices?(): string[];
  /**
   * Told when the first panel attaches or a command starts answering, and when the last one leaves. The core waits
   * for it, so that a host can be ready to relay.
   */
  onApprovers?(present: boolean): Promise<void>;
}

export function allows(answer: Answer): boolean {
  return answer === "allow-once" || answer === "allow-always" || answer === "allow-phone-only";
}
