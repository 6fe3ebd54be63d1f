import { isDeepStrictEqual } from "node:util";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import type { Prompt, Ticket } from "../src/contracts/request.ts";
import { parseToolArguments } from "../src/core/tool.ts";
import { HarnessError } from "../src/errors.ts";
import { identifyCaller } from "./callers.ts";
import type { Harness } from "./harness.ts";
import type { CallContext, Verdict } from "./host.ts";
import type { HostPrompt } from "./host-prompts.ts";
import { currentHarness } from "./lifecycle.ts";
import { shared } from "./shared.ts";

// A call is admitted in `before_tool_call` and run in `execute`. Its ticket waits here in between.

/** Outside a turn nothing says that a call was given up. By this age the core has cancelled its ticket. */
const STALE_MS = 60 * 60_000;
const EXPIRY_SLACK_MS = 1000;

/** The model picks call ids, and they repeat, so a call is known by its parameters too. */
type CallId = Pick<CallContext, "sessionKey" | "toolCallId">;

interface Call {
  harness: Harness;
  ticket: Ticket;
  params: unknown;
  prompt: HostPrompt;
  /** Whether the hook was told who sent the call. */
  senderKnown: boolean;
  cancel: AbortController;
  admittedAt: number;
}

const calls = shared("calls", () => new Set<Call>());

/** Throws when the core refuses the call. */
export async function admitCall(
  api: OpenClawPluginApi,
  context: CallContext,
  params: Record<string, unknown>,
): Promise<Verdict> {
  const { sessionKey, toolCallId, abortSignal, requester } = context;
  const script = parseToolArguments(params);
  const { caller, canPrompt } = await identifyCaller(api, context);
  const harness = await currentHarness(api);
  const cancel = new AbortController();
  const prompt: HostPrompt = { sessionKey, toolCallId };
  const ticket = await harness.core.admit({
    ...script,
    caller,
    chat: canPrompt ? harness.prompts.chat(prompt) : undefined,
    signal: abortSignal ? AbortSignal.any([cancel.signal, abortSignal]) : cancel.signal,
  });

  cancelCall(context, params);
  const admittedAt = Date.now();
  for (const old of calls) if (admittedAt - old.admittedAt > STALE_MS) drop(old);
  const call: Call = { harness, ticket, params, prompt, senderKnown: requester !== undefined, cancel, admittedAt };
  calls.add(call);
  // Returning the parameters undoes any rewrite by an earlier hook.
  return { params, requireApproval: ticket.prompt && askInChat(call, ticket.prompt) };
}

/** Hands over the ticket that was issued for this very call, once. */
export function claimCall(id: CallId, params: unknown, senderIsOwner: boolean | undefined): Call {
  const candidates = withId(id);
  const call = candidates.find((call) => isDeepStrictEqual(call.params, params));
  if (!call) refuse("The call was changed after it was cleared, or was never cleared", candidates);
  if (!call.senderKnown && senderIsOwner === false) refuse("Only the owner can drive the phone", [call]);
  if (call.prompt.description !== undefined) refuse("OpenClaw did not put the script before the owner", [call]);
  calls.delete(call);
  return call;
}

/** Gives up a call's ticket, unless `execute` has claimed it. */
export function cancelCall(id: CallId, params: unknown): void {
  for (const call of withId(id)) if (isDeepStrictEqual(call.params, params)) drop(call);
}

function askInChat(call: Call, { title, description, expiresAt }: Prompt): Verdict["requireApproval"] {
  const { harness, ticket, prompt } = call;
  prompt.description = description;
  void ticket.decided.then(async () => {
    // An expiry is left to OpenClaw, which would report a withdrawal as the owner's denial.
    if (Date.now() < expiresAt - EXPIRY_SLACK_MS) await harness.prompts.withdraw(prompt);
  });
  return {
    title,
    description,
    timeoutMs: expiresAt - Date.now(),
    allowedDecisions: ["allow-once", "allow-always", "deny"],
    onResolution(resolution) {
      prompt.description = undefined;
      ticket.answer(resolution === "timeout" ? "expired" : resolution, "chat");
      if (!resolution.startsWith("allow")) calls.delete(call);
    },
  };
}

function withId({ sessionKey, toolCallId }: CallId): Call[] {
  return [...calls].filter(({ prompt }) => prompt.sessionKey === sessionKey && prompt.toolCallId === toolCallId);
}

function refuse(why: string, refused: Call[]): never {
  for (const call of refused) drop(call);
  throw new HarnessError(`${why}, so the script did not run.`);
}

function drop(call: Call): void {
  calls.delete(call);
  call.cancel.abort();
}
