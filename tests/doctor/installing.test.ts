import { expect, test } from "vitest";
import { adb, describeWith } from "../support/components.ts";
import { newComputer, newPhone } from "./support.ts";

const FIX = ["--fix", "--yes"];
const WINGET = "--accept-source-agreements --accept-package-agreements";

test.each([
  ["apt-get", /^apt-get update && apt-get install -y adb$/, /recommends pipx && pipx install uv && pipx ensurepath$/],
  ["dnf", /^dnf install -y android-tools$/, /^dnf install -y uv$/],
  ["pacman", /^pacman -S --needed --noconfirm android-tools$/, /--noconfirm uv$/],
  ["brew", /^brew install --cask android-platform-tools$/, /^brew install uv$/],
  ["winget", `--id Google.PlatformTools ${WINGET}`, `--id astral-sh.uv ${WINGET}`],
  ["no-package-manager", "developer.android.com", "docs.astral.sh"],
])("with %s, the fix is its own command, and nothing runs unasked", async (manager, forAdb, forUv) => {
  const computer = await newComputer();
  computer.program(manager);
  const found = await computer.checks(["--only", "adb,uv", "--fix"]);
  expect(found.adb).toMatchObject({ status: "fail", fix: expect.stringMatching(forAdb) });
  expect(found.uv).toMatchObject({ status: "warn", fix: expect.stringMatching(forUv) });
  expect(computer.calls()).toEqual([]);
});

test("--yes without --fix changes nothing", async () => {
  const computer = await newComputer();
  computer.program("dnf");
  expect((await computer.doctor(["--only", "adb", "--yes"])).stdout).toContain("--fix --yes");
  expect(computer.calls()).toEqual([]);
});

test("uv comes through pipx where apt has none, and only once though its folder is not on PATH yet", async () => {
  const computer = await newComputer();
  computer.program("apt-get", '[ "$1" = install ]');
  computer.program("pipx", '/bin/mkdir -p "$HOME/.local/bin"; : > "$HOME/.local/bin/uvx"');
  const expected = [
    "apt-get update",
    "apt-get install -y --no-install-recommends pipx",
    "pipx install uv",
    "pipx ensurepath",
  ];
  for (const _run of [1, 2]) {
    expect((await computer.checks(["--only", "uv", ...FIX])).uv.detail).toContain("not on PATH");
    expect(computer.calls()).toEqual(expected);
  }
});

test("sudo is shown, and unattended it cannot wait for a password", async () => {
  const computer = await newComputer();
  computer.pretend("process.getuid = () => 1000");
  computer.program("dnf");
  expect((await computer.checks(["--only", "adb", ...FIX])).adb.fix).toBe("As root: dnf install -y android-tools");
  computer.program("sudo", "read password; exit 1");
  const terminal = computer.terminal(["--only", "adb", ...FIX]);
  expect((await terminal.exited).exitCode).toBe(1);
  expect(terminal.text()).toMatch(/\$ sudo dnf install -y android-tools\n.*leave out --yes/);
  expect(computer.calls()).toEqual(["sudo -n dnf install -y android-tools"]);
});

test.each([
  ["Enter", "\r", { exitCode: 1 }],
  ["Ctrl-D", "\x04", { exitCode: 1 }],
  ["Ctrl-C", "\x03", { signal: 2 }],
])("%s at the question installs nothing", async (_key, sequence, end) => {
  const computer = await newComputer();
  computer.program("dnf");
  const terminal = computer.terminal(["--only", "adb"]);
  await terminal.waitFor("Run this? [y/N]");
  terminal.press(sequence);
  expect(await terminal.exited).toMatchObject(end);
  expect(computer.calls()).toEqual([]);
});

test("a wrong PHONE_HARNESS_ADB is not mended by installing", async () => {
  const computer = await newComputer();
  computer.program("dnf");
  const found = await computer.checks(["--only", "adb", ...FIX], { PHONE_HARNESS_ADB: "/nowhere/adb" });
  expect(found.adb).toMatchObject({ status: "fail", fix: "Correct PHONE_HARNESS_ADB, or unset it." });
  expect(computer.calls()).toEqual([]);
});

describeWith(adb, "installing adb", () => {
  test("--fix --yes installs it and reaches the phone, and a second run changes nothing", async () => {
    const computer = await newComputer();
    const phone = await newPhone({ reader: false });
    computer.program("apt-get", `echo chatter; [ "$3" = adb ] && ${computer.providing("adb", adb.path)}`);
    computer.link("tesseract", "/bin/echo");
    for (const _run of [1, 2]) {
      const found = await computer.checks(["android", ...FIX], { ANDROID_SERIAL: phone.address });
      expect(found).toMatchObject({ exitCode: 0, adb: { status: "pass" }, screenshot: { status: "pass" } });
      expect(computer.calls()).toEqual(["apt-get update", "apt-get install -y adb"]);
    }
    expect(computer.home.read("config/settings.json")).toBeUndefined();
    expect(phone.log.services.join()).not.toContain("package install");
    expect(phone.log.inputs).toEqual([]);
  });

  test("on a terminal it shows the command, asks, runs it and checks again", async () => {
    const computer = await newComputer();
    computer.program("brew", computer.providing("adb", adb.path));
    const terminal = computer.terminal(["--only", "adb"]);
    await terminal.answer(/brew install --cask android-platform-tools\nRun this\?/, "y");
    expect((await terminal.exited).exitCode).toBe(0);
    expect(terminal.text()).toMatch(/Checked again:\n\[ ok \] adb: adb \d/);
  });
});
