import { statSync } from "node:fs";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { runCloudCommand } from "../../src/phone/bridge/cloud-command.ts";
import { defaultPlatform, primaryAndroid } from "../../src/settings/package-files.ts";
import { freshHome, setEnv } from "../support/home.ts";
import { inSeconds, newBridge, signal } from "./support.ts";

const iphone = (sid, seconds = 600) => ({
  sid,
  label: "iPhone 15",
  platform: "ios",
  expires_at: inSeconds(seconds),
  link: { kind: "control", url: "http://127.0.0.1:9/control", token: "secret-grant" },
});
const android = (sid, seconds = 600) => ({
  sid,
  platform: "android",
  expires_at: inSeconds(seconds),
  link: { kind: "adb", host: "127.0.0.1", port: 7001, code: "secret-code" },
});

/** With no uv to be found, so that nothing here can depend on a child. */
function withCloudFile(content) {
  const home = freshHome();
  setEnv({ PATH: "" });
  if (content) home.write("state/cloud.json", content);
  return home;
}

const attached = () => newBridge().attachedCloudPhone();

describe("cloud phones on record", () => {
  test("none is attached on a computer that never rented one, and nothing is written", () => {
    const home = withCloudFile();
    expect(attached()).toBeUndefined();
    expect(home.read("state/cloud-attachment.json")).toBeUndefined();
  });

  test("the list has time left, billing and the adb address, and no credential", async () => {
    const home = withCloudFile({ session: android("a1"), sessions: { i1: iphone("i1"), old: android("old", -5) } });
    const before = home.read("state/cloud.json");
    const phones = (await newBridge().list()).filter(({ id }) => id !== "iphone");
    expect(phones).toMatchObject([
      { id: "cloud:a1", kind: "cloud-android", state: "ready", billedPerMinute: true, adbAddress: "127.0.0.1:7001" },
      { id: "cloud:i1", kind: "cloud-iphone", model: "iPhone 15", billedPerMinute: false },
    ]);
    expect(phones[0].expiresAt / 1000).toBeCloseTo(JSON.parse(before).session.expires_at, 1);
    expect(JSON.stringify(phones) + home.read("state/cloud-attachment.json")).not.toContain("secret");
    expect(statSync(home.path("state/cloud-attachment.json")).mode & 0o777).toBe(0o600);
    expect(home.read("state/cloud.json")).toBe(before);
  });

  test("an older file, with the adb link on the session itself, still works", () => {
    withCloudFile({ session: { sid: "a1", kind: "emulator", host: "127.0.0.1", port: 7002, code: "c" } });
    expect(attached()).toMatchObject({ id: "cloud:a1", state: "ready", adbAddress: "127.0.0.1:7002" });
  });

  test.each([
    ["ab", "cloud:ab"],
    ["abc", "cloud:abcd"],
  ])("PHONE_HARNESS_SESSION=%s chooses %s", (wanted, id) => {
    withCloudFile({ session: android("x"), sessions: { abcd: iphone("abcd"), ab: iphone("ab") } });
    setEnv({ PHONE_HARNESS_SESSION: wanted });
    expect(attached().id).toBe(id);
  });

  test.each([
    ["a", /matches 2 cloud sessions/],
    ["zz", /matches 0 cloud sessions/],
    ["old", /old has expired/],
  ])("PHONE_HARNESS_SESSION=%s is an error", (wanted, message) => {
    withCloudFile({ session: android("a1"), sessions: { a2: iphone("a2"), old: iphone("old", -5) } });
    setEnv({ PHONE_HARNESS_SESSION: wanted });
    expect(attached).toThrow(message);
  });
});

describe("a cloud phone that has ended", () => {
  beforeAll(() => void vi.spyOn(console, "log").mockReturnValue());

  test.each([
    ["expired", { session: iphone("s1", -1) }, /s1 has expired/],
    ["lost", { gone: { sid: "s1", cause: "unreachable" } }, /s1 is lost/],
    ["lost", { session: { sid: "s1", link: { kind: "unheard-of" } } }, /s1 is lost/],
  ])("is %s until the owner stops it, even once the package has erased it", async (state, content, message) => {
    const home = withCloudFile(content);
    expect(attached).toThrow(message);
    home.write("state/cloud.json", { version: 1 });
    expect(attached).toThrow(message);
    expect((await newBridge().list())[0]).toMatchObject({ id: "cloud:s1", state });

    expect(await runCloudCommand(["stop"], false)).toBe(0);
    expect(attached()).toBeUndefined();
  });

  test("stays stopped while the package keeps its expired record", async () => {
    withCloudFile({ session: iphone("s1", -1) });
    await runCloudCommand(["stop"], false);
    expect(attached()).toBeUndefined();
  });

  test("gives way to a newly attached one, which is guarded in its turn", async () => {
    const home = withCloudFile({ session: iphone("s1", -1) });
    await runCloudCommand(["stop"], false);
    home.write("state/cloud.json", { session: iphone("s2") });
    expect(attached().id).toBe("cloud:s2");
    home.write("state/cloud.json", {});
    expect(attached).toThrow(/s2 is lost/);
  });

  test("is not replaced by the next attached one after it was chosen", async () => {
    const home = withCloudFile({ session: iphone("s1") });
    const chosen = attached();
    home.write("state/cloud.json", { session: iphone("s2") });
    await expect(chosen.open(signal)).rejects.toThrow(/s1 is lost/);
  });

  test.each(['{"session": {"link": {"token": secret-grant}}}', "", "[]", '{"session": 3}'])(
    "an unreadable record is an error that quotes none of it: %s",
    (content) => {
      const home = withCloudFile();
      home.write("state/cloud.json", content);
      expect(attached).toThrow(/cloud\.json/);
      expect(attached).not.toThrow(/secret/);
    },
  );
});

describe("this computer's phone", () => {
  test("the platform comes from the variable, else the package's config, else the OS", () => {
    const home = freshHome();
    setEnv({ PHONE_HARNESS_PLATFORM: undefined });
    expect(defaultPlatform()).toBe(process.platform === "darwin" ? "ios" : "android");
    home.write("config/config.json", '\ufeff{"platform": "ios"}\r\n');
    expect(defaultPlatform()).toBe("ios");
    setEnv({ PHONE_HARNESS_PLATFORM: "android" });
    expect(defaultPlatform()).toBe("android");
    setEnv({ PHONE_HARNESS_PLATFORM: "symbian" });
    expect(defaultPlatform).toThrow(/PHONE_HARNESS_PLATFORM is "symbian"/);
  });

  test("the primary Android is named by its hardware serial", () => {
    const home = freshHome();
    expect(primaryAndroid()).toBeUndefined();
    home.write("state/devices.json", { android: { primary: "pixel", phones: { pixel: { serial: "3A1F" } } } });
    expect(primaryAndroid()).toBe("3A1F");
  });

  test.skipIf(process.platform === "darwin")("there is no mirrored iPhone off a Mac", async () => {
    freshHome();
    expect(await newBridge().list()).toEqual([]);
    expect(() => newBridge().iphone()).toThrow(/needs a Mac/);
  });
});
