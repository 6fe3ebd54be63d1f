import type { RunTrace } from "../processes/types.ts";

export interface ScriptJob {
  code: string;
  /** The source of agent_helpers.py, when it is to load first. */
  agentHelpers?: string;
  /** Locked down by the OS. Fails, without running the script, where that is not possible. */
  confined: boolean;
  /** Aborting stops the script and every process that it started. */
  signal: AbortSignal;
  /** Serves `_call(name, **args)`. Nothing in `name` or `args` can be trusted. */
  call(name: string, args: unknown): Promise<unknown>;
  onOutput(stream: "stdout" | "stderr", text: string): void;
  /** Called before the script gets its code, so that a crash from then on leaves a trace to clean up from. */
  onStart(trace: RunTrace): void;
}

export interface ScriptEnd {
  /** 128 plus the signal's number for a script that was killed. */
  exitCode: number;
  stdout: string;
  stderr: string;
  /** False when something that the script started may still be running. */
  stopConfirmed: boolean;
  /** Resolves once the stop is confirmed, however late. */
  stopped: Promise<void>;
}

export type Confinement = { available: true; mechanism: string } | { available: false; reason: string };
