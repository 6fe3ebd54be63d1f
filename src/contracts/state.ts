import type { Lease } from "../phone/lease.ts";
import type { PhoneInfo } from "../phone/phone.ts";
import type { ProcessUsage } from "../processes/types.ts";
import type { Toggle } from "../settings/settings.ts";
import type { Finding } from "./inspection.ts";
import type { Answer, Outcome, PanelChoice, Screenshot } from "./request.ts";

// What panels and `status` show. Times are epoch milliseconds. Every string is raw: escape it when drawing.

export interface Approval {
  id: string;
  /** A `setting` is a relaxed rule that appeared on disk: `code` describes it, and it does not expire. */
  kind: "script" | "setting";
  who: string;
  phone: string;
  askedAt: number;
  expiresAt: number | null;
  code: string;
  /** A new version of agent_helpers.py, approved together with the script. */
  agentHelpers?: string;
  phoneOnly: boolean;
  /** Whether the OS will confine it. */
  confined: boolean;
  reasons: Finding[];
  /** Why only the panel can answer; absent when chat asks too. */
  panelOnly?: string;
  choices: PanelChoice[];
}

/**
 * How a request was decided. `by` is `chat`, `panel`, `command`, `grant`, `auto-run`, `trusted`, `person`,
 * or `timeout` and `caller` for one that expired or was cancelled.
 */
export interface Decision {
  answer: Answer;
  by: string;
}

export type { Lease, ProcessUsage, Toggle };

export interface HelperCall {
  name: string;
  /** Shortened for display. */
  args: string;
  at: number;
  /** Absent while it runs. */
  ms?: number;
  error?: string;
  screenshot?: string;
}

export interface RunFacts {
  id: string;
  who: string;
  /** The phone's id. */
  phone: string;
  code: string;
  confined: boolean;
  askedAt: number;
  startedAt?: number;
  decision?: Decision;
  /** The end of what it printed, both streams together. */
  output: string;
  /** The latest calls. */
  calls: HelperCall[];
  screenshots: Screenshot[];
}

export interface Run extends RunFacts {
  state: "waiting" | "running" | "paused" | "stopping";
  timeoutSeconds: number;
  processes: ProcessUsage[];
}

export interface HistoryEntry extends RunFacts {
  outcome: Outcome;
  exitCode: number | null;
  endedAt?: number;
  notes: string[];
}

export interface Grant {
  id: string;
  /** `trusted` is one exact script, kept on disk; the others belong to a session and live in memory. */
  scope: "all" | "phone-only" | "trusted";
  who: string;
  phone: string;
  since: number;
  code?: string;
}

export type ToggleName = "telemetry" | "classifierAutoRun";

export interface CoreInfo {
  id: string;
  client: string;
  pid: number;
  /** False for a Gateway that this panel has lost. */
  connected: boolean;
}

/** How many history entries a panel holds. */
export const HISTORY_SHOWN = 100;

export interface PanelState {
  cores: CoreInfo[];
  approvals: Approval[];
  phones: PhoneInfo[];
  leases: Lease[];
  runs: Run[];
  grants: Grant[];
  /** The latest entries, newest first. A request leaves `approvals` for `runs` or for here, with its decision. */
  history: HistoryEntry[];
  settings: Record<ToggleName, Toggle>;
  paused: boolean;
  blockedApps: string[];
  notices: string[];
}

export type Command =
  | { type: "answer"; id: string; choice: PanelChoice }
  | { type: "kill"; id: string }
  | { type: "revoke"; id: string }
  /** Trusts the exact script of a waiting approval or a history entry on its phone. Answers nothing. */
  | { type: "trust"; id: string }
  | { type: "pause"; paused: boolean }
  | { type: "toggle"; name: ToggleName; value: boolean }
  /** A fresh screenshot, which then appears in a run or in history. */
  | { type: "screenshot"; phone?: string };

/** All that a panel needs. */
export interface Controls {
  /** The same object until something changes. */
  state(): PanelState;
  subscribe(listener: () => void): () => void;
  /** Resolves to a line that says what happened, or rejects with why it did not. */
  send(command: Command): Promise<string>;
}

export interface PhoneList {
  phones: PhoneInfo[];
  /** Why a source of phones could not be listed. */
  problems: string[];
}
