import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { drive, ROUTES } from "./driver.ts";

const pixels = async (png) => (await sharp(png).raw().toBuffer({ resolveWithObject: true })).info;

describe.each(ROUTES)("reading with $route", ({ reader }) => {
  test("opening costs no round trip, and the size is free straight after a read", async () => {
    const { virtual, send } = await drive({ reader });
    expect(virtual.log.services).toEqual([]);
    await send("tree");
    virtual.log.clear();
    expect(await send("screen.bounds")).toEqual({ x: 0, y: 0, w: 1080, h: 2400, id: "test-phone" });
    expect(virtual.log.services).toEqual([]);
  });

  test("nodes carry their state", async () => {
    const { virtual, send, tap, find } = await drive({ reader });
    virtual.show("settings/network", { "settings.airplane": "on" });
    const nodes = await send("tree");
    expect(nodes.filter((node) => node.checkable).map((node) => node.checked)).toEqual([true, false]);
    expect(nodes.some((node) => !node.enabled)).toBe(true);
    virtual.show("account");
    await tap("Password");
    expect(await find("Password")).toMatchObject({ text: "", password: true, focused: true, editable: true });
  });

  test("an overridden size is the screen's size", async () => {
    const { send } = await drive({ reader, faults: { sizeOverride: true } });
    expect(await send("session.require")).toMatchObject({ w: 1080, h: 2340 });
  });

  test("a turned phone has its new size, in the screenshot too, and a scroll stays inside it", async () => {
    const { virtual, send } = await drive({ reader });
    virtual.show("orders");
    expect(await send("screen.bounds")).toMatchObject({ w: 1080, h: 2400 });
    virtual.rotate(1);
    expect(await send("screen.bounds")).toMatchObject({ w: 2400, h: 1080 });
    expect((await send("tree"))[0]).toMatchObject({ w: 2400, h: 1080 });
    await send("input.scroll", { x: 1200, y: 540, dx: 0, dy: -2000 });
    const [{ y, toY }] = virtual.log.inputs;
    expect([y < 1080, toY > 0, y > toY]).toEqual([true, true, true]);
    const { png, bounds } = await send("screen.capture");
    expect(await pixels(png)).toMatchObject({ width: 2400, height: 1080 });
    expect(bounds).toMatchObject({ w: 2400, h: 1080 });
  });

  test("a missing root is retried, and never answered with the screen before", async () => {
    const { virtual, labels } = await drive({ reader });
    expect(await labels()).toContain("Calculator");
    virtual.show("messages");
    virtual.faults.nullRoot = 2;
    expect(await labels()).toContain("Book club");
    virtual.show("notes");
    virtual.faults.nullRoot = true;
    await expect(labels()).rejects.toThrow(/no elements.*null root.*screenshot/);
  });

  test("a protected screen can still be read", async () => {
    const { virtual, labels } = await drive({ reader });
    virtual.show("bank");
    expect(await labels()).toContain("Transfer");
  });

  test("a screenshot and the current app show what the last input led to", async () => {
    const { virtual, send, tap } = await drive({ reader, timing: { hold: 400, launch: 400 } });
    await tap("Settings");
    expect(await send("apps.current")).toBe("com.android.settings");
    await tap("Battery");
    const { png } = await send("screen.capture");
    await virtual.settled();
    expect(png.equals((await send("screen.capture")).png)).toBe(true);
  });

  test("a screen of thousands of nodes is read whole", async () => {
    const { virtual, labels } = await drive({ reader });
    virtual.show("seats");
    expect(await labels()).toContain("Seat 4986");
  });

  test("a locked phone is not read, but can be photographed", async () => {
    const { virtual, send } = await drive({ reader });
    await send("tree");
    virtual.lock();
    await expect(send("tree")).rejects.toThrow(/is locked.*unlock it/);
    await expect(send("session.require")).rejects.toThrow(/is locked/);
    expect(await send("session.state")).toBe("locked");
    expect(await pixels((await send("screen.capture")).png)).toMatchObject({ width: 1080 });
  });

  test("a screen that has gone off is turned on", async () => {
    const { virtual, labels } = await drive({ reader });
    virtual.sleep();
    expect(await labels()).toContain("Settings");
    virtual.sleep();
    expect(await labels()).toContain("Settings");
  });
});

test("a wide spinner that the list's edge cuts to a strip is still waited for", async () => {
  const timing = { load: 0, motion: 1 };
  const { virtual, send, labels } = await drive({ reader: true, faults: { lazyLoading: true }, timing });
  virtual.show("orders");
  await virtual.settled();
  await send("tree");
  virtual.timing.load = 600;
  // Brings two thirds of the spinner after row 25 into view.
  await send("input.scroll", { x: 540, y: 1200, dx: 0, dy: -1860 });
  expect((await labels()).at(-1)).toBe("Order 26");
});

describe("stock commands", () => {
  test("waiting for a screen to settle is one dump", async () => {
    const { virtual, send } = await drive();
    expect(await send("screen.settle", { timeout: 6 })).not.toHaveLength(0);
    expect(virtual.log.commands.filter(([name]) => /uiautomator|screencap/.test(name))).toHaveLength(1);
  });

  test("a screen that is never idle is an error after one retry, not an empty list", async () => {
    const { virtual, send, labels } = await drive({ faults: { dumpNotIdle: 1 } });
    expect(await labels()).toContain("Settings");
    virtual.show("clock");
    virtual.log.clear();
    await expect(send("tree")).rejects.toThrow(/would not settle.*screenshot\(\)/);
    expect(virtual.log.commands.filter(([name]) => name === "uiautomator")).toHaveLength(2);
    expect(await send("screen.settle", { timeout: 1 })).toBeNull();
  });

  test("another automation tool is named as the cause", async () => {
    const { send } = await drive({ faults: { automationTaken: true } });
    await expect(send("tree")).rejects.toThrow(/other automation tool/);
  });

  test.each(["screencapWarning", "crlfShell"])("a screenshot is a valid PNG despite %s", async (fault) => {
    const { send } = await drive({ faults: { [fault]: true } });
    const { png } = await send("screen.capture");
    expect(png.toString("latin1", 1, 4)).toBe("PNG");
    expect(await pixels(png)).toMatchObject({ width: 1080, height: 2400 });
  });

  test("a damaged screenshot is never returned", async () => {
    const { send } = await drive({ faults: { damagedScreenshot: true } });
    await expect(send("screen.capture")).rejects.toThrow(/damaged/);
  });
});

describe("the resident reader", () => {
  test("reads a screen that is never idle", async () => {
    const { virtual, labels } = await drive({ reader: true });
    virtual.show("clock");
    expect(await labels()).toContain("Lap");
  });

  test("waits for the keyboard after a tap on a field", async () => {
    const { virtual, send, tap } = await drive({ reader: true, timing: { hold: 500 } });
    virtual.show("form");
    await tap("City");
    await send("tree");
    expect(virtual.screen().keyboard).toBe(true);
  });

  test("is restarted when it sees a web view empty", async () => {
    const { virtual, send, labels } = await drive({ reader: true });
    await send("tree");
    virtual.faults.readerMissesWebContent = true;
    virtual.show("browser/page");
    expect(await labels()).toContain("Example page");
  });
});
