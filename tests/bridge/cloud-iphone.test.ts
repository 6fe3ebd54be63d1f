import { expect, test } from "vitest";
import { describeWith, uvx } from "../support/components.ts";
import { never } from "../support/http.ts";
import { BOUNDS, PNG, startCloud } from "./cloud-service.ts";
import { bridgePids, capturesLeft, inSeconds, newBridge, scratchFolders, signal } from "./support.ts";

async function cloudIphone(ops = {}) {
  const cloud = await startCloud();
  Object.assign(cloud.ops, ops);
  cloud.attach();
  const bridge = newBridge();
  const open = () => bridge.attachedCloudPhone().open(signal);
  return { cloud, bridge, open, phone: await open() };
}

const tap = (phone, abort = signal) => phone.send("input.tap", { x: 10, y: 20 }, abort);
const failure = (promise) => promise.then(expect.unreachable, (error) => error);

describeWith(uvx, "a cloud iPhone through the real package", () => {
  test("carries the ops that its host offers, and leaves no capture behind", async () => {
    const { cloud, phone } = await cloudIphone();
    expect(phone).toMatchObject({ id: "cloud:s1", backend: "remote" });
    expect(await phone.send("screen.capture", {}, signal)).toEqual({ png: PNG, bounds: BOUNDS });
    expect(capturesLeft()).toEqual([]);
    expect(await phone.send("screen.text", { min_confidence: 0.3 }, signal)).toMatchObject([{ text: "Réglages" }]);
    expect(await phone.send("device.wake", {}, signal)).toEqual({ state: "ready", woke: true });

    const typed = { s: "naïve 👋\n\u2028\"'$(x)", delay: 0.03, keystrokes: false };
    await phone.send("input.text", typed, signal);
    await phone.send("apps.launch", { name: "Settings", fresh: true }, signal);
    expect(cloud.sent("input.text")).toEqual([typed]);
    expect(cloud.sent("apps.launch")).toEqual([{ name: "Settings", fresh: true }]);
  });

  test("rotates, resets its input and opens addresses where the host offers that", async () => {
    const calls = {
      "device.rotate": { to: "landscape_left" },
      "input.reset": {},
      "url.open": { url: "https://example.com" },
    };
    const { cloud, phone } = await cloudIphone(
      Object.fromEntries(Object.keys(calls).map((op) => [op, () => [200, { result: null }]])),
    );
    for (const [op, args] of Object.entries(calls)) {
      await phone.send(op, args, signal);
      expect(cloud.sent(op)).toEqual([args]);
    }
  });

  test("has no Back, whatever the host lists, and nothing that the host lacks", async () => {
    const { cloud, phone } = await cloudIphone({ "nav.home": () => [400, { error: "no Home", unsupported: true }] });
    for (const op of ["nav.back", "tree", "nav.home"]) {
      await expect(phone.send(op, {}, signal)).rejects.toMatchObject({ pythonType: "Unsupported" });
    }
    expect(cloud.sent("nav.back")).toEqual([]);
  });

  test("fills in nodes, marks password fields, and fails on an answer that is no tree", async () => {
    const box = { x: 5, y: 6, w: 7, h: 8 };
    let tree = [
      { text: "Sign in", desc: null, class: "Button", clickable: true, ...box },
      { class: "XCUIElementTypeSecureTextField", ...box },
    ];
    const { phone } = await cloudIphone({ tree: () => [200, { result: tree }] });
    expect(await phone.send("tree", {}, signal)).toMatchObject([
      { text: "Sign in", desc: "", hint: "", depth: 0, clickable: true, enabled: true, password: false, ...box },
      { text: "", editable: true, password: true },
    ]);
    tree = null;
    await expect(phone.send("tree", {}, signal)).rejects.toThrow(/makes no sense/);
  });

  test("a locked phone refuses an input for certain", async () => {
    const { phone } = await cloudIphone({ "input.tap": () => [409, { error: "RuntimeError: the iPhone is locked" }] });
    expect((await failure(tap(phone))).message).toBe("the iPhone is locked");
  });

  test.each([
    ["hangs up", () => undefined],
    ["fails", () => [502, { error: "bad gateway" }]],
  ])("an input is not repeated when the host %s, and its outcome is called unknown", async (_, answer) => {
    const { cloud, phone } = await cloudIphone({ "input.tap": answer });
    await expect(tap(phone)).rejects.toThrow(/took effect is unknown/);
    expect(cloud.sent("input.tap")).toHaveLength(1);
  });

  test("a session that the service lost, or a service that is down, is a plain error", async () => {
    const { cloud, phone, open } = await cloudIphone();
    cloud.sessions.clear();
    expect((await failure(tap(phone))).message).toMatch(/session is gone.*running$/);
    await phone.release();
    cloud.close();
    await expect(open()).rejects.toThrow(/could not reach the cloud phone/);
    expect(await bridgePids()).toEqual([]);
  });

  test("sends nothing once the session has expired in the middle of a run", async () => {
    const { cloud, phone } = await cloudIphone();
    cloud.record({ ...cloud.recorded(), expires_at: inSeconds(-1) });
    await expect(tap(phone)).rejects.toThrow(/s1 has expired/);
    expect(cloud.sent("input.tap")).toEqual([]);
  });

  test("keeps the grant and its address out of results and errors", async () => {
    const { cloud, phone } = await cloudIphone();
    cloud.ops["input.tap"] = () => [403, { error: `bad grant ${cloud.grant} for ${cloud.recorded().link.url}` }];
    expect((await failure(tap(phone))).message).toBe("bad grant [hidden] for [hidden]");
    expect(await phone.send("session.detail", {}, signal)).toBe("cloud phone at [hidden]");
  });

  test("one child serves run after run, until the grant is renewed", async () => {
    const { cloud, phone, open, bridge } = await cloudIphone();
    const first = await bridgePids();
    expect(first).not.toEqual([]);
    await phone.release();
    await expect(tap(phone)).rejects.toThrow();
    const again = await open();
    await tap(again);
    expect(await bridgePids()).toEqual(first);

    cloud.grant = "grant-renewed-5e";
    const session = cloud.recorded();
    cloud.record({ ...session, link: { ...session.link, token: cloud.grant } });
    await tap(again);
    expect(cloud.sent("input.tap")).toHaveLength(2);
    expect(await bridgePids()).not.toContain(first[0]);

    await bridge.close();
    expect([await bridgePids(), scratchFolders()]).toEqual([[], []]);
  });

  test.each(["abort", "release"])(
    "on %s with an op in flight, the child is gone before the phone is free",
    async (how) => {
      const { cloud, phone } = await cloudIphone({ "input.tap": () => never });
      const run = new AbortController();
      const inFlight = failure(tap(phone, run.signal));
      const queued = failure(tap(phone, run.signal));
      await expect.poll(() => cloud.sent("input.tap")).toHaveLength(1);
      if (how === "abort") run.abort();
      await phone.release();
      expect([await bridgePids(), scratchFolders()]).toEqual([[], []]);
      expect((await inFlight).message).toMatch(/took effect is unknown/);
      await queued;
      expect(cloud.sent("input.tap")).toHaveLength(1);
    },
  );

  test("the run after a failure learns anew what the host offers", async () => {
    const { cloud, phone, open } = await cloudIphone({ "input.tap": () => [500, { error: "restarting" }] });
    await failure(tap(phone));
    await phone.release();
    cloud.ops["nav.home"] = () => [200, { result: null }];
    expect((await open()).ops).toContain("nav.home");
  });

  test("a child that dies fails its op, and the next op gets a new one", async () => {
    const { cloud, phone } = await cloudIphone({ "input.tap": () => never });
    const inFlight = failure(tap(phone));
    await expect.poll(() => cloud.sent("input.tap")).toHaveLength(1);
    process.kill((await bridgePids())[0], "SIGKILL");
    expect((await inFlight).message).toMatch(/process stopped[\s\S]*unknown/);
    expect(await phone.send("session.state", {}, signal)).toBe("ready");
    expect(cloud.sent("input.tap")).toHaveLength(1);
  });
});
