import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { coresFolder } from "../../src/control/protocol.ts";
import { answerRequest } from "../support/terminal.ts";
import {
  answer,
  conversation,
  FAMILY,
  familyOf,
  history,
  living,
  nonOwner,
  openPanel,
  PATIENT,
  plan,
  runJob,
  status,
  until,
  world,
} from "./world.ts";

const SUM = "print(40 + 2)";
const RAN = "stdout:\n42";

// These tests disturb the Gateway, so they come last.
export function lifetime() {
  test("a plugin reload ends grants, and leaves one core that the panel can answer through", async () => {
    const [panel, chat] = [await openPanel(), conversation()];
    await chat.run("pass", "allow-always");
    const [before] = (await status()).cores;
    await world.gateway.owner.request("plugins.reload", { plugins: [{ pluginId: "phone-harness" }] });

    const { cores, grants } = await status();
    expect(grants).toEqual([]);
    expect(cores).toMatchObject([{ pid: before.pid, id: expect.not.stringMatching(before.id) }]);
    const turn = await chat.begin([SUM]);
    await chat.nextPrompt();
    await answerRequest(panel, "allowOnce");
    expect((await turn.results())[0].text).toContain(RAN);
  });

  test("OpenClaw refuses a reload under an open prompt, and the answer still counts", async () => {
    const chat = conversation();
    const turn = await chat.begin([SUM]);
    const prompt = await chat.nextPrompt();
    const reload = world.gateway.owner.request("plugins.reload", { plugins: [{ pluginId: "phone-harness" }] });
    await expect(reload).rejects.toThrow(/active retained work/);
    await answer(prompt, "allow-once");
    expect((await turn.results())[0].text).toContain(RAN);
  });

  test("a prompt that nobody answers expires after five minutes", async () => {
    const [panel, chat] = [await openPanel(), conversation()];
    await world.gateway.owner.request("meddler.ageNextRequest");
    const turn = await chat.begin([SUM]);
    await chat.nextPrompt();
    expect((await turn.results())[0].text).toContain("timed out");
    await panel.waitFor("expired unanswered");
    expect(await history(chat)).toMatchObject([{ outcome: "expired" }]);
  });

  test("scripts die with the Gateway; the panel outlives it, and grants do not", async () => {
    const [panel, chat, busy] = [await openPanel(), conversation(), conversation()];
    await chat.run("pass", "allow-always");
    const turn = await busy.begin([FAMILY]);
    await answer(await busy.nextPrompt(), "allow-once");
    const pids = await familyOf(turn);

    await world.gateway.stop("SIGKILL");
    await expect.poll(() => living(pids), PATIENT).toBe(0);
    await panel.waitFor("LOST Gateway");

    await world.gateway.start({ PHONE_HARNESS_CLASSIFIER_AUTO_RUN: "1" });
    await until(() => !panel.shows("LOST Gateway") && panel.shows("Gateway (pid"));
    const again = await chat.begin([`import os\n${SUM}`]);
    await answerRequest(panel, "allowOnce");
    expect((await again.results())[0].text).toContain(RAN);
    expect(await history(busy)).toMatchObject([{ outcome: "interrupted" }]);
  });

  test("the auto-run variable wins over the setting, is owned up to, and does not serve a non-owner or a heartbeat", async () => {
    expect(await conversation().run(SUM)).toContain(RAN);
    expect(await conversation().run(SUM, undefined, await nonOwner())).toContain("Only the owner");
    expect((await runJob([SUM], "main"))[0].text).toContain("needs approval");
    const { settings, notices } = await status();
    expect(settings.classifierAutoRun).toMatchObject({ value: true, source: "PHONE_HARNESS_CLASSIFIER_AUTO_RUN" });
    expect(notices.join()).toContain("`openclaw security audit` does not report");
  });

  test("a shutdown closes the core", async () => {
    await world.gateway.stop();
    expect(readdirSync(coresFolder())).toEqual([]);
  });

  test("with no Gateway, `openclaw agent --local` runs a script and exits", async () => {
    const turn = plan([SUM]);
    world.gateway.env.PHONE_HARNESS_CLASSIFIER_AUTO_RUN = "1";
    await world.gateway.cli("agent", "--local", "--agent", "main", "--message", turn.mark);
    expect(turn.results[0].text).toContain(RAN);
    expect(readdirSync(coresFolder())).toEqual([]);
  });
}
