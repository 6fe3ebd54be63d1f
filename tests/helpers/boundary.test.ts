import fc from "fast-check";
import sharp from "sharp";
import { afterEach, describe, expect, test, vi } from "vitest";
import { HarnessError } from "../../src/errors.ts";
import { HELPERS, OPS } from "../../src/helpers/table.ts";
import { fakePhone, lend, usePython, windowOf } from "./support.ts";

const python = usePython();
const showing = (...labels) => windowOf(labels.map((text) => ({ text, clickable: true })));
const phoneWithTree = (more) => fakePhone({ tree: () => showing("OK"), raw: () => Buffer.from("out"), ...more });
const raises = (pythonType, message = "") => ({ pythonType, message: expect.stringContaining(message) });

afterEach(() => vi.restoreAllMocks());

describe("calls written straight to the pipe", () => {
  test.each([
    ["tap_txt", {}, raises("RuntimeError", 'Nearest: "tap_text"')],
    ["constructor", {}, raises("RuntimeError", "no helper")],
    ["__proto__", {}, raises("RuntimeError", "no helper")],
    ["scroll_until", { done: "x" }, raises("RuntimeError", "runs in the script")],
    ["tap", null, raises("TypeError")],
    ["tap", [1, 2], raises("TypeError")],
    ["tap", { x: 1 }, raises("TypeError", "x and y")],
    ["tap", { x: "Settings" }, raises("ValueError", "tap_text")],
    ["tap", { x: Number.NaN, y: 1 }, raises("TypeError")],
    ["long_press", { x: 1, y: JSON.parse("1e999") }, raises("TypeError", "finite")],
    ["long_press", { x: 1 }, raises("TypeError", "missing its argument y")],
    ["home", JSON.parse('{"__proto__": {"x": 1}}'), raises("TypeError", "no argument")],
    ["home", { _phone: "another" }, raises("PermissionError", "does not hold")],
    ["type_text", { text: "x".repeat(100_001) }, raises("ValueError", "at most 100000")],
    ["wait", { seconds: -1 }, raises("ValueError")],
    ["scroll", { direction: "sideways" }, raises("ValueError", "up, down, left, right")],
    ["scroll", { amount: 0 }, raises("ValueError")],
    ["swipe", { direction: "up", distance: 0 }, raises("ValueError")],
    ["drag", { x1: 1, y1: 1, x2: 9, y2: 9, steps: 1e8 }, raises("ValueError", "steps")],
    ["rotate", { to: "upside_down" }, raises("ValueError")],
    ["image_point", { x: 1, y: 1, image_size: [0, 5] }, raises("ValueError")],
    ["connect", { platform: "palm" }, raises("ValueError")],
    ["send", { op: "sh", kw: { cmd: "id" } }, raises("Unsupported", "android cannot 'sh'")],
    ["send", { op: "input.replace", kw: { s: "x" } }, raises("Unsupported")],
    ["send", { op: "file.push", kw: { path: "/x" } }, raises("Unsupported")],
    ["send", { op: "input.tap", kw: { x: 1, y: 1, z: 1 } }, raises("TypeError", 'no argument "z"')],
  ])("%s is refused, case %#", async (name, args, error) => {
    const phone = phoneWithTree({ "input.replace": () => {}, "file.push": () => {} });
    await expect(lend(phone).call(name, args)).rejects.toMatchObject(error);
    expect(phone.inputs).toEqual([]);
  });

  test("whatever the arguments, a call gives a result or an expected error, and no point off the screen", async () => {
    const quick = HELPERS.filter(({ name }) => !/^(wait|scroll_(to|screen))/.test(name));
    const value = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.integer({ min: -500, max: 2500 }), fc.constant("up"));
    const calls = fc.constantFrom(...quick).chain(({ name, params }) => {
      const fields = Object.fromEntries(params.map((param) => [param.name, value]));
      return fc.tuple(fc.constant(name), fc.record(fields, { requiredKeys: [] }));
    });
    const phone = phoneWithTree();
    const property = fc.asyncProperty(calls, async ([name, args]) => {
      await lend(phone)
        .call(name, args)
        .catch((error) => expect(error).toBeInstanceOf(HarnessError));
    });
    await fc.assert(property, { numRuns: 1500 });
    expect(phone.inputs.length).toBeGreaterThan(10);
    expect(phone.inputs.filter(({ x = 0, y = 0 }) => !(x >= 0 && x < 1000 && y >= 0 && y < 2000))).toEqual([]);
  });

  test("calls sent together run in turn, and none reaches the phone after a stop", async () => {
    const stopper = new AbortController();
    const phone = phoneWithTree({ "input.tap": () => stopper.abort() });
    const { call } = lend(phone, { signal: stopper.signal });
    await Promise.allSettled([call("tap_text", { query: "OK" }), call("home"), call("wait", { seconds: 600 })]);
    expect(phone.inputs.map(({ op }) => op)).toEqual(["input.tap"]);
  });
});

describe("a phone-only script", () => {
  test.each([
    'shell("id")',
    'send("raw", cmd="id")',
    'phone.send("r" + "aw", cmd="id")',
    'connect(serial="other")',
    'push_file("notes.txt")',
    'screenshot("shot.png")',
    'send("screen.capture", path="shot.png")',
  ])("is refused %s", async (code) => {
    const connect = vi.fn();
    const { error, sent } = await python(phoneWithTree(), code, { phoneOnly: true, connect });
    expect(error).toMatch(/^PermissionError: .* phone-only/);
    expect([sent, connect.mock.calls]).toEqual([[], []]);
  });

  test("only raw reaches past the phone among the ops", () => {
    expect(OPS.filter((op) => op.reachesHost).map((op) => op.name)).toEqual(["raw"]);
  });
});

test("connect() gives another phone, behind the same guards", async () => {
  const [own, other] = [phoneWithTree(), { ...phoneWithTree(), id: "second" }];
  const connect = vi.fn(async () => other);
  const code = `
    second = connect("android", serial="second")
    second.send("input.tap", x=1, y=2)
    tap(3, 4)
    second.send("input.tap", x=-1, y=2)
  `;
  expect((await python(own, code, { connect })).error).toMatch(/outside the screen/);
  expect(connect).toHaveBeenCalledWith({ platform: "android", serial: "second" });
  expect([other.inputs, own.inputs]).toMatchObject([[{ x: 1, y: 2 }], [{ x: 3, y: 4 }]]);
});

describe("one read serves the next call", () => {
  const reads = async (between) => {
    let clock = 0;
    let paused = false;
    vi.spyOn(performance, "now").mockImplementation(() => clock);
    const holdWhilePaused = async () => {
      const held = paused;
      paused = false;
      return held;
    };
    const { call, sent } = lend(phoneWithTree(), { holdWhilePaused });
    await call("screen");
    await between({ call, pass: (ms) => (clock += ms), pause: () => (paused = true) });
    await call("find_text", { query: "OK" });
    return sent.filter((op) => op === "tree").length;
  };

  test("within 100 ms", async () => expect(await reads(({ pass }) => pass(100))).toBe(1));

  test.each([
    ["later", ({ pass }) => pass(101)],
    ["later, though it served in between", async ({ call, pass }) => [pass(60), await call("ui"), pass(60)]],
    ["across an input", ({ call }) => call("home")],
    ["across a wait", ({ call }) => call("wait", { seconds: 0 })],
    ["across a shell command", ({ call }) => call("shell", { cmd: "true" })],
    ["across a pause", ({ pause }) => pause()],
  ])("but not %s", async (_, between) => expect(await reads(between)).toBe(2));
});

describe("a pause", () => {
  /** The owner takes the phone just after its first read, and leaves it showing `after`. */
  function interrupted(after) {
    let screen = showing("Keep", "Delete");
    let state = "unread";
    const tree = () => {
      if (state === "unread") state = "paused";
      return screen;
    };
    const holdWhilePaused = async () => {
      if (state !== "paused") return false;
      [state, screen] = ["resumed", after];
      return true;
    };
    const phone = fakePhone({ tree });
    return { inputs: phone.inputs, ...lend(phone, { holdWhilePaused }) };
  }

  test("holds every op, reads included", async () => {
    for (const name of ["screen", "screenshot", "home", "current_app"]) {
      const holdWhilePaused = vi.fn(() => new Promise(() => {}));
      const { call, sent } = lend(phoneWithTree({ "screen.capture": () => {}, "apps.current": () => {} }), {
        holdWhilePaused,
      });
      call(name);
      await expect.poll(() => holdWhilePaused.mock.calls.length).toBe(1);
      expect(sent).toEqual([]);
    }
  });

  test("between the read and the tap makes tap_text read again", async () => {
    const { call, inputs } = interrupted(showing("Delete", "Keep"));
    await call("tap_text", { query: "Keep" });
    expect(inputs).toEqual([{ op: "input.tap", x: 500, y: 450 }]);
  });

  test("refuses coordinates from before it only if the screen changed", async () => {
    const changed = interrupted(showing("Delete", "Keep"));
    await changed.call("screen");
    await expect(changed.call("tap", { x: 500, y: 300 })).rejects.toThrow(/changed while the owner/);
    expect(changed.inputs).toEqual([]);

    const same = interrupted(showing("Keep", "Delete"));
    await same.call("screen");
    await same.call("tap", { x: 500, y: 300 });
    expect(same.inputs).toHaveLength(1);
  });

  test.each([
    ["type_text", { text: "Oslo\nmore" }],
    ["press", { combo: "enter" }],
    ["tap", { x: 500, y: 300 }],
    ["tap_image_point", { x: 5, y: 5 }],
  ])("after an input refuses %s until the script has looked again", async (name, args) => {
    let paused = false;
    const holdWhilePaused = async () => {
      const held = paused;
      paused = false;
      return held;
    };
    const png = await sharp({ create: { width: 10, height: 20, channels: 3, background: "white" } })
      .png()
      .toBuffer();
    const phone = phoneWithTree({ "screen.capture": () => ({ png, bounds: { x: 0, y: 0, w: 1000, h: 2000 } }) });
    const { call } = lend(phone, { holdWhilePaused });
    await call("tap_text", { query: "OK" });
    paused = true;
    for (const _ of ["first", "again"]) await expect(call(name, args)).rejects.toThrow(/changed while the owner/);
    expect(phone.inputs).toHaveLength(1);
    await call("screen");
    await call(name, args);
    expect(phone.inputs.length).toBeGreaterThan(1);
  });
});
