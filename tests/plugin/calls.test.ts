import { expect, test, vi } from "vitest";
import { admitCall, claimCall } from "../../plugin/calls.ts";
import { currentHarness } from "../../plugin/lifecycle.ts";
import { startCore } from "../support/core.ts";
import { freshHomeEachTest } from "../support/home.ts";

vi.mock("../../plugin/lifecycle.ts");
freshHomeEachTest();

// On OpenClaw's command-line backends, which cannot run here, only the tool learns who sent a call.
test.each([true, false])(
  "a call whose hook was told of no sender is held to the tool's word: owner %s",
  async (isOwner) => {
    const { core } = await startCore({ autoRun: { source: "the host", get: () => true } });
    currentHarness.mockResolvedValue({ core });
    const api = { runtime: { agent: { session: { getSessionEntry: () => undefined } } } };
    const context = { sessionKey: "main", toolCallId: "call0", runId: "run" };
    const params = { code: "print(1)", phone: "virtual" };
    await admitCall(api, context, params);
    const run = async () => claimCall(context, params, isOwner).ticket.run();
    if (isOwner) expect(await run()).toMatchObject({ stdout: "1\n" });
    else await expect(run()).rejects.toThrow("Only the owner");
  },
);
