import type { AnyAgentTool, OpenClawPluginApi, OpenClawPluginToolContext } from "openclaw/plugin-sdk/plugin-entry";
import type { Progress } from "../src/contracts/request.ts";
import { PHONE_EXEC } from "../src/core/tool.ts";
import { messageOf } from "../src/errors.ts";
import { noteSender, noteTrigger } from "./callers.ts";
import { admitCall, cancelCall, claimCall } from "./calls.ts";

/** OpenClaw raises only the first prompt that a hook asks for, and after it lets no hook rewrite the call. */
const FIRST = 1_000_000;
/** The first script may have to wait for Python or the phone package to be fetched. */
const ADMIT_MS = 180_000;
/** For the smallest models OpenClaw keeps 16,000 characters of a result, screenshots' captions included. */
const RESULT_ROOM = 14_500;
const UPDATE_MS = 500;
const UPDATE_LENGTH = 2000;

export function registerTool(api: OpenClawPluginApi): void {
  const matcher = [PHONE_EXEC.name] as const;
  api.registerTool(
    (context) => {
      noteSender(context);
      // A script runs on the Gateway's machine, outside any sandbox.
      return context.sandboxed ? null : phoneExec(context);
    },
    { name: PHONE_EXEC.name },
  );
  api.on(
    "before_tool_call",
    ({ params }, context) =>
      admitCall(api, context, params).catch((error: unknown) => ({ block: true, blockReason: messageOf(error) })),
    { matcher, priority: FIRST, timeoutMs: ADMIT_MS },
  );
  // Another plugin can block a call that we let through.
  api.on("after_tool_call", ({ params }, context) => cancelCall(context, params), { matcher });
}

function phoneExec({ sessionKey, senderIsOwner }: OpenClawPluginToolContext): AnyAgentTool {
  return {
    ...PHONE_EXEC,
    label: "Phone",
    // Behind Tool Search, a screenshot would reach the model as base64 text.
    catalogMode: "direct-only",
    prepareBeforeToolCallParams(params, { hookContext }) {
      noteTrigger(hookContext);
      return params;
    },
    async execute(toolCallId, params, signal, onUpdate) {
      const { ticket, harness } = claimCall({ sessionKey, toolCallId }, params, senderIsOwner);
      const progress = progressTo((text) => onUpdate?.({ content: [{ type: "text", text }], details: {} }));
      const result = await ticket.run({ ...progress, signal }).finally(progress.stop);
      const { id, phone, outcome, exitCode, timedOut, stopConfirmed, confined } = result;
      const details = { id, phone, outcome, exitCode, timedOut, stopConfirmed, confined };
      return { content: await harness.toolContent(result, RESULT_ROOM), details };
    },
  };
}

/** Sends the end of the output at intervals, so that a script that prints without pause cannot flood the chat. */
function progressTo(update: (text: string) => void): Progress & { stop(): void } {
  let tail = "";
  let timer: NodeJS.Timeout | undefined;
  return {
    waiting: update,
    output(_stream, text) {
      tail = (tail + text).slice(-UPDATE_LENGTH);
      timer ??= setTimeout(() => {
        timer = undefined;
        update(tail);
      }, UPDATE_MS);
    },
    stop: () => clearTimeout(timer),
  };
}
