import { writeFileSync } from "node:fs";
import { join } from "node:path";
import dedent from "dedent";
import { afterAll, beforeAll, beforeEach, expect } from "vitest";
import { helperPrelude } from "../../src/helpers/prelude.ts";
import { HelperSession } from "../../src/helpers/session.ts";
import { AndroidDevice } from "../../src/phone/android/device.ts";
import { directLink } from "../../src/phone/android/direct.ts";
import { ScriptRunner } from "../../src/script/runner.ts";
import { startVirtualPhone } from "../../src/virtual/serve.ts";
import { scratch } from "../support/home.ts";

/** What the core lends a run, recording the ops that reach `phone`, the notes and the screenshots. */
export function lend(phone, { blockedApps = [], allowPasswords = false, ...overrides } = {}) {
  const [sent, notes, screenshots] = [[], [], []];
  const recorded = {
    ...phone,
    send: (op, args, signal) => {
      sent.push(op);
      return phone.send(op, args, signal);
    },
  };
  const context = {
    phone: async () => recorded,
    connect: async () => recorded,
    phoneOnly: false,
    signal: new AbortController().signal,
    rules: () => ({ blockedApps, allowPasswords }),
    holdWhilePaused: async () => false,
    saveScreenshot: async ({ png }) => {
      screenshots.push(join(scratch(), "screen.png"));
      writeFileSync(screenshots.at(-1), png);
      return screenshots.at(-1);
    },
    note: (text) => notes.push(text),
    memory: new Map(),
    ...overrides,
  };
  const session = new HelperSession(context);
  return { call: (name, args = {}) => session.call(name, args), sent, notes, screenshots };
}

/** Runs real Python scripts against any phone. `run` expects them to succeed. */
export function usePython() {
  const runner = new ScriptRunner({ prelude: helperPrelude(), client: "cli", workspace: scratch(), spare: true });
  afterAll(() => runner.close());
  return async (phone, code, options = {}) => {
    const lent = lend(phone, options);
    const end = await runner.run({
      code: dedent.withOptions({ escapeSpecialCharacters: false })(code),
      confined: false,
      signal: new AbortController().signal,
      call: lent.call,
      onOutput() {},
      onStart() {},
    });
    const error = end.stderr.slice(end.stderr.search(/^(\w+Error|Unsupported)\b/m)).trim();
    return { ...lent, ...end, error, out: end.stdout.trim() };
  };
}

/** A virtual phone, as new for each test, behind the Android driver. */
export function useAndroid({ resident = true } = {}) {
  const python = usePython();
  const android = {
    virtual: undefined,
    async attempt(code, options) {
      const phone = device.open();
      return python(phone, code, options).finally(() => phone.release());
    },
    async run(code, options) {
      const result = await android.attempt(code, options);
      expect(result.stderr).toBe("");
      return result;
    },
    taps: () => android.virtual.log.inputs.filter((input) => input.kind === "tap").map((input) => input.hit),
  };
  let device;
  let link;
  beforeAll(async () => {
    android.virtual = await startVirtualPhone();
    link = directLink("virtual", android.virtual.port);
    device = new AndroidDevice({
      link,
      readerWanted: () => resident,
      describe: async () => "virtual device",
      adbState: async () => "no-device",
    });
  });
  beforeEach(() => android.virtual.reset({ keepReader: true }));
  afterAll(async () => {
    await device.close();
    await link.close();
    await android.virtual.close();
  });
  return android;
}

/** A phone that has only the ops given. Inputs are kept in `inputs`. */
export function fakePhone(handlers, { backend = "android", bounds = { x: 0, y: 0, w: 1000, h: 2000, id: 1 } } = {}) {
  const inputs = [];
  const silent = ["input.tap", "input.press", "input.drag", "input.scroll", "input.keys", "input.text", "nav.home"];
  const all = {
    ...Object.fromEntries(silent.map((op) => [op, () => {}])),
    "screen.require": () => bounds,
    ...handlers,
  };
  const send = async (op, args) => {
    if (/^(input|nav)\./.test(op)) inputs.push({ op, ...args });
    return all[op](args);
  };
  return { id: "fake", backend, ops: new Set(Object.keys(all)), send, release: async () => {}, inputs };
}

export function node(fields) {
  const strings = { text: "", desc: "", hint: "", id: "", class: "android.view.View", package: "com.example.app" };
  const flags = ["clickable", "checkable", "checked", "editable", "focused", "selected", "scrollable", "password"];
  const place = { depth: 1, x: 500, y: 500, w: 800, h: 100 };
  return { ...strings, ...Object.fromEntries(flags.map((flag) => [flag, false])), enabled: true, ...place, ...fields };
}

/** A full-screen window that holds these nodes, one under another unless they say where they are. */
export function windowOf(children, root = {}) {
  const window = node({ depth: 0, x: 500, y: 1000, w: 1000, h: 2000, ...root });
  return [window, ...children.map((child, row) => node({ y: 300 + 150 * row, package: window.package, ...child }))];
}

/** The reference on the line of an outline that contains `text`. */
export function refOf(outline, text) {
  const line = outline.split("\n").find((line) => line.includes(text));
  expect(line, outline).toMatch(/^\w{5} /);
  return line.slice(0, 5);
}
