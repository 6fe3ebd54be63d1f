import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { AdbMissing, AdbServer } from "../../src/phone/android/adb-server.ts";
import { startVirtualPhone } from "../../src/virtual/serve.ts";
import { startAdbServer } from "../support/adb.ts";
import { adb, describeWith } from "../support/components.ts";
import { freePort } from "../support/net.ts";
import { operate } from "./driver.ts";

function source(port, reader = false) {
  const server = new AdbServer({ address: port && `127.0.0.1:${port}`, residentReader: () => reader });
  onTestFinished(() => server.close());
  return server;
}

function useEnv(env) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

/** A real adb server with a virtual phone on it. */
async function rack(options = {}) {
  const [server, virtual] = await Promise.all([startAdbServer(), startVirtualPhone(options)]);
  onTestFinished(() => Promise.all([server.stop(), virtual.close()]));
  await server.connect(virtual.address);
  return { server, virtual };
}

const first = async (server) => operate(await (await server.list())[0].open());

/** The port of a server that sends these bytes one by one, and hangs up. */
async function dribbling(reply) {
  const server = createServer({ noDelay: true }, async (socket) => {
    socket.on("error", () => {}).resume();
    for (const byte of Buffer.from(reply)) await sleep(1, socket.write(Buffer.of(byte)));
    socket.end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

/** Answers as an adb server would, for listings that real adb gives only with real hardware. */
async function scriptedServer(answer) {
  const requests = [];
  const server = createServer((socket) =>
    socket
      .on("error", () => {})
      .on("data", (data) => {
        requests.push(String(data).slice(4));
        const [status, text] = answer(requests.at(-1)) ?? [];
        if (status) socket.end(status + text.length.toString(16).padStart(4, "0") + text);
      }),
  ).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return { port: server.address().port, requests };
}

describe("without a real server", () => {
  test("no adb points to doctor", async () => {
    const failure = await source()
      .list()
      .catch((error) => error);
    expect(failure).toBeInstanceOf(AdbMissing);
    expect(failure.message).toContain("phone-harness doctor");
  });

  test("a remote server that refuses or stays silent is named", async () => {
    const port = await freePort();
    await expect(source(port).list()).rejects.toThrow(`adb server at 127.0.0.1:${port} does not answer`);
    await expect(source((await scriptedServer(() => undefined)).port).list()).rejects.toThrow(/no answer within/);
  });

  test.each([
    ["a refusal", "FAIL0007no room", /no room/],
    ["half a listing", "OKAY0014A1 device\n", /it hung up/],
    ["another service", "HTTP/1.1 400 Bad Request\r\n", /is not adb/],
  ])("%s is an error, never a list of phones", async (_, reply, reason) => {
    await expect(source(await dribbling(reply)).list()).rejects.toThrow(reason);
  });

  test("a connection opened ahead gets the list as it is now, and is replaced if the server drops it", async () => {
    const sockets = [];
    let serial = "A1";
    const server = createServer((socket) => {
      const isDropped = sockets.push(socket) === 3;
      socket.once("data", () => (isDropped ? socket.destroy() : socket.end(`OKAY0009${serial} device`)));
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => void server.close());
    useEnv({ ANDROID_ADB_SERVER_PORT: String(server.address().port) });
    const phones = source();
    await phones.list();
    for (const [next, waiting, used] of [
      ["B2", 2, 2],
      ["C3", 3, 4],
    ]) {
      await expect.poll(() => sockets.length).toBe(waiting);
      serial = next;
      expect(await phones.list()).toMatchObject([{ id: next }]);
      expect(sockets).toHaveLength(used);
    }
  });

  test("a listing may arrive a byte at a time", async () => {
    const port = await dribbling("OKAY0014A1 device model:Zoë");
    expect(await source(port).list()).toMatchObject([{ id: `A1@127.0.0.1:${port}`, model: "Zoë" }]);
  });

  test("a serial with a space is sent whole, and each other state has its next step", async () => {
    const serial = "adb-AB12CD34-xYz123 (2)._adb-tls-connect._tcp";
    const listing = `${serial} device model:Demo transport_id:3\nemulator-5570 offline\nA1 unauthorized usb:1-1\nB2 no permissions; see [x]\n`;
    const { port, requests } = await scriptedServer((request) =>
      request === "host:devices-l" ? ["OKAY", listing] : ["FAIL", "device unauthorized."],
    );
    useEnv({ ANDROID_ADB_SERVER_PORT: String(port) });
    const [ready, offline, unauthorized, forbidden] = await source().list();
    expect(ready).toMatchObject({ id: serial, state: "ready", model: "Demo", kind: "android" });
    await expect(operate(await ready.open()).send("nav.home")).rejects.toThrow(/Allow USB debugging/);
    expect(requests).toEqual(["host:devices-l", `host:transport:${serial}`]);
    await expect(offline.open()).rejects.toThrow(/emulator-5570 is offline. Plug it in/);
    await expect(unauthorized.open()).rejects.toThrow(/Allow USB debugging/);
    await expect(forbidden.open()).rejects.toThrow(/phone-harness doctor/);
  });
});

describeWith(adb, "through real adb", () => {
  test.each([false, true])("a task runs from start to end (reader: %s)", async (reader) => {
    const { server, virtual } = await rack({ reader: false });
    const phones = source(server.port, reader);
    expect(await phones.list()).toMatchObject([{ id: `${virtual.address}@127.0.0.1:${server.port}`, state: "ready" }]);
    const { send, open, tap, type, labels } = await first(phones);
    expect(virtual.log.services).toEqual([]);
    await open("Notes");
    await tap("Write a note");
    await type("salt&pepper");
    expect(await labels()).toContain("salt&pepper");
    expect((await send("screen.capture")).png.length).toBeGreaterThan(1000);
    expect(String(await send("raw", { cmd: "echo hi", timeout: 30 }))).toBe("hi\n");
    expect(await send("file.push", { path: import.meta.filename })).toMatchObject({ filename: "adb-server.test.ts" });
    expect(await send("session.detail")).toContain(virtual.address);
    expect(virtual.readerRunning).toBe(reader);
    await phones.close();
    expect(virtual.readerRunning).toBe(false);
  });

  test("the local server is started when it is down, and a restart loses nothing", async () => {
    const { server, virtual } = await rack();
    useEnv(server.env);
    const phones = source(undefined, true);
    const { labels } = await first(phones);
    await labels();
    await server.stop();
    await expect(labels()).rejects.toThrow(/Lost contact/);
    expect(await Promise.all([phones.list(), phones.list()])).toEqual([[], []]);
    expect(await phones.connect(virtual.address)).toMatchObject({ id: virtual.address, state: "ready" });
    expect(await labels()).toContain("Settings");
    expect(virtual.readerRunning).toBe(true);
  });

  test("a borrowed phone is connected under its own id, and disconnected", async () => {
    const { server, virtual } = await rack({ unlockCode: "1234" });
    const phones = source(server.port);
    await phones.disconnect(virtual.address);
    await phones.disconnect(virtual.address);
    expect(await phones.list()).toEqual([]);
    const found = await phones.connect(virtual.address, "cloud:1");
    expect(await phones.shell(virtual.address, "echo hi")).toContain("locked");
    await phones.shell(virtual.address, "unlock 1234");
    expect(await operate(await found.open()).send("screen.bounds")).toMatchObject({ id: "cloud:1" });
    await expect(phones.connect(`127.0.0.1:${await freePort()}`)).rejects.toThrow(/could not connect/);
  });

  test("of two servers, the one cut off mid-call fails and the other carries on", async () => {
    const [cut, kept] = await Promise.all([rack({ timing: { dumpStart: 600_000 } }), rack()]);
    const [failing, working] = await Promise.all([first(source(cut.server.port)), first(source(kept.server.port))]);
    const failure = expect(failing.labels()).rejects.toThrow(/Lost contact with .*@127\.0\.0\.1/);
    await working.open("Settings");
    await expect.poll(() => cut.virtual.log.services.join()).toContain("uiautomator");
    await cut.server.stop();
    await failure;
    expect(await working.labels()).toContain("Battery");
  });

  test("a phone unplugged during an input leaves its outcome unknown", async () => {
    const { server, virtual } = await rack({ timing: { input: 600_000 } });
    const { send } = await first(source(server.port));
    const failure = expect(send("nav.home")).rejects.toThrow(/Lost contact.*unknown whether the input arrived/);
    await expect.poll(() => virtual.log.services.join()).toContain("input keyevent");
    virtual.unplug();
    await failure;
    expect(await send("session.state")).toMatch(/offline|no-device/);
  });
});
