import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { obey } from "../../src/control/commands.ts";
import { readHistory } from "../../src/control/history.ts";
import { cli } from "../support/cli.ts";
import { attachPanel, owner, startCore } from "../support/core.ts";
import { freshHomeEachTest, scratch } from "../support/home.ts";

freshHomeEachTest();

function marking() {
  const mark = join(scratch(), "ran");
  return { code: `open(${JSON.stringify(mark)}, "w").close()`, ran: () => existsSync(mark) };
}

const answer = (panel, id, choice) => obey(panel, { type: "answer", id, choice }, "panel");
const arrived = (panel, id) => expect.poll(() => panel.state().approvals.map((approval) => approval.id)).toContain(id);

describe("in chat", () => {
  test("a script runs once allowed, and the next one asks again", async () => {
    const { answered, asks } = await startCore();
    const script = marking();
    expect(await answered("allow-once", script.code)).toMatchObject({ outcome: "ok", exitCode: 0 });
    expect(script.ran()).toBe(true);
    expect(await asks(script.code)).toBe(true);
  });

  test.each([
    ["deny", "denied"],
    ["expired", "expired"],
    ["cancelled", "cancelled"],
  ])("after %s it does not run, and history says %s", async (choice, outcome) => {
    const { answered } = await startCore();
    const script = marking();
    const result = await answered(choice, script.code);
    expect(result).toMatchObject({ outcome, exitCode: null });
    expect(script.ran()).toBe(false);
    expect(readHistory().entries).toMatchObject([{ id: result.id, outcome }]);
  });

  test("a prompt expires after five minutes, and a late answer changes nothing", async () => {
    const { admit, asks } = await startCore();
    await asks("print(0)");
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    const ticket = await admit("print(1)");
    const decided = vi.fn();
    void ticket.decided.then(decided);
    await vi.advanceTimersByTimeAsync(299_000);
    expect(decided).not.toHaveBeenCalled();
    await vi.advanceTimersByTimeAsync(1000);
    ticket.answer("allow-always", "chat");
    expect(await ticket.run()).toMatchObject({ outcome: "expired", stdout: "" });
    expect(await asks("print(1)")).toBe(true);
  });

  test("the prompt names the phone and shows the script", async () => {
    const { prompt } = await (await startCore()).admit('tap_text("Send")');
    expect(prompt.title).toMatch(/virtual.*Phone only/);
    expect(prompt.description).toBe('`tap_text("Send")`');
  });

  test("500 characters fit, and 501 are refused with advice to split", async () => {
    const { admit } = await startCore();
    const ofLength = (length) => `print("${"a".repeat(length - 9)}")`;
    expect((await admit(ofLength(500))).prompt.description).toContain(ofLength(500));
    await expect(admit(ofLength(501))).rejects.toThrow(/501 characters.*Split/);
  });

  test("an approval is used once", async () => {
    const ticket = await (await startCore()).admit("print(1)");
    ticket.answer("allow-once", "chat");
    await ticket.run();
    await expect(ticket.run()).rejects.toThrow("has been used");
  });

  test("cancelling an allowed call that has not begun keeps it from running", async () => {
    const script = marking();
    const cancel = new AbortController();
    const ticket = await (await startCore()).admit(script.code, { signal: cancel.signal });
    ticket.answer("allow-once", "chat");
    await ticket.decided;
    cancel.abort();
    expect(await ticket.run()).toMatchObject({ outcome: "cancelled", exitCode: null });
    expect(script.ran()).toBe(false);
  });
});

describe("before anyone is asked", () => {
  test.each([
    ["a non-owner", "print(1)", { caller: { standing: "stranger", label: "guest" } }, /Only the owner/],
    ["an empty script", " \n", {}, /empty/],
    ["a syntax error", "print(1", {}, /line 1/],
    ["a misspelt helper", 'tap_txt("OK")', {}, /tap_text/],
    ["a timeout of 0", "print(1)", { timeoutSeconds: 0 }, /at most 1800/],
    ["a timeout of 1801", "print(1)", { timeoutSeconds: 1801 }, /at most 1800/],
    ["a missing phone", "print(1)", { phone: undefined }, /adb.*doctor/s],
  ])("%s is refused", async (_, code, request, message) => {
    const { admit } = await startCore();
    const panel = await attachPanel();
    await expect(admit(code, request)).rejects.toThrow(message);
    expect(panel.state().approvals).toEqual([]);
  });
});

describe("what chat cannot carry", () => {
  const uncarried = [
    ["nobody to ask", { chat: undefined }, /no way to show a prompt/],
    ["too long", { chat: { limit: 5 } }, /Split/],
    ["masked", { chat: { limit: 500, wouldAlter: () => true } }, /mask/],
    ["a subagent of unknown origin", { caller: { ...owner(), standing: "unknown" } }, /panel/],
  ];

  test.each(uncarried)("%s: refused with no panel, or a read-only one", async (_, request, message) => {
    const { admit } = await startCore();
    await attachPanel({ answers: false });
    await cli(["status"]);
    await expect(admit("print(1)", request)).rejects.toThrow(message);
  });

  test.each(uncarried)("%s: asked in an attached panel, and only there", async (_, request) => {
    const { admit } = await startCore();
    const panel = await attachPanel();
    const ticket = await admit("print(1)", request);
    expect(ticket.prompt).toBeUndefined();
    ticket.answer("allow-once", "chat");
    const result = ticket.run();
    await arrived(panel, ticket.id);
    await answer(panel, ticket.id, "allow-once");
    expect(await result).toMatchObject({ stdout: "1\n" });
    expect(readHistory().entries[0].decision).toEqual({ answer: "allow-once", by: "panel" });
  });

  test("closing the panel decides nothing, and a command can still answer", async () => {
    const { admit } = await startCore();
    const panel = await attachPanel();
    const ticket = await admit("print(1)", { chat: undefined });
    await panel.close();
    const result = ticket.run();
    expect((await cli(["deny", ticket.id])).exitCode).toBe(0);
    expect(await result).toMatchObject({ outcome: "denied" });
  });
});

describe("chat and panel together", () => {
  test("the first answer wins, and the loser is told who answered", async () => {
    const { admit } = await startCore();
    const panel = await attachPanel();
    const ticket = await admit("print(1)");
    await arrived(panel, ticket.id);
    ticket.answer("deny", "chat");
    await expect.poll(() => panel.state().history).toHaveLength(1);
    await expect(answer(panel, ticket.id, "allow-always")).rejects.toThrow("deny (chat)");
    expect(panel.state().grants).toEqual([]);
  });

  test.each([
    [true, "allow-once", { answer: "allow-phone-only", by: "panel" }, 1],
    [false, "deny", { answer: "deny", by: "chat" }, 0],
  ])("a host that arbitrates has the last word (panel won: %s)", async (won, echoed, decision, grants) => {
    const { admit } = await startCore();
    const panel = await attachPanel();
    const relay = vi.fn(async () => {
      await Promise.resolve();
      ticket.answer(echoed, "chat");
      return won;
    });
    const ticket = await admit("print(1)", { chat: { limit: 500, relay } });
    await arrived(panel, ticket.id);
    const [sent] = await Promise.allSettled([answer(panel, ticket.id, "allow-phone-only")]);
    expect(sent.status).toBe(won ? "fulfilled" : "rejected");
    expect(relay).toHaveBeenCalledWith("allow-once");
    expect(await ticket.decided).toEqual(decision);
    expect(panel.state().grants).toHaveLength(grants);
  });

  test.each([
    ["allow-once", "deny", { answer: "deny", by: "chat" }, "denied"],
    ["deny", "deny", { answer: "deny", by: "panel" }, "denied"],
    ["allow-always", "allow-always", { answer: "cancelled", by: "caller" }, "cancelled"],
  ])(
    "the turn ends while the panel's %s is relayed and the host has said %s",
    async (choice, said, decision, outcome) => {
      const { admit } = await startCore();
      const panel = await attachPanel();
      const turn = new AbortController();
      const relay = async () => {
        await Promise.resolve();
        ticket.answer(said, "chat");
        turn.abort();
        return choice === said;
      };
      const ticket = await admit("print(1)", { chat: { limit: 500, relay }, signal: turn.signal });
      await arrived(panel, ticket.id);
      await Promise.allSettled([answer(panel, ticket.id, choice)]);
      expect(await ticket.decided).toEqual(decision);
      expect(await ticket.run()).toMatchObject({ outcome, stdout: "" });
      expect(panel.state().grants).toEqual([]);
    },
  );

  test("when the host cannot be reached, the panel can deny but not allow", async () => {
    const { admit } = await startCore();
    const panel = await attachPanel();
    const ticket = await admit("print(1)", { chat: { limit: 500, relay: () => Promise.reject(new Error("down")) } });
    await arrived(panel, ticket.id);
    await expect(answer(panel, ticket.id, "allow-once")).rejects.toThrow("down");
    await answer(panel, ticket.id, "deny");
    expect(await ticket.run()).toMatchObject({ outcome: "denied" });
  });
});
