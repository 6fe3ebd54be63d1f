import { expect, onTestFinished } from "vitest";
import { Monitor } from "../../src/control/monitor.ts";
import { Core } from "../../src/core/core.ts";
import { CHAT_LIMIT } from "../../src/gate/prompt.ts";

export const owner = (session = "main") => ({ standing: "owner", label: `chat ${session}`, session });
export const person = { standing: "person", label: "a terminal" };

/** A core that closes with the test. Requests default to an owner's chat and the virtual phone. */
export async function startCore(options = {}) {
  const core = await Core.start({ client: "mcp", ...options });
  onTestFinished(() => core.close());
  const admit = (code, request = {}) =>
    core.admit({ code, phone: "virtual", caller: owner(), chat: { limit: CHAT_LIMIT }, ...request });
  const answered = async (answer, code, request) => {
    const ticket = await admit(code, request);
    expect(ticket.prompt).toBeDefined();
    ticket.answer(answer, "chat");
    return ticket.run();
  };
  const asks = async (code, request) => {
    const ticket = await admit(code, request);
    ticket.answer("cancelled", "chat");
    await ticket.decided;
    return ticket.prompt !== undefined;
  };
  return { core, admit, answered, asks };
}

/** What a panel does, without the drawing. Resolves once it is attached to `cores` cores. */
export async function attachPanel({ cores = 1, answers = true } = {}) {
  const monitor = new Monitor().attach({ answers });
  onTestFinished(() => monitor.close());
  await expect.poll(() => monitor.state().cores.length).toBe(cores);
  return monitor;
}
