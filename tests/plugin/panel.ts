import { expect, test } from "vitest";
import { answerRequest, confirm, letGo, openRequest } from "../support/terminal.ts";
import {
  answer,
  conversation,
  FAMILY,
  familyOf,
  history,
  living,
  openPanel,
  PATIENT,
  plan,
  runJob,
  spawn,
  status,
  until,
  world,
} from "./world.ts";

const SUM = "print(40 + 2)";
const RAN = "stdout:\n42";

const resolution = ({ id }) =>
  until(() => world.gateway.owner.seen("plugin.approval.resolved").find((resolved) => resolved.id === id));

export function panel() {
  test("approves a script, and chat is told who answered", async () => {
    const [panel, chat] = [await openPanel(), conversation()];
    const turn = await chat.begin([SUM]);
    const prompt = await chat.nextPrompt();
    await answerRequest(panel, "allowOnce");
    expect((await turn.results())[0].text).toContain(RAN);
    expect(await resolution(prompt)).toMatchObject({ decision: "allow-once", resolvedBy: "Phone Harness panel" });
    expect(await history(chat)).toMatchObject([{ decision: { answer: "allow-once", by: "panel" } }]);
  });

  test("sees a request leave when chat denies it", async () => {
    const [panel, chat] = [await openPanel(), conversation()];
    const turn = await chat.begin(['print("refused in chat")']);
    await panel.waitFor("1 waiting");
    await answer(await chat.nextPrompt(), "deny");
    await panel.waitFor("Nothing is waiting");
    await panel.waitFor("denied in chat");
    expect((await turn.results())[0].text).toContain("Denied by user");
  });

  test("races chat: one answer wins, and both sides and the script agree on which", async () => {
    const panel = await openPanel();
    for (const chatDelayMs of [0, 20, 200]) {
      const chat = conversation();
      const turn = await chat.begin([SUM]);
      const prompt = await chat.nextPrompt();
      await openRequest(panel);
      panel.press("y");
      await new Promise((resolve) => setTimeout(resolve, chatDelayMs));
      const { applied: chatWon } = await answer(prompt, "deny");

      expect((await turn.results())[0].text).toContain(chatWon ? "Denied by user" : RAN);
      const decision = chatWon ? { answer: "deny", by: "chat" } : { answer: "allow-once", by: "panel" };
      expect(await history(chat)).toMatchObject([{ decision }]);
      panel.press("Esc");
      await panel.waitFor("Nothing is waiting");
    }
  });

  test("is enough for a prompt when no chat client can answer, but only while it is open", async ({
    onTestFinished,
  }) => {
    await world.gateway.connectOwner({ approves: false });
    onTestFinished(() => world.gateway.connectOwner());
    const panel = await openPanel();
    const turn = await conversation().begin([SUM]);
    await answerRequest(panel, "allowOnce");
    expect((await turn.results())[0].text).toContain(RAN);

    await panel.close();
    await status();
    expect(await conversation().run(SUM)).toContain("no approval route");
  });

  test("approves nothing by closing", async () => {
    const [panel, chat] = [await openPanel(), conversation()];
    const turn = await chat.begin([SUM]);
    const prompt = await chat.nextPrompt();
    await openRequest(panel);
    await panel.close();
    expect(await answer(prompt, "deny")).toMatchObject({ applied: true });
    expect((await turn.results())[0].text).toContain("Denied by user");
  });

  test("kills a script with its grandchildren", async () => {
    const [panel, chat] = [await openPanel(), conversation()];
    const turn = await chat.begin([FAMILY]);
    await answer(await chat.nextPrompt(), "allow-once");
    const pids = await familyOf(turn);
    await panel.waitFor(new RegExp(`${pids[2]}.*sleep 600`));
    await confirm(panel, "kill");
    expect((await turn.results())[0].text).toContain("The owner killed the script");
    expect(await living(pids)).toBe(0);
  });

  test("flips both toggles without dropping a run or a grant, and the audit sees auto-run", async () => {
    const audit = async () => (await world.gateway.cli("security", "audit", "--json")).stdout;
    const [panel, busy] = [await openPanel(), conversation()];
    const turn = await busy.begin([{ code: FAMILY, phone: world.secondPhone.address }]);
    await answer(await busy.nextPrompt(), "allow-always");
    const pids = await familyOf(turn);

    await confirm(panel, "telemetry");
    await panel.waitFor(/Telemetry +ON/);
    await confirm(panel, "autoRun");
    await until(() => panel.shows(/Auto-run +ON/));
    expect(await audit()).toContain("plugins.entries.phone-harness.config.classifierAutoRun=true");

    const chat = conversation();
    expect(await chat.run(SUM)).toContain(RAN);
    expect((await runJob([SUM], "isolated"))[0].text).toContain(RAN);
    await chat.run("import os", "deny");
    expect(chat.prompts()[0].request.description).toMatch(/^Asks because .*\bos\b/);

    for (const [key, row] of [
      ["t", /Telemetry +off/],
      ["c", /Auto-run +off/],
    ]) {
      await letGo();
      panel.press(key);
      await until(() => panel.shows(row));
    }
    expect(await chat.run(SUM, "deny")).toContain("Denied");
    await until(() => world.gateway.config().plugins.entries["phone-harness"].config.classifierAutoRun === false);

    expect(await living(pids)).toBe(3);
    expect((await status()).grants.map(({ who }) => who)).toContainEqual(expect.stringContaining(busy.session));
    await world.gateway.owner.request("chat.abort", { sessionKey: busy.session });
    await expect.poll(() => living(pids), PATIENT).toBe(0);
  });

  const inChat = (code) => async () => (await conversation().begin([code])).results();
  test.each([
    ["a long script", inChat(`# ${"long ".repeat(120)}\n${SUM}`)],
    ["a script that would be masked", inChat(`${SUM}\ntoken = str(1)`)],
    ["a scheduled job", () => runJob([SUM], "isolated")],
    ["a heartbeat", () => runJob([SUM], "main")],
    [
      "`openclaw agent`",
      async () => {
        const turn = plan([SUM]);
        await world.gateway.cli("agent", "--agent", "main", "--message", turn.mark);
        return turn.results;
      },
    ],
    [
      "a subagent",
      async () => {
        const child = plan([SUM]);
        await conversation().begin([spawn(child)]);
        return child.done;
      },
    ],
  ])("is asked about %s, which chat cannot carry", async (_name, start) => {
    const panel = await openPanel();
    const raised = () => world.gateway.owner.seen("plugin.approval.requested").length;
    const before = raised();
    const results = start();
    await until(() => panel.shows("1 waiting"));
    await answerRequest(panel, "allowOnce");
    expect((await results)[0].text).toContain(RAN);
    expect(raised()).toBe(before);
  });
}
