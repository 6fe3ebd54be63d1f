import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { packageCommand } from "../../src/phone/bridge/uvx.ts";
import { startVirtualPhone } from "../../src/virtual/serve.ts";
import { startAdbServer } from "../support/adb.ts";
import { CLI, cli, cliJson } from "../support/cli.ts";
import { adb, describeWith, uvx } from "../support/components.ts";
import { scratch, setEnv } from "../support/home.ts";
import { never } from "../support/http.ts";
import { ACCESS_TOKEN, startCloud, UNLOCK_CODE } from "./cloud-service.ts";
import { bridgePids, inSeconds, scratchFolders } from "./support.ts";

const run = (input, ...flags) => cliJson(["run", ...flags], { input });

describeWith(uvx, "cloud phones from the command line", () => {
  test("sign in, start an iPhone, run a script on it, and stop it", async () => {
    const cloud = await startCloud();
    expect(await cli(["cloud"])).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("Not signed in") });
    expect((await cli(["cloud", "login", "--no-browser"])).stdout).toMatch(/WXYZ-1234[\s\S]*Signed in as owner@/);
    expect((await cli(["cloud", "start", "ios", "--for", "5m"])).exitCode).toBe(0);

    const result = await run(`
print(connection_detail())
tap_text("Réglages")
screenshot()
try:
    back()
except Unsupported as error:
    print(error)
`);
    expect(result).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("cannot 'nav.back'") });
    expect(result.images).toHaveLength(1);
    expect(cloud.sent("input.tap")).toEqual([{ x: 100, y: 200 }]);
    expect([await bridgePids(), scratchFolders()]).toEqual([[], []]);

    const phones = await cliJson(["phones"]);
    expect(phones).toMatchObject([{ id: "cloud:s1", expiresAt: expect.any(Number) }]);
    const shown = JSON.stringify([result, phones, await cliJson(["history"]), await cliJson(["status"])]);
    for (const secret of [cloud.grant, ACCESS_TOKEN, "/control/"]) expect(shown).not.toContain(secret);

    expect((await cli(["cloud", "stop"])).stdout).toContain("billing stopped");
    expect(await cliJson(["phones"])).toEqual([]);
  });

  test("a confined script drives a cloud iPhone, and cannot read its credentials", async () => {
    const cloud = await startCloud();
    cloud.attach();
    const result = await run(`tap(1, 2)\nopen(${JSON.stringify(cloud.home.path("state/cloud.json"))})`, "--confined");
    expect(result).toMatchObject({ confined: true, stderr: expect.stringContaining("PermissionError") });
    expect(cloud.sent("input.tap")).toHaveLength(1);
    expect((await cli(["phones"])).stdout).toMatch(/ready, 1\d min left/);
  });

  test("the agent_helpers.py that the package leaves in a workspace is not loaded", async () => {
    const workspace = scratch();
    setEnv({ PH_AGENT_WORKSPACE: workspace });
    const copy = `import phone_harness as p, shutil; shutil.copy(p.__path__[0] + "/agent_workspace/agent_helpers.py", ".")`;
    await execa(...(await packageCommand(["python", "-c", copy], {})), { cwd: workspace });
    expect(await cliJson(["check"], { input: 'tap_icon("Notes")' })).toMatchObject({ phoneOnly: true });
  });

  test("the package's exit status and help pass through, and the workspace cannot redirect it", async () => {
    const cloud = await startCloud();
    cloud.home.write("workspace/.env", `PHONE_HARNESS_API_KEY=${ACCESS_TOKEN}`);
    setEnv({ PH_AGENT_WORKSPACE: cloud.home.path("workspace") });
    expect(await cli(["cloud", "whoami"])).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/Not signed/) });
    expect((await cli(["cloud", "nonsense"])).exitCode).toBe(2);
    expect((await cli(["cloud", "--help"])).stdout).toContain("cloud start [PHONE]");
  });

  test("the package reports only while telemetry is on", async () => {
    const cloud = await startCloud();
    setEnv({ DO_NOT_TRACK: undefined });
    await cli(["cloud", "whoami"]);
    await cli(["config", "set", "telemetry", "true"]);
    await cli(["cloud", "whoami"], { env: { DO_NOT_TRACK: "1" } });
    await cli(["cloud", "--help"]);
    await expect.poll(() => cloud.events().some(({ properties }) => properties.exit_code === 0)).toBe(true);
    expect(cloud.events()).toMatchObject([{ event: "cli_event", properties: { command: "cloud", output: null } }]);
  });

  test("a script that times out in an op leaves no child", async () => {
    const cloud = await startCloud();
    cloud.ops["input.tap"] = () => never;
    cloud.attach();
    expect(await run("tap(1, 2)", "--timeout", "2")).toMatchObject({ timedOut: true, stopConfirmed: true });
    expect([await bridgePids(), scratchFolders()]).toEqual([[], []]);
  });

  test("the child dies with a command that is killed in an op", async () => {
    const cloud = await startCloud();
    cloud.ops["input.tap"] = () => never;
    cloud.attach();
    const command = execa(process.execPath, [CLI], { input: "tap(1, 2)", stdout: "ignore", reject: false });
    await expect.poll(() => cloud.sent("input.tap")).toHaveLength(1);
    command.kill("SIGKILL");
    await expect.poll(bridgePids).toEqual([]);
    expect(scratchFolders()).toEqual([]);
  });

  describeWith(adb, "beside a personal phone", () => {
    test("a cloud Android is chosen, can be overruled, and never turns into the personal one", async () => {
      const server = await startAdbServer();
      const [personal, rented] = [await startVirtualPhone(), await startVirtualPhone({ unlockCode: UNLOCK_CODE })];
      onTestFinished(() => Promise.all([server.stop(), personal.close(), rented.close()]));
      await server.connect(personal.address);
      setEnv(server.env);
      const cloud = await startCloud({ adbPort: rented.port });
      cloud.signIn();
      const taps = () => [personal.log.inputs.length, rented.log.inputs.length];

      expect((await cli(["cloud", "start"])).stdout).toContain("connected, unlocked");
      expect((await cliJson(["phones"])).map(({ id }) => id)).toEqual(["cloud:s1", personal.address]);
      await run("tap(1, 2)");
      expect(taps()).toEqual([0, 1]);
      await cli([], { input: "tap(1, 2)", env: { PHONE_HARNESS_PLATFORM: "android" } });
      expect(taps()).toEqual([1, 1]);

      cloud.record({ ...cloud.recorded(), expires_at: inSeconds(-1) });
      await cli(["cloud"]);
      expect(cloud.recorded()).toBeUndefined();
      const refused = await cli([], { input: "tap(1, 2)" });
      expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("s1 has expired") });
      expect(taps()).toEqual([1, 1]);

      await cli(["cloud", "stop"]);
      await run("tap(1, 2)");
      expect(taps()).toEqual([2, 1]);
    });
  });
});
