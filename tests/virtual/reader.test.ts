import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { beforeAll, expect, test } from "vitest";
import { packagePath } from "../../src/package-path.ts";
import { READER } from "../../src/virtual/reader/package.ts";
import { freePort } from "../support/net.ts";
import { describePhone } from "./rig.ts";

const APK = packagePath("dist/reader/snapshot-helper.apk");
const INSTRUMENT = `am instrument -w -e sessionPort 7100 ${READER.runner}`;

describePhone("the resident reader", (rig) => {
  let port;
  beforeAll(async () => {
    port = await freePort();
    await rig.adb("forward", `tcp:${port}`, "tcp:7100");
  });

  async function start(command = INSTRUMENT) {
    const shell = rig.adb("shell", command);
    const [greeting] = await once(shell.stdout, "data");
    return { shell, greeting: String(greeting) };
  }

  function send(verb, payload) {
    const socket = connect(port, "127.0.0.1");
    socket.write(`${verb} 1 ${payload ? Buffer.from(JSON.stringify(payload)).toString("base64") : ""}\n`);
    return socket;
  }

  async function ask(verb, payload) {
    const reply = await text(send(verb, payload)).catch(() => "");
    if (!reply) return undefined;
    const [head, body] = reply.split("\n\n");
    return { ...Object.fromEntries(head.split("\n").map((line) => line.split(/=(.*)/, 2))), body };
  }

  test("shuts out the stock dump until it quits", async () => {
    const { shell, greeting } = await start();
    expect(greeting).toMatch(/sessionReady=true\n.*sessionCommands=input,.*\nINSTRUMENTATION_STATUS_CODE: 2\n$/s);
    expect(await rig.shell("uiautomator dump")).toMatchObject({ stderr: "Killed", exitCode: 137 });
    expect(await ask("quit")).toMatchObject({ ok: "true", requestId: "1" });
    expect((await shell).stdout).toContain("sessionEnded=true");
    expect((await rig.shell(`pidof ${READER.package}`)).exitCode).toBe(1);
    expect(await rig.dump()).toContain("<hierarchy");
  });

  test("its tree has every window, hidden nodes, and no false flags", async () => {
    await start();
    rig.phone.rotate(1);
    rig.phone.show("form");
    await ask("input", { kind: "fill", ...rig.centre("Company"), text: "好\u0001'" });
    const { body, ...headers } = await ask("snapshot-immediate");
    expect(headers).toMatchObject({ displayWidth: "2400", byteLength: String(Buffer.byteLength(body)) });
    expect([...body.matchAll(/window-type="(\d)"/g)].map((match) => match[1])).toEqual(["3", "3", "2", "1"]);
    expect(body).toContain('<hierarchy rotation="0">');
    expect(body).toContain('text="好\u0001&apos;"');
    expect(body).toMatch(/text="Submit"[^>]* visible-to-user="false"/);
    expect(body).not.toMatch(/clickable="false"|checkable|long-clickable/);
  });

  test("web content above the screen has negative bounds, or is missed until a restart", async () => {
    await start();
    rig.phone.show("browser/page");
    await rig.shell("input swipe 500 2000 500 400");
    expect((await ask("snapshot-immediate")).body).toMatch(/text="Example page"[^>]* bounds="\[48,-\d+\]/);
    rig.phone.faults.readerMissesWebContent = true;
    expect((await ask("snapshot-immediate")).body).not.toContain("Paragraph");
    await start();
    expect((await ask("snapshot-immediate")).body).toContain("Paragraph");
  });

  test("the seat map has 5,000 nodes, and a lower limit truncates it", async () => {
    rig.phone.show("seats");
    await start();
    expect(await ask("snapshot")).toMatchObject({ nodeCount: "5000", truncated: "false" });
    await start(INSTRUMENT.replace("-w", "-w -e maxNodes 100"));
    expect(await ask("snapshot")).toMatchObject({ nodeCount: "100", truncated: "true" });
  });

  test("a read straight after a tap shows the old screen", async () => {
    await start();
    rig.phone.timing.launch = 600_000;
    await ask("input", { kind: "tap", ...rig.centre("Notes") });
    expect((await ask("snapshot")).body).toContain("com.android.launcher3");
    expect(await ask("focus")).toMatchObject({ focusedPackage: "com.android.launcher3", windowType: "1" });
  });

  test("two samples at one point make a long press, and a bad plan injects nothing", async () => {
    await start();
    rig.phone.show("notes");
    const plan = (...offsets) => ({
      protocol: "android-touch-plan-v1",
      kind: "swipe",
      durationMs: 600,
      pointers: [{ pointerId: 0, samples: offsets.map((offsetMs) => ({ offsetMs, ...rig.centre("Trip ideas") })) }],
    });
    expect((await ask("gesture", plan(0, 0, 600))).message).toContain("strictly increasing");
    expect((await ask("gesture", plan(0, 500))).message).toContain("end at durationMs");
    expect(await ask("input", { kind: "fill", x: 5, y: 5, text: "x" })).toMatchObject({
      ok: "false",
      injected: "false",
    });
    await ask("gesture", plan(0, 600));
    expect(rig.phone.log.inputs).toMatchObject([{ kind: "long-press", hit: "Trip ideas" }]);
  });

  test.each([
    [39, true],
    [40, false],
  ])("a quick stroke with %i ms of silence before its last move flings: %s", async (silence, flings) => {
    await start();
    rig.phone.show("orders");
    const stroke = [1800, 1500, 1200, 879].map((y, frame) => ({ offsetMs: frame * 16, x: 500, y }));
    const durationMs = 48 + silence;
    const pointers = [{ pointerId: 0, samples: [...stroke, { ...stroke.at(-1), offsetMs: durationMs }] }];
    await ask("gesture", { protocol: "android-touch-plan-v1", kind: "swipe", durationMs, pointers });
    expect(rig.phone.screen().labels[1] !== "Order 7").toBe(flings);
  });

  test("a silent connection holds up the next", async () => {
    const { log } = rig.phone;
    const opened = () => log.services.filter((name) => name === "tcp:7100").length;
    await start();
    const silent = connect(port, "127.0.0.1");
    await expect.poll(opened).toBe(1);
    const second = ask("focus");
    await expect.poll(opened).toBe(2);
    await rig.shell("true");
    silent.write("viewport 0\n");
    await Promise.all([second, text(silent)]);
    expect(log.verbs).toEqual(["viewport", "focus"]);
  });

  test("hanging up before the reply ends it", async () => {
    const { shell } = await start();
    rig.phone.timing.readerCall = 1500;
    const socket = send("focus");
    await expect.poll(() => rig.phone.log.verbs).toEqual(["focus"]);
    socket.destroy();
    expect((await shell).stdout).toContain("Broken pipe");
    expect(rig.phone.readerRunning).toBe(false);
  });

  test("outlives its shell until it is force-stopped", async () => {
    const { shell } = await start();
    shell.kill();
    await shell;
    expect(await ask("focus")).toMatchObject({ ok: "true" });
    await rig.shell(`am force-stop ${READER.package}`);
    expect(await ask("focus")).toBeUndefined();
  });

  test.each([
    ["readerCrashBeforeInput", undefined, "launcher"],
    ["readerCrashAfterInput", undefined, "notes"],
    ["readerRefusesInput", expect.objectContaining({ injected: "false" }), "launcher"],
    ["readerMissingVerbs", expect.objectContaining({ message: "unknown session command" }), "launcher"],
  ])("a tap under %s", async (fault, reply, screen) => {
    rig.phone.faults[fault] = true;
    await start();
    expect(await ask("input", { kind: "tap", ...rig.centre("Notes") })).toEqual(reply);
    expect(rig.phone.screen().id).toBe(screen);
  });

  test.each([
    [{ faults: { automationTaken: true } }, "already registered!"],
    [{ faults: { readerPortTaken: true } }, "EADDRINUSE"],
    [{ reader: false }, "Unable to find instrumentation"],
  ])("does not start with %j", async (options, message) => {
    rig.phone.reset(options);
    expect(await rig.out(INSTRUMENT)).toContain(message);
    expect(rig.phone.readerRunning).toBe(false);
  });

  test("a stuck animation holds up its taps and not the shell's", async () => {
    await start();
    rig.phone.faults.stuckAnimationMs = 600_000;
    const socket = send("input", { kind: "tap", ...rig.centre("Notes") });
    await expect.poll(() => rig.phone.log.verbs).toEqual(["input"]);
    await rig.tap("Clock");
    expect(rig.phone.log.inputs).toMatchObject([{ hit: "Clock" }]);
    socket.destroy();
  });

  test("an install can wait for a prompt that nobody answers", async () => {
    rig.phone.reset({ reader: false, faults: { installHangs: 1 } });
    const installing = rig.adb("install", APK);
    await expect.poll(() => rig.phone.faults.installHangs).toBe(0);
    expect(await rig.out(`pm path ${READER.package}`)).toBe("");
    installing.kill();
    expect((await installing).isTerminated).toBe(true);
  });

  test("answers once when it is given no port", async () => {
    const output = await rig.out(`am instrument -w ${READER.runner}`);
    const chunks = [...output.matchAll(/payloadBase64=(.*)/g)].map((match) => Buffer.from(match[1], "base64"));
    expect(Buffer.concat(chunks).toString()).toMatch(/^<\?xml .*text="Settings".*<\/hierarchy>$/);
  });

  test("is the real APK, and can be removed, refused and installed", async () => {
    const listed = () => rig.out(`cmd package list packages --show-versioncode ${READER.package}`);
    expect(await rig.out(`sha256sum $(pm path ${READER.package} | grep -o '/.*')`)).toContain(READER.sha256);
    await rig.adb("uninstall", READER.package);
    rig.phone.faults.installRefused = 1;
    expect((await rig.adb("install", APK)).stderr).toContain("INSTALL_FAILED_USER_RESTRICTED");
    expect(await rig.out("echo junk | pm install -S 5")).toContain("INSTALL_PARSE_FAILED_NOT_APK");
    expect(await listed()).toBe("");
    await rig.adb("install", APK);
    expect(await listed()).toBe(`package:${READER.package} versionCode:21036`);
    rig.phone.reset({ reader: 22000 });
    expect((await rig.adb("install", "-r", APK)).stderr).toContain("INSTALL_FAILED_VERSION_DOWNGRADE");
  });
});
