import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { AdbServer } from "../../src/phone/android/adb-server.ts";
import { stfSource } from "../../src/phone/stf/source.ts";
import { startVirtualPhone } from "../../src/virtual/serve.ts";
import { startAdbServer } from "../support/adb.ts";
import { cli } from "../support/cli.ts";
import { adb, describeWith } from "../support/components.ts";
import { freshHome, setEnv } from "../support/home.ts";
import { freePort } from "../support/net.ts";
import { ME, startStf, TOKEN } from "./stand-in.ts";

const signal = new AbortController().signal;
const SOMEONE = { email: "someone@example.test" };
const RESERVE = "POST /api/v1/user/devices";
const CONNECT = "POST /api/v1/user/devices/A%2F1/remoteConnect";
const RELEASE = "DELETE /api/v1/user/devices/A%2F1";
const silent = [504, { success: false, description: "the phone is silent" }];
const free = (serial, rest) => ({
  serial,
  model: "Pixel",
  present: true,
  ready: true,
  status: 3,
  owner: null,
  ...rest,
});

async function rack(changes, others = []) {
  const device = free("A/1", changes);
  const stf = await startStf([device, ...others]);
  setEnv({ STF_TOKEN: TOKEN });
  const adbServer = new AdbServer({ residentReader: () => false });
  onTestFinished(() => adbServer.close());
  const source = stfSource({ url: `${stf.url}/`, adb: adbServer });
  return { device, stf, source, open: async (abort = signal) => (await source.list())[0].open(abort) };
}

describe("an STF rack", () => {
  test("lists the phones that are present, and reserves none", async () => {
    const { source, device } = await rack({}, [
      free("B", { owner: ME, remoteConnectUrl: "127.0.0.1:7401" }),
      free("C", { ready: false }),
      free("D", { ready: false, status: 2, model: undefined }),
      free("E", { present: false }),
    ]);
    expect(await source.list()).toMatchObject([
      { id: "stf:A/1", kind: "stf", model: "Pixel", state: "ready" },
      { id: "stf:B", state: "in-use", adbAddress: "127.0.0.1:7401" },
      { id: "stf:C", state: "preparing" },
      { id: "stf:D", state: "unauthorized" },
    ]);
    expect(device.owner).toBeNull();
  });

  test.each([
    [undefined, /STF_TOKEN is not/],
    ["wrong-secret", /refused STF_TOKEN/],
    ["two\nsecret lines", /Cannot reach STF/],
  ])("the token %j gets an error that does not quote it", async (token, expected) => {
    const { source } = await rack();
    setEnv({ STF_TOKEN: token });
    const { message } = await source.list().catch((error) => error);
    expect(message).toMatch(expected);
    expect(message).not.toContain("secret");
  });

  test("a server that is down, or is not STF, points at the setting", async () => {
    const { source, stf } = await rack();
    stf.faults["GET /api/v1/devices"] = () => [200, "a login page"];
    await expect(source.list()).rejects.toThrow(/check stf\.url/);
    stf.close();
    await expect(source.list()).rejects.toThrow(/Cannot reach STF.*stf\.url/);
  });

  test.each([SOMEONE, ME])("a phone that $email holds is refused, and stays theirs", async (owner) => {
    const { open, device } = await rack({ owner });
    await expect(open()).rejects.toThrow(/is in-use/);
    expect(device.owner).toBe(owner);
  });

  test.each([403, 503])(
    "a phone that this account took a moment earlier elsewhere stays reserved: %i",
    async (status) => {
      const { open, device, stf } = await rack();
      stf.faults[RESERVE] = () => {
        device.owner = ME;
        return [status, { success: false, description: "taken" }];
      };
      await expect(open()).rejects.toThrow(String(status));
      expect(device.owner).toBe(ME);
    },
  );

  test("the phone is released although a look at it failed after the reservation", async () => {
    const { open, device, stf } = await rack();
    let looks = 0;
    stf.faults["GET /api/v1/devices/A%2F1"] = (answer) => (++looks === 2 ? [503, { success: false }] : answer());
    stf.faults[CONNECT] = () => silent;
    await expect(open()).rejects.toThrow(/504/);
    expect(device).toMatchObject({ owner: null, idleTimeout: expect.any(Number) });
  });

  test.each([
    ["the reservation's answer is lost", RESERVE, (answer) => void answer()],
    ["the reservation succeeds too late", RESERVE, (answer) => answer() && silent],
    ["remote connect fails", CONNECT, () => silent],
  ])("the phone is released when %s", async (_, route, fault) => {
    const { open, device, stf } = await rack();
    stf.faults[route] = fault;
    await expect(open()).rejects.toThrow(/STF/);
    expect(device).toMatchObject({ owner: null, idleTimeout: expect.any(Number) });
  });
});

describeWith(adb, "an STF phone over real adb", () => {
  let server;
  beforeAll(async () => {
    server = await startAdbServer();
  });
  afterAll(() => server.stop());

  async function rackWithPhone() {
    setEnv(server.env);
    const virtual = await startVirtualPhone();
    onTestFinished(() => virtual.close());
    return { virtual, ...(await rack({ adbd: virtual.address })) };
  }

  test("is reserved for longer than the longest script, driven, then disconnected and released", async () => {
    const { virtual, open, device, source } = await rackWithPhone();
    const phone = await open();
    expect(device.owner).toBe(ME);
    expect(device.idleTimeout).toBeGreaterThan(1800_000);
    expect(await source.list()).toMatchObject([{ id: phone.id, state: "ready", adbAddress: virtual.address }]);
    await phone.send("input.tap", { x: 10, y: 20 }, signal);
    expect(virtual.log.inputs).toHaveLength(1);

    await phone.release();
    expect(device.owner).toBeNull();
    expect((await server.run("devices")).stdout).not.toContain(virtual.address);
  });

  test("is connected to although STF stores its new owner only after it has answered", async () => {
    const { open, device, stf } = await rackWithPhone();
    stf.faults[RESERVE] = () => {
      setTimeout(() => Object.assign(device, { owner: ME }), 200);
      return [200, { success: true, description: "done" }];
    };
    await (await open()).release();
    expect(device.owner).toBeNull();
  });

  test("is released when adb cannot reach it, or the run is cancelled while it connects", async () => {
    const { open, device, stf } = await rackWithPhone();
    device.adbd = `127.0.0.1:${await freePort()}`;
    await expect(open()).rejects.toThrow(/adb could not connect/);
    expect(device.owner).toBeNull();

    const run = new AbortController();
    stf.faults[CONNECT] = (answer) => run.abort(new Error("cancelled")) ?? answer();
    await expect(open(run.signal)).rejects.toThrow("cancelled");
    expect(device.owner).toBeNull();
  });

  test("is released after it was cut off in the middle of a run, and on close", async () => {
    const { virtual, open, device, source } = await rackWithPhone();
    const phone = await open();
    virtual.unplug();
    await expect(phone.send("tree", {}, signal)).rejects.toThrow();
    await phone.release();
    expect(device.owner).toBeNull();

    virtual.replug();
    await open();
    await source.close();
    expect(device.owner).toBeNull();
  });

  test("serves a run that names it, is released when that fails, and is never the default phone", async () => {
    const { virtual, open, device, stf } = await rackWithPhone();
    freshHome().write("config/settings.json", { "stf.url": stf.url });
    const named = await cli(["run", "--phone", "stf:A/1"], { input: "tap(1, 2); raise SystemExit(4)" });
    expect([named.exitCode, device.owner]).toEqual([4, null]);

    await open();
    expect((await cli(["run"], { input: "tap(1, 2)" })).stderr).toContain("No phone is attached");
    expect(virtual.log.inputs).toHaveLength(1);
  });

  test("is left alone once it has passed to someone else", async () => {
    const { open, device } = await rackWithPhone();
    const phone = await open();
    device.owner = SOMEONE;
    await phone.release();
    expect(device.owner).toBe(SOMEONE);
  });

  test("says so when it cannot be released", async () => {
    const { open, stf } = await rackWithPhone();
    const phone = await open();
    stf.faults[RELEASE] = () => silent;
    await expect(phone.release()).rejects.toThrow(/could not be released.*35 minutes/);
  });
});
