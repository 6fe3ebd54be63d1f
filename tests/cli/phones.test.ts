import { once } from "node:events";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { listLeases } from "../../src/phone/lease.ts";
import { startVirtualPhone } from "../../src/virtual/serve.ts";
import { startAdbServer } from "../support/adb.ts";
import { cli, cliJson } from "../support/cli.ts";
import { adb, describeWith } from "../support/components.ts";
import { startCore } from "../support/core.ts";
import { freshHome, freshHomeEachTest } from "../support/home.ts";
import { freePort } from "../support/net.ts";

freshHomeEachTest();

async function serverForThisTest() {
  const server = await startAdbServer();
  onTestFinished(async () => void (await server.stop().catch(() => {})));
  return server;
}

describeWith(adb, "phones through real adb", () => {
  let server;
  beforeEach(async () => {
    server = await serverForThisTest();
    for (const [name, value] of Object.entries(server.env)) vi.stubEnv(name, value);
  });

  async function plug(into = server) {
    const phone = await startVirtualPhone();
    onTestFinished(() => phone.close());
    await into.connect(phone.address);
    return phone;
  }

  test("`virtual` prints an address that adb connects to", async () => {
    const port = String(await freePort());
    const serving = cli(["virtual", "--port", port, "--profile", "phone"]);
    const address = String(await once(serving.stdout, "data")).trim();
    expect(address).toBe(`127.0.0.1:${port}`);
    await server.connect(address);
    expect((await cli([], { input: 'print(open_app("Settings"))' })).stdout).toBe("com.android.settings");
    serving.kill("SIGINT");
    expect((await serving).exitCode).toBe(0);
  });

  test("a missing phone is an error that a script can ask about, and never the virtual one", async () => {
    expect(await cliJson([], { input: "print(connection_state())\nprint(screen())" })).toMatchObject({
      exitCode: 1,
      stdout: "no-device\n",
      stderr: expect.stringMatching(/No phone is attached.*doctor/),
    });
    expect(await cliJson(["phones"])).toEqual([]);
  });

  test("of two phones neither is guessed; ANDROID_SERIAL or a name picks one", async () => {
    const [one, two] = [await plug(), await plug()];
    const input = 'open_app("Settings")';
    expect((await cli([], { input })).stderr).toMatch(/More than one phone.*--phone/);
    expect((await cli(["--phone", "nope"], { input })).stderr).toContain(two.address);
    expect([...one.log.services, ...two.log.services]).toEqual([]);

    await cli([], { input, env: { ANDROID_SERIAL: one.address } });
    await cli(["config", "set", "names.work", two.address]);
    await cli(["--phone", "work"], { input: 'open_app("Notes")' });
    expect([one.screen().id, two.screen().id]).toEqual(["settings", "notes"]);
    expect(await cliJson(["phones"])).toContainEqual(expect.objectContaining({ id: two.address, name: "work" }));
  });

  test("an offline entry does not count as a second phone", async () => {
    const [live, dead] = [await plug(), await plug()];
    dead.unplug();
    await expect.poll(() => cliJson(["phones"])).toContainEqual(expect.objectContaining({ state: "offline" }));
    await cli([], { input: 'open_app("Notes")' });
    expect(live.screen().id).toBe("notes");
  });

  test("no other phone stands in for the package's saved primary", async () => {
    const other = await plug();
    freshHome().write("state/devices.json", { android: { primary: "mine", phones: { mine: { serial: "3A1F" } } } });
    expect((await cli([], { input: "home()" })).stderr).toMatch(/primary phone 3A1F is not attached.*--phone/);
    expect(other.log.services).toEqual([]);
  });

  test("a locked phone and an unauthorised one each say what to do", async () => {
    const phone = await plug();
    phone.lock();
    const input = "print(connection_state())\nensure_device()";
    expect(await cli([], { input })).toMatchObject({ stdout: "locked", stderr: expect.stringMatching(/unlock/i) });
    await server.run("disconnect");
    phone.faults.unauthorized = true;
    await server.run("connect", phone.address).catch(() => {});
    expect(await cli([], { input })).toMatchObject({
      stdout: "unauthorized",
      stderr: expect.stringMatching(/debugging/),
    });
  });

  test("--all runs side by side, gives one result for each phone, and a bad one spoils no other", async () => {
    const phones = [await plug(), await plug(), await plug()];
    phones[1].lock();
    await cli(["pause"]);
    const running = cli(["--all", "--json"], { input: 'print(open_app("Settings"))' });
    await expect.poll(listLeases).toHaveLength(3);
    await cli(["resume"]);
    const { stdout, stderr, exitCode } = await running;
    const codes = Object.fromEntries(JSON.parse(stdout).map((result) => [result.phone, result.exitCode]));
    expect(phones.map(({ address }) => codes[address])).toEqual([0, 1, 0]);
    expect(stderr).toContain("[3/3]");
    expect(exitCode).toBe(1);
    expect(await cliJson(["history"])).toHaveLength(3);
  });

  test("a second adb server that is cut off mid-run fails only its own phone", async () => {
    const rack = await serverForThisTest();
    const [near, far] = [await plug(), await plug(rack)];
    await cli(["config", "set", "adbServers", `127.0.0.1:${rack.port}`]);
    const farId = `${far.address}@127.0.0.1:${rack.port}`;
    const input = 'open_app("Settings")\nwait_for_text("Write a note", timeout=50, interval=0.05)';
    const running = cliJson(["--phone", near.address, "--phone", farId], { input });
    await expect.poll(() => [near.screen().id, far.screen().id]).toEqual(["settings", "settings"]);
    await rack.stop();
    await expect.poll(listLeases).toHaveLength(1);
    near.show("notes");
    expect(await running).toMatchObject([{ exitCode: 0 }, { exitCode: 1, phone: farId }]);
  });

  test("connect() takes the other phone's lease", async () => {
    const [one, two] = [await plug(), await plug()];
    const input = `other = connect(serial="${two.address}")\nother.send("apps.launch", name="Notes")\nwait_for_text("Battery", 50)`;
    const running = cli(["--phone", one.address], { input });
    await expect.poll(() => two.screen().id).toBe("notes");
    expect(listLeases()).toHaveLength(2);
    await cli(["screenshot", "--phone", two.address]);
    expect((await cliJson(["status"])).runs[0].screenshots).toMatchObject([{ phone: two.address }]);
    one.show("settings");
    expect((await running).exitCode).toBe(0);
    expect(listLeases()).toEqual([]);
  });

  test("an approval, a grant and a trusted script are each for one phone, which hears nothing until then", async () => {
    const [one, two] = [await plug(), await plug()];
    const { admit, answered, asks } = await startCore();
    const code = 'open_app("Settings")';
    await answered("deny", code, { phone: two.address });
    const { id } = await answered("allow-always", code, { phone: one.address });
    await cli(["trust", id]);
    expect((await admit(code, { phone: two.address })).prompt.title).toContain(two.address);
    expect(await asks(code, { phone: one.address })).toBe(false);
    expect(two.log.services).toEqual([]);
  });
});
