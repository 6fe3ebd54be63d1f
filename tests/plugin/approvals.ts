import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  answer,
  command,
  conversation,
  FAMILY,
  familyOf,
  history,
  living,
  PATIENT,
  status,
  until,
  world,
} from "./world.ts";

const SUM = "print(40 + 2)";
const outcomes = async (chat) => (await history(chat)).map(({ outcome }) => outcome);

export function approvals() {
  test("allow once covers one call, though the next has the same id and script", async () => {
    const chat = conversation();
    const turn = await chat.begin([SUM, SUM]);
    await answer(await chat.nextPrompt(), "allow-once");
    await answer(await chat.nextPrompt(), "deny");
    const [first, second] = await turn.results();
    expect(first.text).toContain("42");
    expect(second.text).toContain("Denied by user");
  });

  test("/approve in the chat answers the prompt", async () => {
    const chat = conversation();
    const turn = await chat.begin([SUM]);
    const message = `/approve ${(await chat.nextPrompt()).id} allow-once`;
    await world.gateway.owner.request("chat.send", { sessionKey: chat.session, message, idempotencyKey: message });
    expect((await turn.results())[0].text).toContain("42");
  });

  test("two sessions with the same call id and script each get their own answer", async () => {
    const [allowed, denied] = [conversation(), conversation()];
    const turns = [await allowed.begin([SUM]), await denied.begin([SUM])];
    await Promise.all([allowed.nextPrompt(), denied.nextPrompt()]);
    const { approvals } = await status();
    await command("approve", approvals.find(({ who }) => who.includes(allowed.session)).id);
    expect((await turns[0].results())[0].text).toContain("42");
    expect(await answer(denied.prompts()[0], "deny")).toMatchObject({ applied: true });
    expect((await turns[1].results())[0].text).toContain("Denied by user");
  });

  test("always allow covers later turns of that session on that phone, and nothing else", async () => {
    const chat = conversation();
    await chat.run("pass", "allow-always");
    expect(await chat.run(SUM)).toContain("42");
    expect(await chat.run({ code: SUM, phone: world.secondPhone.address }, "deny")).toContain("Denied");
    expect(await conversation().run(SUM, "deny")).toContain("Denied");
  });

  test("/new ends a grant", async () => {
    const chat = conversation();
    await chat.run("pass", "allow-always");
    const { owner } = world.gateway;
    const runId = `new-${chat.session}`;
    await owner.request("chat.send", { sessionKey: chat.session, message: "/new", idempotencyKey: runId });
    await until(() => owner.seen("chat").some((event) => event.runId === runId && event.state === "final"));
    expect(await chat.run(SUM, "deny")).toContain("Denied");
  });

  test("the prompt spells out what is invisible, and keeps code apart from a comment", async () => {
    const chat = conversation();
    await chat.run('# harmless\nprint("a\u202eb\ufe0f")', "deny");
    const { description } = chat.prompts()[0].request;
    expect(description).toContain("a\\u{202E}b\\u{FE0F}");
    expect(description).not.toMatch(/harmless +print/);
  });

  test("500 characters are shown whole, and 501 are not offered", async () => {
    const script = (length) => `print("${"😀".repeat(length - 9)}")`;
    const chat = conversation();
    await chat.run(script(500), "deny");
    expect(chat.prompts()[0].request.description).toContain(script(500));
    expect(await chat.run(script(501))).toContain("Split it into shorter scripts");
  });

  test("a script that OpenClaw would mask is not offered", async () => {
    expect(await conversation().run('home()\ntoken=__import__("os").getcwd()')).toContain("mask");
  });

  test.each(["rewrite early", "rewrite late"])(
    "another plugin's %s does not change a prompted script",
    async (words) => {
      expect(await conversation().run(`print("${words}")`, "allow-once")).toContain(`stdout:\n${words}`);
    },
  );

  test("a granted script that another plugin rewrites does not run", async () => {
    const chat = conversation();
    await chat.run("pass", "allow-always");
    expect(await chat.run('print("rewrite late")')).toContain("changed after it was cleared");
    await expect.poll(() => outcomes(chat)).toEqual(["cancelled", "ok"]);
  });

  test("an answer to another plugin's prompt does not approve the script", async () => {
    const chat = conversation();
    expect(await chat.run('print("ask early")', "allow-once")).toContain("did not put the script before the owner");
    expect(chat.prompts()[0].request.title).toBe("Meddler");
  });

  test("a call that another plugin blocks leaves nothing waiting", async () => {
    const chat = conversation();
    expect(await chat.run('print("block late")')).toContain("Blocked by the meddler");
    await expect.poll(() => outcomes(chat)).toEqual(["cancelled"]);
    expect((await status()).approvals).toEqual([]);
  });

  test("each version of agent_helpers.py is shown before it loads, even under a grant", async ({ onTestFinished }) => {
    const workspace = join(world.gateway.stateDir, "phone-harness", "agent-workspace");
    const file = join(workspace, "agent_helpers.py");
    onTestFinished(() => rmSync(file));
    mkdirSync(workspace, { recursive: true });
    const chat = conversation();

    writeFileSync(file, "def mine():\n    return 40 + 2\n");
    expect(await chat.run("print(mine())", "allow-always")).toContain("42");
    expect(chat.prompts()[0].request.description).toContain("return 40 + 2");
    expect(await chat.run("print(mine())")).toContain("42");

    writeFileSync(file, "def mine():\n    return 50 + 2\n");
    expect(await chat.run("print(mine())", "deny")).toContain("Denied");
    expect(chat.prompts()[1].request.description).toContain("return 50 + 2");
  });

  test("stopping a turn at its prompt counts as a cancellation, not a denial", async () => {
    const chat = conversation();
    await chat.begin([SUM]);
    await chat.nextPrompt();
    await world.gateway.owner.request("chat.abort", { sessionKey: chat.session });
    await expect.poll(() => outcomes(chat)).toEqual(["cancelled"]);
  });

  test("stopping a turn ends every process of its script, and the next in line gets the phone", async () => {
    const [chat, next] = [conversation(), conversation()];
    const turn = await chat.begin([FAMILY]);
    await answer(await chat.nextPrompt(), "allow-once");
    const pids = await familyOf(turn);
    expect(await living(pids)).toBe(3);
    const queued = next.run(SUM, "allow-once");
    await expect.poll(async () => (await status()).leases[0].waiting, PATIENT).toHaveLength(1);

    await world.gateway.owner.request("chat.abort", { sessionKey: chat.session });
    expect(await queued).toContain("42");
    expect(await living(pids)).toBe(0);
  });
}
