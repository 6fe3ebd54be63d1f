import { mkdtemp, readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { directSource } from "../../src/phone/android/direct.ts";
import { READER_APK, readPinnedApk } from "../../src/phone/android/resident/apk.ts";
import { copyReaderApk } from "../../src/phone/android/resident/apk-asset.ts";
import { installReader, probeReader, removeReader } from "../../src/phone/android/resident/install.ts";
import { startVirtualPhone } from "../../src/virtual/serve.ts";
import { attach, drive, operate } from "./driver.ts";

const { packageName } = READER_APK;
const installs = (virtual) => virtual.log.services.filter((service) => service.includes("install"));
const usedStock = (virtual) => virtual.log.commands.some(([name]) => name === "uiautomator");

test("the build ships the pinned APK with its licence, and other bytes are refused", async () => {
  const folder = await mkdtemp(join(tmpdir(), "reader-"));
  await copyReaderApk(folder);
  const path = join(folder, READER_APK.file);
  expect(await readFile(join(folder, "reader/LICENSE"), "utf8")).toContain("MIT License");
  await writeFile(path, Buffer.concat([await readPinnedApk(path), Buffer.of(0)]));
  await expect(readPinnedApk(path)).rejects.toThrow(/not the pinned/);
});

describe("installing", () => {
  test("nothing is installed or started until the owner turns it on", async () => {
    const { virtual, owner, open, tap, labels } = await drive({ installed: false });
    await open("Settings");
    await tap("Battery");
    expect(virtual.log.services.join()).not.toContain(packageName);
    owner.reader = true;
    await labels();
    expect([installs(virtual).length, virtual.readerRunning]).toEqual([1, true]);
    owner.reader = false;
    expect(await labels()).toContain("Battery usage");
    expect(virtual.readerRunning).toBe(false);
  });

  test("an older version is upgraded, and a newer one is left as it is", async () => {
    for (const [versionCode, after] of [
      [100, READER_APK.versionCode],
      [99_999, 99_999],
    ]) {
      const { virtual, labels } = await drive({ reader: true, installed: versionCode });
      expect(await labels()).toContain("Settings");
      expect(virtual.device.packages.get(packageName).versionCode).toBe(after);
      expect(virtual.readerRunning).toBe(versionCode < after);
    }
  });

  test("it can be probed, installed and removed by hand", async () => {
    const { link } = await drive({ installed: false });
    await installReader(link);
    expect(await probeReader(link)).toEqual({ installed: "pinned", screenReader: false });
    await removeReader(link);
    await removeReader(link);
    expect(await probeReader(link)).toMatchObject({ installed: "missing" });
  });

  test("it stays off beside a screen reader, and says so when it is missed", async () => {
    const { virtual, labels, type } = await drive({ reader: true });
    virtual.device.settings.set(
      "secure/enabled_accessibility_services",
      "com.google.android.marvin.talkback/.TalkBackService",
    );
    expect(await labels()).toContain("Settings");
    expect(virtual.readerRunning).toBe(false);
    await expect(type("é")).rejects.toThrow(/screen reader/);
  });
});

describe("stopping", () => {
  test("it serves the next run warm, and stops once idle", async () => {
    const { virtual, device, phone, labels } = await drive({ reader: true, readerIdleMs: 100 });
    await labels();
    const { pid } = virtual.device.reader;
    await phone.release();
    const next = operate(device.open());
    await sleep(200);
    await next.labels();
    expect(virtual.device.reader.pid).toBe(pid);
    await next.phone.release();
    await expect.poll(() => virtual.readerRunning).toBe(false);
  });

  test("closing its source stops it", async () => {
    const virtual = await startVirtualPhone();
    onTestFinished(() => virtual.close());
    const source = directSource({ id: "virtual", port: virtual.port });
    const [found] = await source.list();
    await operate(await found.open()).labels();
    expect([virtual.readerRunning, usedStock(virtual)]).toEqual([true, false]);
    await source.close();
    expect(virtual.readerRunning).toBe(false);
  });

  test("it stops when the host vanishes without a word", async () => {
    const { virtual, link, labels } = await drive({ reader: true });
    await labels();
    await link.close();
    await expect.poll(() => virtual.readerRunning).toBe(false);
  });

  test("two processes take turns, and neither one's stop ends the other's reader", async () => {
    const first = await drive({ reader: true });
    const second = attach(first.virtual, { reader: true });
    await first.tap("Settings");
    await second.tap("Battery");
    expect(await first.labels()).toContain("Battery usage");
    await second.device.close();
    expect([first.virtual.readerRunning, usedStock(first.virtual)]).toEqual([true, false]);
  });

  test("a leftover that kills the stock dump is stopped", async () => {
    const { virtual, labels } = await drive({ reader: true });
    await labels();
    expect(await attach(virtual, { reader: false }).labels()).toContain("Settings");
    expect(virtual.readerRunning).toBe(false);
  });

  test("it makes way for a script's own uiautomator", async () => {
    const { send } = await drive({ reader: true });
    await send("tree");
    expect(String(await send("raw", { cmd: "uiautomator dump", timeout: 30 }))).toContain("dumped to");
  });
});

describe("failing", () => {
  test.each(["installRefused", "readerMissingVerbs", "readerPortTaken", "readerCrashOnRead"])(
    "after %s stock commands do the work, once",
    async (fault) => {
      const { virtual, tap, labels } = await drive({ reader: true, installed: false, faults: { [fault]: true } });
      await tap("Settings");
      expect(await labels()).toContain("Battery");
      expect(virtual.log.inputs).toHaveLength(1);
      expect([installs(virtual).length, virtual.readerRunning]).toEqual([1, false]);
    },
  );

  test.each(["readerPortTaken", "readerCrashOnRead"])("one %s is got over without stock commands", async (fault) => {
    const { virtual, labels } = await drive({ reader: true, faults: { [fault]: 1 } });
    expect(await labels()).toContain("Settings");
    expect(usedStock(virtual)).toBe(false);
  });

  test.each([
    ["readerCrashBeforeInput", 0],
    ["readerCrashAfterInput", 1],
  ])("%s leaves the outcome unknown, so nothing is repeated", async (fault, taps) => {
    const { virtual, tap, labels } = await drive({ reader: true, faults: { [fault]: 1 } });
    await expect(tap("Settings")).rejects.toThrow(/unknown whether the input arrived/);
    expect((await labels()).includes("Battery")).toBe(taps === 1);
    expect(virtual.log.inputs).toHaveLength(taps);
  });

  test("an install prompt that nobody answers is given up on", async () => {
    const { virtual, labels } = await drive({ reader: true, installed: false, faults: { installHangs: true } });
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => vi.useRealTimers());
    const read = labels();
    while (installs(virtual).length === 0) await sleep(5);
    vi.advanceTimersByTime(20_000);
    expect(await read).toContain("Settings");
  });

  test("an input that it declined goes by stock commands", async () => {
    const { virtual, send, tap, find } = await drive({ reader: true });
    virtual.show("form");
    await tap("City");
    await send("input.replace", { field: { ...(await find("City")), y: 5 }, s: "Oslo" });
    expect(virtual.log.inputs).toMatchObject([{ kind: "tap" }, { kind: "text", text: "Oslo" }]);
  });

  test("once a tap stalls, later taps are gestures", async () => {
    const { virtual, tap } = await drive({ reader: true, faults: { stuckAnimationMs: 1100 } });
    await tap("Settings");
    await tap("Battery");
    expect(virtual.log.verbs.filter((verb) => /input|gesture/.test(verb))).toEqual(["input", "gesture"]);
    expect(virtual.log.inputs).toMatchObject([{ hit: "Settings" }, { kind: "tap", hit: "Battery" }]);
  });
});
