import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { BridgeDriver } from "../../src/phone/bridge/driver.ts";
import { startVirtualPhone } from "../../src/virtual/serve.ts";
import { startAdbServer } from "../support/adb.ts";
import { adb, describeWith, uvx } from "../support/components.ts";
import { freshHome, setEnv } from "../support/home.ts";
import { startCloud, UNLOCK_CODE } from "./cloud-service.ts";
import { bridgePids, capturesLeft, inSeconds, newBridge, signal } from "./support.ts";

describeWith(adb, "Androids that the package knows", () => {
  let server;
  beforeAll(async () => {
    server = await startAdbServer();
  });
  afterAll(() => server.stop());

  async function virtualPhone(options) {
    setEnv(server.env);
    const virtual = await startVirtualPhone(options);
    onTestFinished(() => virtual.close());
    return virtual;
  }

  async function cloudAndroid(unlockCode = UNLOCK_CODE) {
    const virtual = await virtualPhone({ unlockCode });
    const cloud = await startCloud({ adbPort: virtual.port });
    cloud.attach("android");
    return { virtual, cloud, open: () => newBridge().attachedCloudPhone().open(signal) };
  }

  const tap = (phone) => phone.send("input.tap", { x: 10, y: 20 }, signal);

  test("a cloud Android is connected, unlocked and driven with no child", async () => {
    const { virtual, open } = await cloudAndroid();
    const phone = await open();
    expect(phone).toMatchObject({ id: "cloud:s1", backend: "android" });
    expect((await phone.send("tree", {}, signal)).map(({ text }) => text)).toContain("Settings");
    await tap(phone);
    expect(virtual.log.inputs).toHaveLength(1);
    expect(await bridgePids()).toEqual([]);
  });

  test.each(["the line drops", "adb has reconnected unasked"])("it is unlocked again after %s", async (event) => {
    const { virtual, open } = await cloudAndroid();
    const phone = await open();
    await tap(phone);
    virtual.unplug();
    await expect.poll(async () => (await server.run("devices")).stdout).not.toContain(`${virtual.address}\tdevice`);
    virtual.replug();
    if (event !== "the line drops") {
      await server.run("disconnect", virtual.address).catch(() => {});
      await server.connect(virtual.address);
    }
    await tap(phone);
    expect(virtual.log.inputs).toHaveLength(2);
  });

  test("one that is unreachable says where to look", async () => {
    const { virtual, open } = await cloudAndroid();
    await virtual.close();
    await expect(open()).rejects.toThrow(/Cannot reach cloud:s1[\s\S]*still running/);
  });

  test("an input whose answer is lost is not sent again", async () => {
    const { virtual, open } = await cloudAndroid();
    const phone = await open();
    virtual.faults.dropAfterInput = true;
    await expect(tap(phone)).rejects.toThrow(/unknown|may have|not known/);
    expect(virtual.log.inputs).toHaveLength(1);
  });

  test("a stale unlock code is an error that does not quote it", async () => {
    const { open } = await cloudAndroid("another-code");
    const { message } = await open().catch((error) => error);
    expect(message).toMatch(/refused its unlock code.*cloud use s1/);
    expect(message).not.toContain(UNLOCK_CODE);
  });

  test("nothing goes to its address once the session has expired", async () => {
    const { virtual, cloud, open } = await cloudAndroid();
    const phone = await open();
    cloud.record({ ...cloud.recorded(), expires_at: inSeconds(-1) });
    await expect(tap(phone)).rejects.toThrow(/s1 has expired/);
    expect(virtual.log.inputs).toEqual([]);
  });

  describeWith(uvx, "the package's own Android backend", () => {
    test("drives exactly the phone that it was given, and agrees with what that phone shows", async () => {
      freshHome();
      const [other, virtual] = [await virtualPhone(), await virtualPhone()];
      for (const { address } of [other, virtual]) await server.connect(address);
      setEnv({ ANDROID_SERIAL: other.address });
      const target = () => ({ platform: "android", serial: virtual.address });
      const driver = new BridgeDriver({ id: "test", backend: "android", target, telemetry: () => false });
      onTestFinished(() => driver.close());
      const phone = await driver.open(signal);

      const { x, y } = (await phone.send("tree", {}, signal)).find(({ text }) => text === "Settings");
      await phone.send("input.tap", { x, y }, signal);
      await virtual.settled();
      expect(await phone.send("apps.current", {}, signal)).toBe("com.android.settings");
      const { png, bounds } = await phone.send("screen.capture", {}, signal);
      expect([png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([bounds.w, bounds.h]);
      expect(String(await phone.send("raw", { cmd: "echo hello", timeout: 60 }, signal))).toBe("hello\n");
      expect([other.log.commands, capturesLeft()]).toEqual([[], []]);
    });
  });
});
