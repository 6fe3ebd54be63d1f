import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Conditions } from "../../src/virtual/conditions.ts";
import { startVirtualPhone } from "../../src/virtual/serve.ts";
import { describePhone } from "./rig.ts";

async function start(options) {
  const phone = await startVirtualPhone(options);
  onTestFinished(() => phone.close());
  return phone;
}

test("names the cause when its port is taken", async () => {
  const { port } = await start();
  await expect(startVirtualPhone({ port })).rejects.toThrow(`Port ${port} is taken`);
});

test("hangs up on a client that does not speak adb", async () => {
  const socket = connect((await start()).port, "127.0.0.1");
  socket.write("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n");
  await once(socket, "close");
  expect(socket.bytesRead).toBe(0);
});

test("draws the same durations from the same seed, within their range", () => {
  const draw = (seed) => {
    const conditions = new Conditions({ seed, timing: { hold: [10, 90] } });
    return Array.from({ length: 50 }, () => conditions.duration("hold"));
  };
  expect(draw(1)).toEqual(draw(1));
  expect(draw(1)).not.toEqual(draw(2));
  expect(draw(3).filter((ms) => ms < 10 || ms > 90)).toEqual([]);
});

test("the phone profile adds up to the published latencies", () => {
  const { timing } = new Conditions({ profile: "phone" });
  const costs = [timing.input, timing.dumpStart + timing.dumpQuiet, timing.screencapPng, timing.readerStart];
  expect(costs.map((ms) => timing.roundTrip + timing.shell + ms)).toEqual([150, 2200, 560, 900]);
});

describePhone("adbd", (rig) => {
  const on = (phone, ...args) => rig.server.run("-s", phone.address, ...args).catch((error) => error);
  const devices = async () => (await rig.server.run("devices", "-l")).stdout;

  test("is listed with its model, and logs each round trip", async () => {
    expect(await devices()).toMatch(/device product:virtual_phone model:Virtual_Phone/);
    expect((await rig.adb("exec-out", "getprop ro.serialno")).stdout).toBe(rig.phone.serial);
    expect(rig.phone.log.services).toEqual(["exec:getprop ro.serialno"]);
  });

  test("keeps the outputs and the status apart only on shell v2", async () => {
    const script = "echo out; echo err >&2; exit 3";
    const mixed = { stdout: "out\nerr", stderr: "", exitCode: 0 };
    expect(await rig.shell(script)).toMatchObject({ stdout: "out", stderr: "err", exitCode: 3 });
    expect(await rig.adb("shell", "-x", script)).toMatchObject(mixed);
    expect(await rig.adb("exec-out", script)).toMatchObject(mixed);
  });

  test("passes standard input to a command", async () => {
    expect((await rig.spawn(["shell", "grep b"], { stdin: "pipe", input: "a\nb\n" })).stdout).toBe("b");
  });

  test("pushes and pulls a file of several packets", async () => {
    const [sent, returned] = ["sent.bin", "returned.bin"].map((name) => join(tmpdir(), name));
    const bytes = randomBytes(1_500_000);
    await writeFile(sent, bytes);
    await rig.adb("push", sent, "/sdcard/Download");
    await rig.adb("pull", "/sdcard/Download/sent.bin", returned);
    expect((await readFile(returned)).equals(bytes)).toBe(true);
    expect((await rig.adb("push", sent, "/system/x")).exitCode).toBe(1);
  });

  test("an unauthorised phone waits for its owner", async () => {
    const phone = await start({ faults: { unauthorized: true } });
    // adb's own `connect` waits out its deadline for a phone in this state.
    const connecting = rig.server.run("connect", phone.address);
    await expect.poll(devices).toMatch(new RegExp(`${phone.address} +unauthorized`));
    expect((await on(phone, "shell", "true")).stderr).toContain("unauthorized");
    phone.authorize();
    await connecting;
    await expect.poll(async () => (await on(phone, "shell", "echo in")).stdout).toBe("in");
  });

  test("a phone that does not answer is offline", async () => {
    const phone = await start({ faults: { offline: true } });
    const connecting = rig.server.run("connect", phone.address);
    await expect.poll(devices).toMatch(new RegExp(`${phone.address} +offline`));
    connecting.kill();
    await connecting.catch(() => {});
  });

  test("a cloud phone is locked on each new connection", async () => {
    const phone = await start({ unlockCode: "4711" });
    for (let round = 0; round < 2; round++) {
      await rig.server.connect(phone.address);
      await on(phone, "shell", "unlock", "0000");
      expect((await on(phone, "shell", "input keyevent HOME")).stdout).toBe("locked");
      await on(phone, "shell", "unlock", "4711");
      expect((await on(phone, "shell", "echo ph-ok")).stdout).toBe("ph-ok");
      await rig.server.run("disconnect", phone.address);
    }
    expect(phone.log.inputs).toEqual([]);
  });

  test("can drop the connection after an input took effect", async () => {
    const phone = await start({ faults: { dropAfterInput: 1 } });
    await rig.server.connect(phone.address);
    phone.show("notes");
    expect((await on(phone, "shell", "input keyevent HOME; echo sent")).stdout).toBe("");
    expect(phone.screen().id).toBe("launcher");
  });

  test("keeps its screen while it is unplugged", async () => {
    const phone = await start();
    await rig.server.connect(phone.address);
    phone.show("notes");
    phone.unplug();
    expect((await on(phone, "shell", "true")).failed).toBe(true);
    phone.replug();
    await rig.server.run("disconnect", phone.address);
    await rig.server.connect(phone.address);
    expect((await on(phone, "shell", "dumpsys window")).stdout).toContain("com.example.notes");
  });

  test("fifty phones in one process each have their own serial and screen", async () => {
    const phones = await Promise.all(Array.from({ length: 50 }, () => start()));
    const serials = [];
    for (const phone of phones) {
      await rig.server.run("connect", phone.address);
      serials.push((await on(phone, "shell", "getprop ro.serialno")).stdout);
    }
    expect(serials).toEqual(phones.map((phone) => phone.serial));
    expect(new Set(serials).size).toBe(50);
    await on(phones[7], "shell", "am start -W com.example.notes");
    expect(phones.filter((phone) => phone.screen().id === "notes")).toEqual([phones[7]]);
  });
});
