import { expect, test } from "vitest";
import { findPython } from "../../src/script/python.ts";
import { ACCESS_TOKEN, startCloud } from "../bridge/cloud-service.ts";
import { cli } from "../support/cli.ts";
import { describeWith, uvx } from "../support/components.ts";
import { freePort } from "../support/net.ts";
import { newComputer } from "./support.ts";

const containing = (text) => expect.stringContaining(text);

/** A Mac whose answer about permissions is the file `granted`. */
async function newMac() {
  const python = await findPython();
  const mac = await newComputer({ python: false });
  mac.pretend('Object.defineProperty(process, "platform", { value: "darwin" })');
  mac.program(
    "python3",
    `case "$*" in *mac_permissions.py) /bin/cat "$HOME/granted";; *sys.executable*) printf %s "$0";; *) exec "${python}" "$@";; esac`,
  );
  const grant = (granted) =>
    mac.home.write("granted", { program: "/Applications/OpenClaw.app/Contents/MacOS/OpenClaw", ...granted });
  grant({ accessibility: true, screenRecording: false });
  mac.program("open");
  return { ...mac, grant, opened: () => mac.calls().filter((call) => call.startsWith("open")) };
}

test("a missing macOS permission names the app, and unattended nothing waits for it", async () => {
  const mac = await newMac();
  expect(await mac.checks(["ios", "--only", "accessibility,screen-recording", "--fix", "--yes"])).toMatchObject({
    exitCode: 1,
    accessibility: { status: "pass" },
    "screen-recording": { status: "fail", fix: containing("turn on /Applications/OpenClaw.app,") },
  });
  expect(mac.opened()).toEqual([]);
});

test("on a terminal it opens the right pane and waits for the grant", async () => {
  const mac = await newMac();
  const terminal = mac.terminal(["ios", "--only", "screen-recording"]);
  await terminal.answer("wait for the grant?", "y");
  await terminal.waitFor("Not granted yet");
  mac.grant({ screenRecording: true });
  expect((await terminal.exited).exitCode).toBe(0);
  expect(mac.opened()).toEqual([expect.stringMatching(/systempreferences:.*\?Privacy_ScreenCapture$/)]);
});

test.skipIf(process.platform === "darwin")("an iPhone needs a Mac with iPhone Mirroring, and uv", async () => {
  expect(await (await newComputer()).checks(["ios"])).toMatchObject({
    uv: { status: "fail" },
    adb: { status: "skip" },
    phone: { status: "fail", detail: containing("needs a Mac") },
  });
  const found = await (await newMac()).checks(["ios", "--only", "iphone-mirroring"]);
  expect(found["iphone-mirroring"]).toMatchObject({ status: "fail", fix: containing("macOS 15") });
});

describeWith(uvx, "the doctor and the cloud", () => {
  async function checks(only, env = {}) {
    const { stdout } = await cli(["doctor", "cloud", "--only", only, "--json"], { env });
    expect(stdout).not.toMatch(new RegExp(`${ACCESS_TOKEN}|owner@`));
    return JSON.parse(stdout).checks;
  }

  test("signed out, signed in, offline and refused are told apart", async () => {
    const cloud = await startCloud();
    expect(await checks("cloud-sign-in")).toMatchObject([{ status: "fail", fix: "phone-harness cloud login" }]);
    cloud.signIn();
    expect(await checks("cloud-sign-in")).toMatchObject([{ status: "pass" }]);
    const offline = { PHONE_HARNESS_CLOUD_API: `http://127.0.0.1:${await freePort()}` };
    expect(await checks("cloud-sign-in", offline)).toMatchObject([{ status: "warn", detail: containing("Offline") }]);
    expect(await checks("cloud-sign-in", { PHONE_HARNESS_API_KEY: "revoked" })).toMatchObject([{ status: "fail" }]);
  });

  test("it rents nothing, photographs an attached phone, and takes no other for one that has expired", async () => {
    const cloud = await startCloud();
    expect(await checks("phone,screenshot")).toMatchObject([{ status: "warn" }, { status: "skip" }]);
    expect(cloud.sessions.size).toBe(0);
    cloud.attach("ios");
    const [, shot] = await checks("phone,screenshot", { PHONE_HARNESS_PLATFORM: "android" });
    expect(shot).toMatchObject({ status: "pass", detail: containing("390x844") });
    cloud.attach("ios", -1);
    expect(await checks("phone,screenshot")).toMatchObject([{ status: "fail" }, { status: "skip" }]);
  });
});
