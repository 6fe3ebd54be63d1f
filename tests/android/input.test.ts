import { describe, expect, onTestFinished, test, vi } from "vitest";
import { drive, ROUTES } from "./driver.ts";

const POINT = { x: 500, y: 900 };
const INPUTS = [
  ["input.tap", POINT],
  ["input.press", { ...POINT, duration: 0.5 }],
  ["input.drag", { x1: 500, y1: 1500, x2: 500, y2: 500, duration: 0.1 }],
  ["input.scroll", { ...POINT, dx: 0, dy: -500 }],
  ["input.keys", { combo: "1" }],
  ["input.text", { s: "1234\n" }],
  ["input.replace", { field: { ...POINT, text: "old" }, s: "1234" }],
  ["nav.back", {}],
  ["apps.launch", { name: "Settings" }],
  ["url.open", { url: "https://example.com/" }],
];

async function inNotes(options, draft = "") {
  const driver = await drive(options);
  driver.virtual.show("notes");
  await driver.tap("Write a note");
  await driver.type(draft);
  await driver.send("tree");
  driver.virtual.log.clear();
  return driver;
}

describe.each(ROUTES)("input with $route", ({ reader }) => {
  test("taps, long presses and keys arrive as such", async () => {
    const { virtual, send, find, tap } = await drive({ reader, timing: { motion: 1 } });
    virtual.show("notes");
    await send("input.press", { ...(await find("Trip ideas")), duration: 0.5 });
    await tap("Cancel");
    await send("input.keys", { combo: "ESC" });
    await send("nav.home");
    expect(virtual.log.inputs).toMatchObject([
      { kind: "long-press", hit: "Trip ideas" },
      { kind: "tap", hit: "Cancel" },
      { key: "ESCAPE" },
      { key: "HOME" },
    ]);
    await expect(send("input.keys", { combo: "ctrl+a" })).rejects.toMatchObject({ pythonType: "Unsupported" });
  });

  test("a scroll moves the list by its distance, with no fling, and is never a tap", async () => {
    const { virtual, send, find } = await drive({ reader, timing: { motion: 1 } });
    virtual.show("orders");
    const before = await find("Order 9");
    await send("input.scroll", { x: 540, y: 1200, dx: 0, dy: -600 });
    expect(Math.abs(before.y - (await find("Order 9")).y - 600)).toBeLessThan(50);
    await expect(send("input.scroll", { x: 540, y: 1200, dx: 0, dy: -5 })).rejects.toThrow(/would be a tap/);
    expect(virtual.log.inputs).toHaveLength(1);
  });

  test.each(INPUTS)("%s does not reach a lock screen that has just come up", async (op, args) => {
    const { virtual, send } = await drive({ reader });
    await send("tree");
    virtual.lock();
    await expect(send(op, args)).rejects.toThrow(/is locked/);
    expect(virtual.log.inputs).toEqual([]);
    expect(virtual.log.commands.filter(([, verb]) => verb === "start")).toEqual([]);
  });

  test("an input whose reply is lost is not sent again, and the error says so", async () => {
    const { virtual, tap, labels } = await drive({ reader, faults: { dropAfterInput: 1 } });
    await expect(tap("Settings")).rejects.toThrow(/unknown whether the input arrived/);
    expect(await labels()).toContain("Battery");
    expect(virtual.log.inputs).toHaveLength(1);
  });

  test("after a cancel nothing more is sent, and release waits for the input under way", async () => {
    const { virtual, phone, send } = await drive({ reader, timing: { motion: 1 } });
    const cancel = new AbortController();
    const sent = Promise.allSettled([
      send("input.press", { ...POINT, duration: 1 }, cancel.signal),
      send("input.tap", POINT, cancel.signal),
    ]);
    await expect.poll(() => [...virtual.log.verbs, ...virtual.log.commands.flat()].join()).toMatch(/gesture|swipe/);
    cancel.abort();
    await phone.release();
    expect(virtual.log.inputs).toMatchObject([{ kind: "long-press" }]);
    expect(await sent).toMatchObject([{ status: "fulfilled" }, { status: "rejected" }]);
  });

  test.each(["100%sure", "salt&pepper", `it's "$(reboot)"; \\ %s`, "-n  two\nlines", "x".repeat(250)])(
    "text is typed exactly (%#)",
    async (text) => {
      const { virtual, type } = await inNotes({ reader });
      await type(text);
      await virtual.settled();
      expect(virtual.value("notes.draft")).toBe(text);
      const ours = /^(sh$|(dumpsys|grep|echo|input|getprop) )/;
      expect(virtual.log.commands.filter((words) => !ours.test(words.join(" ")))).toEqual([]);
    },
  );

  test("CR LF is one Enter, and a backspace deletes", async () => {
    const { virtual, type } = await inNotes({ reader });
    await type("\uFEFFab\bc\r\nd");
    await virtual.settled();
    expect(virtual.value("notes.draft")).toBe("ac\nd");
  });

  test("replacing clears the whole field, wherever the caret is", async () => {
    const { virtual, send, find } = await inNotes({ reader }, "one two");
    await send("input.keys", { combo: "left" });
    await send("input.replace", { field: await find("one two"), s: "100%sure" });
    expect(await find("100%sure")).toMatchObject({ editable: true });
    expect(virtual.value("notes.draft")).toBe("100%sure");
  });

  test("replacing clears a password field that reports no text", async () => {
    const { virtual, send, find } = await drive({ reader });
    virtual.show("account", { "account.password": "old secret" });
    await send("input.tap", await find("•".repeat(10)));
    const field = { ...(await find("•".repeat(10))), text: "" };
    await send("input.replace", { field, s: "new" });
    await virtual.settled();
    expect(virtual.value("account.password")).toBe("new");
  });

  test.each(["ok\u0000", "ok\u001b", "ok\ud83d", "好\b", "x".repeat(10_001)])(
    "text that cannot arrive is refused whole (%#)",
    async (text) => {
      const { virtual, type } = await inNotes({ reader });
      await expect(type(text)).rejects.toThrow(/Nothing was typed/);
      expect(virtual.log.inputs).toEqual([]);
    },
  );
});

describe("text beyond ASCII", () => {
  test.each([
    ["好", "597D"],
    ["👍", "1F44D"],
  ])("stock commands refuse %s by name before typing anything", async (character, code) => {
    const { virtual, type } = await inNotes({ reader: false });
    await expect(type(`ok ${character}`)).rejects.toThrow(
      new RegExp(`"${character}" \\(U\\+${code}\\).*resident reader`),
    );
    expect(virtual.log.inputs).toEqual([]);
  });

  test("the reader types it at the caret, keeping what was there", async () => {
    const { virtual, send, type } = await inNotes({ reader: true });
    await type("好");
    await type("👍");
    await type("ab");
    await send("input.keys", { combo: "left" });
    await type("é");
    expect(virtual.value("notes.draft")).toBe("好👍aéb");
  });

  test("it is refused with no field and in a password field, and a field that alters it is reported", async () => {
    const { virtual, tap, type } = await drive({ reader: true });
    virtual.show("account");
    await expect(type("é")).rejects.toThrow(/No text field has the focus/);
    await tap("Password");
    await expect(type("é")).rejects.toThrow(/password field/);
    expect(virtual.value("account.password")).toBe("");
    virtual.show("form");
    await tap("Postcode");
    await expect(type("é123456789")).rejects.toThrow(/now holds "é1234567"/);
  });
});

test("a stock tap and its lock check are one round trip", async () => {
  const { virtual, send } = await drive();
  await send("tree");
  virtual.log.clear();
  await send("input.tap", POINT);
  expect(virtual.log.services).toHaveLength(1);
});

test("a scroll does not ask again for a size that has only just been read", async () => {
  const { virtual, send } = await drive();
  vi.spyOn(performance, "now").mockReturnValue(performance.now());
  onTestFinished(() => vi.restoreAllMocks());
  await send("screen.require");
  virtual.log.clear();
  await send("input.scroll", { ...POINT, dx: 0, dy: -500 });
  expect(virtual.log.services).toHaveLength(1);
});

test("replacing with stock commands refuses a line break, which would press Enter", async () => {
  const { virtual, send, find } = await inNotes({ reader: false }, "old");
  await expect(send("input.replace", { field: await find("old"), s: "a\nb" })).rejects.toThrow(/Nothing was typed/);
  expect(virtual.log.inputs).toEqual([]);
});

test("a phone without motionevent still scrolls", async () => {
  const { virtual, send, labels } = await drive({ faults: { oldInput: true } });
  virtual.show("orders");
  await send("input.scroll", { x: 540, y: 1200, dx: 0, dy: -600 });
  expect(await labels()).not.toContain("Order 1");
});

test("wake turns the screen on and leaves a passcode alone", async () => {
  const { virtual, send } = await drive();
  virtual.sleep();
  expect(await send("device.wake")).toEqual({ state: "ready", was: "asleep", woke: true });
  virtual.lock();
  virtual.sleep();
  expect(await send("device.wake")).toEqual({ state: "locked", was: "asleep", woke: true });
  expect(virtual.log.inputs.map(({ key }) => key)).toEqual(["WAKEUP", "WAKEUP"]);
});

test("a stock drag lasts long enough for the finger to move", async () => {
  const { virtual, send } = await drive();
  await send("input.drag", { x1: 500, y1: 1500, x2: 500, y2: 500, duration: 0 });
  expect(virtual.log.commands).toContainEqual(["input", "swipe", "500", "1500", "500", "500", "100"]);
});
