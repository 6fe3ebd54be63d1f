import { once } from "node:events";
import { createServer } from "node:net";
import { userInfo } from "node:os";
import { expect, onTestFinished, test } from "vitest";
import { READER_APK } from "../../src/phone/android/resident/apk.ts";
import { takeLease } from "../../src/phone/lease.ts";
import { adb, describeWith } from "../support/components.ts";
import { computerWithAdb, newComputer, newPhone } from "./support.ts";

const containing = (text) => expect.stringContaining(text);
const saysVersion = (protocol, release) =>
  `echo "Android Debug Bridge version 1.0.${protocol}"; echo "Version ${release}"`;

test.runIf(process.platform === "linux")("a phone that this user may not open gets a udev rule", async () => {
  const computer = await newComputer();
  // No virtual phone is on USB, so this stands for the server's view of one.
  const server = createServer((socket) =>
    socket.once("data", (request) => {
      const state = computer.calls().at(-1)?.startsWith("udevadm trigger") ? "unauthorized" : "no permissions; see [x]";
      const answer = String(request).endsWith("version") ? "0029" : `ABC123 ${state} usb:1-2 transport_id:1\n`;
      socket.end(`OKAY${answer.length.toString(16).padStart(4, "0")}${answer}`);
    }),
  ).listen(Number(computer.env.ANDROID_ADB_SERVER_PORT), "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => once(server.close(), "close"));
  for (const name of ["groupadd", "usermod", "udevadm"]) computer.program(name);
  computer.program("tee", `/bin/cat > "${computer.home.path("rule")}"`);

  const only = ["--only", "usb-permissions"];
  expect((await computer.checks(only))["usb-permissions"]).toMatchObject({ status: "fail", fix: containing("| tee") });
  expect((await computer.checks([...only, "--fix", "--yes"]))["usb-permissions"].status).toBe("pass");
  expect(computer.home.read("rule")).toMatch(/^SUBSYSTEM=="usb".*ff4201.*TAG\+="uaccess"\n$/);
  expect(computer.calls()).toContain("tee /etc/udev/rules.d/51-phone-harness.rules");
});

describeWith(adb, "the doctor and Android phones", () => {
  test("clashing versions are named, and the server is left running", async () => {
    const computer = await computerWithAdb();
    const phone = await computer.attach();
    const old = computer.home.path("sdk/platform-tools/adb");
    computer.program(old, saysVersion(39, "26.0.0"));
    expect((await computer.checks(["--only", "adb-versions"]))["adb-versions"].status).toBe("pass");
    for (const env of [{ ANDROID_HOME: computer.home.path("sdk") }, { PHONE_HARNESS_ADB: old }]) {
      const found = await computer.checks(["--only", "adb-versions,phone"], env);
      expect(found["adb-versions"]).toMatchObject({ status: "warn", detail: containing("adb is 1.0.39") });
      expect(found.phone.detail).toContain(phone.address);
    }
    expect(new Set(computer.calls())).toEqual(new Set(["adb version"]));
  });

  test("each phone has its own state, and a choice among several is no failure", async () => {
    const computer = await computerWithAdb();
    const [first, second] = [await computer.attach(), await computer.attach()];
    const third = await computer.attach({ faults: { unauthorized: true } });
    expect(await computer.checks(["android"])).toMatchObject({
      exitCode: 0,
      [`phones:${first.address}`]: { status: "pass", detail: containing("Android 1") },
      [`phones:${third.address}`]: { status: "warn", fix: containing("Allow USB debugging") },
      phone: { status: "warn", detail: containing("More than one") },
      screenshot: { status: "skip" },
    });
    expect((await computer.checks(["--phone", second.address])).screenshot.detail).toContain(second.address);
    expect(first.log.services.join()).not.toContain("screencap");
  });

  test("a held, unreadable, blocked, broken or locked phone is never a pass", async () => {
    const computer = await computerWithAdb();
    const phone = await computer.attach();
    const shot = async () => (await computer.checks(["--only", "screenshot"])).screenshot;
    const { signal } = new AbortController();
    const lease = await takeLease({ phone: phone.address, holder: "an agent", runId: "r", signal });
    expect(await shot()).toMatchObject({ status: "warn", detail: containing("an agent holds") });
    expect(phone.log.services.join()).not.toContain("screencap");
    lease.release();
    phone.faults.dumpNotIdle = true;
    expect(await shot()).toMatchObject({ status: "warn", detail: containing("read failed") });
    computer.home.write("config/settings.json", { blockedApps: [phone.screen().package] });
    expect(await shot()).toMatchObject({ status: "warn", detail: containing("No screenshot") });
    computer.home.write("config/settings.json", {});
    phone.faults.damagedScreenshot = true;
    expect(await shot()).toMatchObject({ status: "fail" });
    phone.lock();
    expect(await shot()).toMatchObject({ status: "warn", detail: containing("is locked") });
  });

  test("with no phone, an unattended run fails rather than wait", async () => {
    const found = await (await computerWithAdb()).checks(["--only", "phone", "--fix", "--yes"]);
    expect(found).toMatchObject({ exitCode: 1, phone: { status: "fail", fix: containing("USB debugging") } });
  });

  test("the walk through USB debugging follows the phone's state", async () => {
    const computer = await computerWithAdb();
    const terminal = computer.terminal(["--only", "phone,screenshot"]);
    await terminal.answer("Attach a phone now?", "y");
    await terminal.answer("USB or Wi-Fi?", "");
    await terminal.waitFor(/Build number.*does not see the phone yet/s);
    const phone = await computer.attach({ faults: { unauthorized: true } });
    await terminal.waitFor("Allow USB debugging?");
    phone.authorize();
    expect((await terminal.exited).exitCode).toBe(0);
    expect(terminal.text()).toContain("[ ok ] screenshot");
  });

  test("Enter ends the wait", async () => {
    const computer = await computerWithAdb();
    await computer.attach({ faults: { unauthorized: true } });
    const terminal = computer.terminal(["--only", "phone"]);
    await terminal.answer("Watch the phone now?", "y");
    await terminal.answer("Press Enter", "");
    expect((await terminal.exited).exitCode).toBe(1);
  });

  async function startPairing(release) {
    const computer = await newComputer();
    await computer.realAdb("start-server");
    const pair = 'printf "Enter pairing code: "; read code; [ "$code" = 123456 ]';
    computer.program("adb", `if [ "$1" = pair ]; then ${pair}; else ${saysVersion(41, release)}; fi`);
    const terminal = computer.terminal(["--only", "phone"]);
    await terminal.answer("Attach a phone now?", "y");
    await terminal.answer("USB or Wi-Fi?", "w");
    return { computer, terminal };
  }

  test("the walk through Wi-Fi pairs and connects", async () => {
    const phone = await newPhone();
    const { computer, terminal } = await startPairing("35.0.2");
    await terminal.answer("under the code", "nonsense");
    await terminal.answer("as the phone shows it", "127.0.0.1:37105");
    await terminal.answer("Enter pairing code", "123456");
    await terminal.answer("the port differs", phone.address);
    expect((await terminal.exited).exitCode).toBe(0);
    expect(computer.calls()).toContain("adb pair 127.0.0.1:37105");
  });

  test("an adb too old to pair gets a pointer to a newer one", async () => {
    const { terminal } = await startPairing("29.0.6-debian");
    await terminal.waitFor(/29\.0\.6 is too old to pair.*platform-tools/);
    expect((await terminal.exited).exitCode).toBe(1);
  });

  test("the reader is offered for each phone with its costs, and can be removed", async () => {
    const computer = await computerWithAdb();
    const [wanted, other] = [await computer.attach({ reader: false }), await computer.attach({ reader: false })];
    const readerPhones = () => JSON.parse(computer.home.read("config/settings.json")).residentReader;
    const hasApp = (phone) => phone.device.packages.has(READER_APK.packageName);
    const terminal = computer.terminal(["--only", "reader"]);
    await terminal.waitFor(/any app on the phone.*Turn it on for/s);
    for (const phone of terminal.shows(`for ${wanted.address}`) ? [wanted, other] : [other, wanted]) {
      await terminal.answer(`Turn it on for ${phone.address}`, phone === wanted ? "y" : "n");
    }
    await terminal.exited;
    expect([readerPhones(), hasApp(wanted), hasApp(other)]).toEqual([[wanted.address], true, false]);

    expect((await computer.checks(["--phone", wanted.address])).screenshot.status).toBe("pass");
    expect(wanted.log.verbs).not.toEqual([]);
    expect((await computer.doctor(["--remove-reader", "--phone", wanted.address])).exitCode).toBe(0);
    expect([readerPhones(), hasApp(wanted)]).toEqual([[], false]);
  });

  test("a phone that refuses the reader's app leaves it off", async () => {
    const computer = await computerWithAdb();
    await computer.attach({ reader: false, faults: { installRefused: true } });
    const terminal = computer.terminal(["--only", "reader"]);
    await terminal.answer("Turn it on for", "y");
    await terminal.exited;
    expect(terminal.text()).toContain("stays off");
    expect(computer.home.read("config/settings.json")).toBeUndefined();
  });

  test("a blocked package that the phone lacks is named, with the nearest that it has", async () => {
    const computer = await computerWithAdb();
    const phone = await computer.attach();
    const finding = async (blockedApps) => {
      computer.home.write("config/settings.json", { blockedApps });
      return (await computer.checks(["--only", "blocked-apps"]))[`blocked-apps:${phone.address}`];
    };
    expect(await finding(["com.example.bank", "Notes", "ios:com.apple.Wallet"])).toMatchObject({ status: "pass" });
    expect(await finding(["com.exmaple.bank", "com.android.settings"])).toMatchObject({
      status: "warn",
      detail: containing(": com.exmaple.bank (nearest: com.example.bank)."),
    });
    expect((await computer.doctor(["--report"])).stdout).not.toContain("bank");
  });

  test("the report has versions and times, and nothing private", async () => {
    const computer = await computerWithAdb();
    const phone = await computer.attach();
    computer.home.write("config/settings.json", { names: { grandma: phone.address } });
    computer.home.write(
      "openclaw/openclaw.json",
      '{ gateway: { token: "s3cret" }, agents: { entries: { diary: {} } } }',
    );
    const secrets = [phone.address, phone.serial, "grandma", "s3cret", "diary", "/", userInfo().username];
    for (const format of [[], ["--json"]]) {
      const { stdout, stderr } = await computer.doctor(["--report", ...format]);
      expect(stdout).toMatch(/Virtual Phone, Android \d+.*screenshot \d+ ms, read \d+ ms/s);
      for (const secret of secrets) expect(stdout + stderr).not.toContain(secret);
      for (const label of phone.screen().labels.filter((text) => /^\D{6,}$/.test(text))) {
        expect(stdout).not.toContain(label);
      }
    }
  });
});
