import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { answerRequest } from "../support/terminal.ts";
import { answer, conversation, nonOwner, openPanel, plan, runJob, spawn, until, world } from "./world.ts";

const SUM = "print(40 + 2)";
const RAN = "stdout:\n42";
const OWNER_ONLY = "Only the owner can drive the phone";
const NOBODY = "no way to show a prompt";

async function granted() {
  const chat = conversation();
  await chat.run("pass", "allow-always");
  return chat;
}

/** Spawns a subagent that runs a script, as does the turn that receives its report. Resolves to both results. */
async function delegate(chat, { client, label } = {}) {
  const report = plan([SUM]);
  const child = plan([SUM], report.mark);
  await chat.begin([spawn(child, label)], client);
  return (await Promise.all([child.done, report.done])).map(([{ text }]) => text);
}

export function callers() {
  test("a non-owner is refused before any prompt, even in a session that the owner has granted", async () => {
    const stranger = await nonOwner();
    expect(await conversation().run(SUM, undefined, stranger)).toContain(OWNER_ONLY);
    expect(await (await granted()).run(SUM, undefined, stranger)).toContain(OWNER_ONLY);
  });

  test("so is a non-owner who gives no name", async () => {
    const [chat, turn] = [await granted(), plan([SUM])];
    const request = { sessionKey: chat.session, message: turn.mark, idempotencyKey: randomUUID() };
    await (await nonOwner()).request("agent", request);
    expect((await turn.done)[0].text).toContain(OWNER_ONLY);
  });

  test("outside a turn, the owner is asked and a non-owner is refused", async () => {
    const chat = conversation();
    const call = { name: "phone_exec", args: { code: SUM }, sessionKey: chat.session, confirm: true };
    const owners = world.gateway.owner.request("tools.invoke", call);
    await answer(await chat.nextPrompt(), "allow-once");
    expect((await owners).output.content[0].text).toContain(RAN);

    expect((await (await nonOwner()).request("tools.invoke", call)).error.message).toContain(OWNER_ONLY);
    expect(chat.prompts()).toHaveLength(1);
  });

  test("with no client that can answer, the script does not run", async ({ onTestFinished }) => {
    const { gateway } = world;
    await gateway.connectOwner({ approves: false });
    onTestFinished(() => gateway.connectOwner());
    expect(await conversation().run(SUM)).toContain("no approval route");
  });

  test("`openclaw agent` has nobody to ask", async () => {
    const turn = plan([SUM]);
    await world.gateway.cli("agent", "--agent", "main", "--message", turn.mark);
    expect(turn.results[0].text).toContain(NOBODY);
  });

  test("a scheduled job has nobody to ask, and its session's grant does not cover it", async () => {
    const [{ text }] = await runJob([SUM], `session:${(await granted()).session}`);
    expect(text).toContain(NOBODY);
  });

  test("a subagent, and the turn that gets its report, have the spawning turn's grant", async () => {
    expect(await delegate(await granted())).toEqual([expect.stringContaining(RAN), expect.stringContaining(RAN)]);
  });

  test("so does a subagent that calls before its parent has heard of it", async () => {
    const [child] = await delegate(await granted(), { label: "slow" });
    expect(child).toContain(RAN);
  });

  test("without a grant, neither has anybody to ask", async () => {
    expect(await delegate(conversation())).toEqual([expect.stringContaining(NOBODY), expect.stringContaining(NOBODY)]);
  });

  test("a non-owner's subagent and its report are refused, even in a granted session", async () => {
    const texts = await delegate(await granted(), { client: await nonOwner() });
    expect(texts).toEqual([expect.stringContaining(OWNER_ONLY), expect.stringContaining(OWNER_ONLY)]);
  });

  test("a subagent of unknown origin has no grant, and is asked in the panel", async () => {
    const chat = await granted();
    const panel = await openPanel();
    const child = plan([SUM]);
    // A spawn outside a turn leaves no trace of who made it.
    const call = { name: "sessions_spawn", args: { task: child.mark }, sessionKey: chat.session };
    expect(await world.gateway.owner.request("tools.invoke", call)).toMatchObject({ ok: true });
    await until(() => panel.shows("1 waiting"));
    await answerRequest(panel, "allowOnce");
    expect((await child.done)[0].text).toContain(RAN);
  });
}
