import { randomBytes } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { LAUNCHERS } from "../../src/virtual/ui/apps.ts";
import { drive, ROUTES } from "./driver.ts";

const starts = (virtual) => virtual.log.commands.filter(([name, verb]) => name === "am" && verb === "start");

describe.each(ROUTES)("opening apps with $route", ({ reader }) => {
  test.each([
    ["com.example.notes", "com.example.notes", "notes"],
    ["Calculator", "com.android.calculator2", "calculator"],
    ["messages", "com.android.messaging", "messages"],
    ["Delivery form", "com.example.shipping", "form"],
    ["com.example.stadium", "com.example.stadium", "seats"],
  ])("%s opens %s", async (name, id, screen) => {
    const { virtual, send, open } = await drive({ reader, timing: { launch: 150, slide: 100 } });
    expect(await open(name)).toBe(id);
    expect(virtual.screen().id).toBe(screen);
    expect(await send("apps.resolve", { name })).toBe(id);
    expect(await send("apps.visible")).toContain(id);
  });

  test("an app opens on a phone whose screen was off, and none on a locked one", async () => {
    const { virtual, open, labels } = await drive({ reader });
    virtual.sleep();
    await open("Notes");
    expect(virtual.device.ui.asleep).toBe(false);
    expect(await labels()).toContain("Trip ideas");
    virtual.lock();
    await expect(open("Settings")).rejects.toThrow(/is locked/);
    expect(starts(virtual)).toHaveLength(1);
  });

  test("a phone that was locked all along starts nothing", async () => {
    const { virtual, open, send } = await drive({ reader });
    virtual.lock();
    await expect(open("Settings")).rejects.toThrow(/is locked/);
    await expect(send("url.open", { url: "https://example.com" })).rejects.toThrow(/is locked/);
    expect(starts(virtual)).toEqual([]);
  });

  test.each(["No Such App", "Calc", "com.example.missing", "x; reboot"])(
    "%s starts nothing, and candidates are listed",
    async (name) => {
      const { virtual, open } = await drive({ reader });
      await expect(open(name)).rejects.toThrow(/nothing was started.*nearest are: \S+/);
      expect(starts(virtual)).toEqual([]);
      expect(virtual.log.inputs.filter(({ kind }) => kind === "tap")).toEqual([]);
    },
  );
});

test("a link that was opened before the phone turned out to be locked is not reported as unsent", async () => {
  const { virtual, send } = await drive();
  const { commands } = virtual.log;
  virtual.sleep();
  // The lock screen comes up as the screen is turned on, which is held back until the link has gone.
  virtual.timing.input = 300;
  const opening = expect(send("url.open", { url: "https://example.com" })).rejects.toThrow(/It was sent.*is locked/);
  commands.push = (words) => {
    if (words[0] === "am") virtual.lock();
    return Array.prototype.push.call(commands, words);
  };
  await opening;
});

test("an app that does not come to the front is a failure", async () => {
  const { open } = await drive({ reader: true, faults: { launchIgnored: true } });
  await expect(open("Settings")).rejects.toThrow(/did not come to the front.*launcher3/);
});

test("a name that fits two apps starts neither, and lists both", async () => {
  const { virtual, open } = await drive();
  const spare = LAUNCHERS.find(({ label }) => label === "Leaks");
  const { app } = spare;
  spare.app = { ...app, package: "com.samsung.android.app.notes" };
  onTestFinished(() => Object.assign(spare, { app }));
  await expect(open("Notes")).rejects.toThrow(/several apps.*com\.example\.notes, com\.samsung\.android\.app\.notes/);
  expect([...starts(virtual), ...virtual.log.inputs]).toEqual([]);
});

test("resolving a name starts and touches nothing", async () => {
  const { virtual, send } = await drive();
  expect(await send("apps.home")).toBe("com.android.launcher3");
  expect(await send("apps.resolve", { name: "Bank" })).toBe("com.example.bank");
  await expect(send("apps.resolve", { name: "Orders" })).rejects.toThrow(/com\.example\.ledger|list_apps/);
  expect([...starts(virtual), ...virtual.log.inputs]).toEqual([]);
});

test("a phone that refuses to list another user's apps still lists and opens the main user's", async () => {
  const { send, open } = await drive({ faults: { secondUser: true } });
  const own = await send("apps.list", { include_system: false });
  expect(own).toContain("com.example.notes");
  expect(own).not.toContain("com.android.settings");
  expect(own.join()).not.toMatch(/Exception|\s/);
  expect(await send("apps.list", { include_system: true })).toContain("com.android.settings");
  expect(await open("Notes")).toBe("com.example.notes");
});

test("the current app is known when the window manager names no focus", async () => {
  const { send, open } = await drive({ faults: { noFocusLines: true } });
  await open("Settings");
  expect(await send("apps.current")).toBe("com.android.settings");
});

test("an address opens as it was given, and resolving it starts nothing", async () => {
  const { virtual, send } = await drive();
  const url = "https://example.com/?a=1&b='$(reboot)'";
  expect(await send("url.resolve", { url })).toBe("org.example.browser");
  expect(starts(virtual)).toEqual([]);
  expect(await send("url.open", { url })).toBe("org.example.browser");
  expect(virtual.value("browser.url")).toBe(url);
});

test("a pushed file arrives intact and overwrites nothing", async () => {
  const { virtual, send } = await drive();
  const path = join(tmpdir(), "it's a photo.jpg");
  const [first, second] = [randomBytes(200_000), Buffer.alloc(0)];
  for (const bytes of [first, second]) {
    await writeFile(path, bytes);
    expect(await send("file.push", { path })).toMatchObject({ size: bytes.length });
  }
  expect(virtual.device.files.get("/sdcard/Download/it's a photo.jpg").equals(first)).toBe(true);
  expect(virtual.device.files.get("/sdcard/Download/it's a photo (1).jpg")).toEqual(second);
  await expect(send("file.push", { path: tmpdir() })).rejects.toThrow(/not a file/);
});

test("a raw command gives its output, and fails on a bad status, a timeout or a cancel", async () => {
  const { send } = await drive({ timing: { motion: 1 } });
  const raw = (cmd, timeout = 30, signal = undefined) => send("raw", { cmd, timeout }, signal);
  expect(String(await raw("echo one; echo two"))).toBe("one\ntwo\n");
  await expect(raw("no-such-program")).rejects.toThrow(/status 127.*no-such-program/);
  await expect(raw("sleep 30", 0.1)).rejects.toMatchObject({ pythonType: "TimeoutError" });
  await expect(raw("sleep 30", 30, AbortSignal.timeout(50))).rejects.toThrow(/abort/);
  await expect(raw(" ")).rejects.toMatchObject({ pythonType: "ValueError" });
});

test("a package's second icon opens the same screen every time", async () => {
  const { virtual, open, labels } = await drive({ reader: true });
  for (const _ of ["first", "again"]) {
    await open("Leaks");
    expect(await labels()).toContain("Leaks");
    expect(virtual.screen().id).not.toBe("seats");
  }
});
