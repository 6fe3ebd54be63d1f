import { join } from "node:path";
import sharp from "sharp";
import { expect, test } from "vitest";
import { openclaw } from "../support/gateway.ts";
import { openTerminal } from "../support/terminal.ts";
import { answer, conversation, history, until, world } from "./world.ts";

const EXAMPLE = `
ensure_device()
open_app("Settings")
wait_stable()
print([o["text"] for o in screen()][:12])
`;

export function installed() {
  test("a denied script sends the phone nothing", async () => {
    const before = world.phone.log.services.length;
    expect(await conversation().run(EXAMPLE, "deny")).toContain("Denied by user");
    expect(world.phone.log.services.slice(before)).toEqual([]);
  });

  test("approved scripts bring the model the labels of Settings, then a screenshot", async () => {
    const chat = conversation();
    const turn = await chat.begin([EXAMPLE, "screenshot()"]);
    const prompt = await chat.nextPrompt();
    for (const line of EXAMPLE.trim().split("\n")) expect(prompt.request.description).toContain(line);
    expect(prompt.request.title).toContain(world.phone.address);
    expect(prompt.expiresAtMs - prompt.createdAtMs).toBeCloseTo(300_000, -4);
    await answer(prompt, "allow-once");
    await answer(await chat.nextPrompt(), "allow-once");

    const [labels, picture] = await turn.results();
    expect(labels.text).toMatch(/Exit code 0.*'Network & internet'/s);
    expect(picture.images).toHaveLength(1);
    const { width, height } = await sharp(picture.images[0]).metadata();
    expect(height).toBeGreaterThan(width);
    expect(height).toBeLessThanOrEqual(1200);
    expect(await history(chat)).toMatchObject([{ confined: true }, { confined: true }]);
    expect(turn.plan.system).toContain("phone-harness/SKILL.md");
  });

  test("the phone argument picks the phone, and the prompt names it", async () => {
    const chat = conversation();
    const { phone, secondPhone } = world;
    const before = phone.log.services.length;
    const text = await chat.run({ code: EXAMPLE, phone: secondPhone.address }, "allow-once");
    expect(text).toContain("Network & internet");
    expect(chat.prompts()[0].request.title).toContain(secondPhone.address);
    expect(phone.log.services.slice(before)).toEqual([]);
  });

  test.each([
    [{ code: " " }, /empty/],
    [{ code: "print(" }, /line 1/],
    [{ code: 'tap_txt("OK")' }, /tap_text/],
    [{ code: "home()", timeout_s: 1801 }, /1800/],
    [{ code: "home()", phone: "nope" }, /No phone .*nope/],
  ])("%j goes back to the agent before anyone is asked", async (call, message) => {
    expect(await conversation().run(call)).toMatch(message);
  });

  test("a script past its timeout is stopped, and keeps what it printed", async () => {
    const text = await conversation().run({ code: 'print("begun")\nwait(60)', timeout_s: 2 }, "allow-once");
    expect(text).toMatch(/timed out.*begun/s);
  });

  test("long output reaches the model with its start and its end", async () => {
    const text = await conversation().run('print("first", "x" * 200_000, "last")', "allow-once");
    expect(text).toMatch(/first x+\n\[.*left out.*\]\nx+ last/);
  });

  test("a script has its workspace in the state directory, and none of the Gateway's secrets", async () => {
    const code = `import os
print(os.environ["PH_CLIENT"], os.environ["PH_AGENT_WORKSPACE"])
print([name for name in os.environ if name.startswith(("OPENCLAW", "SERVICE"))])`;
    const workspace = join(world.gateway.stateDir, "phone-harness", "agent-workspace");
    expect(await conversation().run(code, "allow-once")).toContain(`openclaw ${workspace}\n[]`);
  });

  test.each([
    ["coding", true],
    ["full", true],
    ["messaging", false],
    ["minimal", false],
    ["added", true],
  ])("the %s agent is offered the tool: %s", async (agent, offered) => {
    const turn = await conversation(agent).begin([]);
    await turn.ended();
    expect(turn.plan.tools).not.toEqual([]);
    expect(turn.plan.tools.some(({ name }) => name === "phone_exec")).toBe(offered);
  });

  test("a sandboxed session does not get the tool, even when its policy allows it", async () => {
    const sessionKey = conversation("sandboxed").session;
    const invoke = (name, args) => world.gateway.owner.request("tools.invoke", { name, args, sessionKey });
    expect(await invoke("session_status", {})).not.toMatchObject({ error: { code: "not_found" } });
    expect(await invoke("phone_exec", { code: "home()" })).toMatchObject({ error: { code: "not_found" } });
  });

  test("`openclaw phone-harness` passes on arguments, output and the exit status", async () => {
    const [{ stdout }, doctor] = await Promise.all([
      world.gateway.cli("phone-harness", "status", "--json"),
      world.gateway
        .cli("phone-harness", "doctor", "--json", "--strict", "--only", "gateway-path,host-limits")
        .catch((error) => error),
    ]);
    const { cores, notices } = JSON.parse(stdout);
    expect(cores).toMatchObject([{ client: "openclaw", connected: true }]);
    expect(notices.join()).toContain("15 minutes");
    expect(doctor.exitCode).toBe(1);
    expect(JSON.parse(doctor.stdout).checks).toMatchObject([
      { id: "gateway-path", status: "pass" },
      { status: "warn" },
    ]);
  });

  test("`openclaw phone-harness panel` gets the terminal", async ({ onTestFinished }) => {
    const [node, entry] = openclaw.command;
    const panel = openTerminal(node, [entry, "phone-harness", "panel"], { env: world.gateway.env });
    onTestFinished(() => panel.close());
    await until(() => panel.shows("Gateway (pid"), 180_000);
    panel.press("q");
    expect(await panel.exited).toMatchObject({ exitCode: 0 });
  });
}
