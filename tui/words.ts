import type { Answer, Outcome } from "../src/contracts/request.ts";
import type {
  Approval,
  CoreInfo,
  Decision,
  Grant,
  HistoryEntry,
  PanelState,
  Run,
  ToggleName,
} from "../src/contracts/state.ts";
import { type Span, type Tone, toned } from "./text.ts";

export const TOGGLE_NAMES: Record<ToggleName, string> = { telemetry: "Telemetry", classifierAutoRun: "Auto-run" };

export const GRANT_SCOPES: Record<Grant["scope"], { name: string; reach: string }> = {
  all: {
    name: "always",
    reach: "Every script of this session runs on this phone unasked, and may reach this computer.",
  },
  "phone-only": {
    name: "phone-only",
    reach: "This session's confined scripts run on this phone unasked. Any other script still asks.",
  },
  trusted: { name: "trusted", reach: "This exact script runs on this phone unasked, in scheduled jobs too." },
};

const ANSWERS: Record<Answer, string> = {
  "allow-once": "allowed once",
  "allow-always": "always allowed",
  "allow-phone-only": "allowed with a phone-only grant",
  deny: "denied",
  expired: "expired unanswered",
  cancelled: "cancelled",
};

const ANSWERED_IN: Record<string, string> = { chat: "in chat", panel: "in the panel", command: "by a command" };

const NOT_ASKED: Record<string, string> = {
  grant: "allowed by a standing grant",
  "auto-run": "allowed by auto-run",
  trusted: "allowed as a trusted script",
  person: "run by you",
};

const STATES: Record<Outcome | Run["state"], [mark: string, Tone]> = {
  waiting: ["○", "dim"],
  running: ["●", "good"],
  paused: ["‖", "warn"],
  stopping: ["■", "bad"],
  ok: ["✓", "good"],
  failed: ["✗", "bad"],
  "timed-out": ["✗", "bad"],
  killed: ["■", "bad"],
  interrupted: ["✗", "bad"],
  cancelled: ["-", "dim"],
  denied: ["⊘", "warn"],
  expired: ["-", "dim"],
  busy: ["-", "warn"],
  "not-run": ["-", "dim"],
};

export function stateBadge(run: Run | HistoryEntry): Span {
  const state = "state" in run ? run.state : run.outcome;
  const [mark, tone] = STATES[state];
  return toned(tone, `${mark} ${state}`);
}

export function decisionText({ answer, by }: Decision): string {
  if (answer === "expired" || answer === "cancelled") return ANSWERS[answer];
  return NOT_ASKED[by] ?? `${ANSWERS[answer]} ${ANSWERED_IN[by] ?? `by ${by}`}`;
}

/** What became of a request that no longer waits. */
export function fateOf(approval: Approval, state: PanelState): string {
  const decision = findRun(state, approval.id)?.decision;
  if (decision) return decisionText(decision);
  return lostCores(state).length > 0 ? "lost with its Gateway" : "no longer waiting";
}

export function verdictOf(approval: Approval): Span {
  if (approval.kind === "setting") return toned("warn", "a changed setting");
  if (!approval.phoneOnly) return toned("bad", "reaches past the phone");
  return approval.confined ? toned("good", "phone-only, confined") : toned("warn", "phone-only, not confined");
}

function findRun(state: PanelState, id: string): Run | HistoryEntry | undefined {
  return state.runs.find((run) => run.id === id) ?? state.history.find((entry) => entry.id === id);
}

export const lostCores = (state: PanelState): CoreInfo[] => state.cores.filter((core) => !core.connected);
export const coreName = (core: CoreInfo): string =>
  `${core.client === "openclaw" ? "Gateway" : core.client} (pid ${core.pid})`;

/** The owner's name for a phone, or else its id. */
export function phoneName(phones: PanelState["phones"], id: string): string {
  return phones.find((phone) => phone.id === id)?.name ?? id;
}

export function phoneInFull(phones: PanelState["phones"], id: string): string {
  const name = phoneName(phones, id);
  return name === id ? id : `${name} (${id})`;
}

const GIST_LENGTH = 200;

/** The start of a script, on one line, to tell it from others in a list. */
export function gist(code: string): string {
  const start = code.length > GIST_LENGTH ? `${code.slice(0, GIST_LENGTH)}…` : code;
  return start.trim().replace(/(:?)\s*\n\s*/g, (_, colon) => (colon ? ": " : "; "));
}

export const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? "" : "s"}`;
