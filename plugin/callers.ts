import type { OpenClawPluginApi, OpenClawPluginToolContext } from "openclaw/plugin-sdk/plugin-entry";
import type { Caller, Standing } from "../src/contracts/request.ts";
import { remember } from "../src/remember.ts";
import { pollUntil } from "../src/time.ts";
import type { CallContext } from "./host.ts";
import { shared } from "./shared.ts";

// OpenClaw marks a subagent, and the turn that receives its report, as non-owners. An owner and a non-owner can share
// a session, so what they inherit is tracked from run to run.

const SPAWNING = { limitMs: 10_000, everyMs: 25 };
/** A run that is forgotten is trusted less, never more. */
const REMEMBERED = 1000;
const LEAST_TRUSTED_FIRST: Standing[] = ["stranger", "unknown", "scheduled", "owner"];

type Origin = Omit<Caller, "label">;

interface Spawn {
  origin: Origin;
  parentSession?: string;
  childSession?: string;
}

const runs = shared("runs", () => ({
  /** Spawns that OpenClaw has not accepted yet, by the parent's run and call. */
  opening: new Map<string, Spawn>(),
  /** By the child's run. */
  spawned: new Map<string, Spawn>(),
  /** What started a run, such as `user` or `heartbeat`. */
  triggers: new Map<string, unknown>(),
  /** By session. */
  lastSenderIsOwner: new Map<string, boolean>(),
}));

export interface Identity {
  caller: Caller;
  /** Whether OpenClaw would raise a prompt for this call. */
  canPrompt: boolean;
}

export async function identifyCaller(api: OpenClawPluginApi, context: CallContext): Promise<Identity> {
  const { requester, runId, sessionId, sessionKey: session } = context;
  const as = (kind: string, origin: Origin, canPrompt = false): Identity => ({
    caller: { ...origin, label: `${kind} (${session ?? "no session"})` },
    canPrompt,
  });

  if (!requester && !runId && !sessionId) {
    const standing = session && runs.lastSenderIsOwner.get(session) ? "owner" : "stranger";
    return as("direct call", { standing, session }, true);
  }
  if (requester?.senderIsOwner === true) {
    return as(requester.channel ?? "openclaw agent", { standing: "owner", session }, requester.channel !== undefined);
  }
  if (requester?.senderId !== undefined) {
    return as(`sender ${requester.senderId}`, { standing: requester.senderIsOwner === false ? "stranger" : "unknown" });
  }
  const inherited = await inheritedOrigin(api, context);
  if (inherited) return as(isReport(runId) ? "subagent's report" : "subagent", inherited);
  if (requester?.senderIsOwner === undefined) return as("scheduled job", { standing: "scheduled" });
  // A non-owner can wake the agent too, so a heartbeat is not trusted as far as a job that the owner scheduled.
  if (runId && runs.triggers.get(runId) === "heartbeat") return as("heartbeat", { standing: "unknown" });
  return as("non-owner", { standing: "stranger" });
}

/** Outside a turn (`tools.invoke`) the hook is not told who calls, but the tool's factory was, just before. */
export function noteSender({ sessionKey, senderIsOwner }: OpenClawPluginToolContext): void {
  if (sessionKey) remember(runs.lastSenderIsOwner, sessionKey, senderIsOwner === true, REMEMBERED);
}

/** Hooks are not told what started a run, but a tool is. */
export function noteTrigger(hookContext: unknown): void {
  const { runId, trigger } = (hookContext ?? {}) as { runId?: string; trigger?: unknown };
  if (runId) remember(runs.triggers, runId, trigger, REMEMBERED);
}

export function registerSpawnTracking(api: OpenClawPluginApi): void {
  const onlySpawns = { matcher: ["sessions_spawn"] } as const;
  const spawnKey = ({ runId, toolCallId }: CallContext): string => JSON.stringify([runId, toolCallId]);

  api.on(
    "before_tool_call",
    async (_event, context) => {
      const { standing, session } = (await identifyCaller(api, context)).caller;
      // Outside a turn no `after_tool_call` follows.
      if (context.runId)
        remember(
          runs.opening,
          spawnKey(context),
          { origin: { standing, session }, parentSession: context.sessionKey },
          REMEMBERED,
        );
    },
    onlySpawns,
  );

  api.on(
    "after_tool_call",
    ({ result }, context) => {
      const spawn = runs.opening.get(spawnKey(context));
      runs.opening.delete(spawnKey(context));
      const { details } = (result ?? {}) as { details?: { status?: string; runId?: string; childSessionKey?: string } };
      if (spawn && details?.status === "accepted" && details.runId) {
        remember(runs.spawned, details.runId, { ...spawn, childSession: details.childSessionKey }, REMEMBERED);
      }
    },
    onlySpawns,
  );

  // A subagent that outlives its conversation must not run on what the next conversation is granted.
  api.on("session_end", (event, context) => {
    const ended = event.sessionKey ?? context.sessionKey;
    for (const { origin } of [...runs.opening.values(), ...runs.spawned.values()]) {
      if (origin.session === ended) origin.session = undefined;
    }
  });
}

/** Undefined for a run that is neither a subagent nor a report. */
async function inheritedOrigin(
  api: OpenClawPluginApi,
  { agentId, runId, sessionKey }: CallContext,
): Promise<Origin | undefined> {
  if (!runId || !sessionKey) return undefined;
  // A client chooses its own run ids, so an id counts only in the sessions that it belongs to.
  const originOf = (childRun: string): Origin => {
    const spawn = runs.spawned.get(childRun);
    return spawn && [spawn.parentSession, spawn.childSession].includes(sessionKey)
      ? spawn.origin
      : { standing: "unknown" };
  };
  if (isReport(runId)) return leastTrusted(reportedRuns(runId).map(originOf));
  if (runs.spawned.has(runId)) return originOf(runId);

  const parent = api.runtime.agent.session.getSessionEntry({ agentId, sessionKey })?.spawnedBy;
  if (!parent) return undefined;
  // A child can make its first call before its parent hears that it was accepted.
  const stillOpening = (): boolean => [...runs.opening.values()].some(({ parentSession }) => parentSession === parent);
  await pollUntil(() => runs.spawned.has(runId) || !stillOpening(), Boolean, SPAWNING);
  return originOf(runId);
}

const isReport = (runId: string | undefined): boolean => runId?.startsWith("announce:") === true;

/** A report's run id ends with the run ids of the children that it is about, and then perhaps a counter. */
function reportedRuns(runId: string): string[] {
  const id = runId.replace(/(:wake|:yield-\d+|:retry-\d+)+$/, "");
  return id.slice(id.lastIndexOf(":") + 1).split(",");
}

function leastTrusted(origins: Origin[]): Origin {
  const standing = LEAST_TRUSTED_FIRST.find((least) => origins.some((origin) => origin.standing === least));
  const [session, ...others] = new Set(origins.map((origin) => origin.session));
  return { standing: standing ?? "unknown", session: others.length === 0 ? session : undefined };
}
