import { describe, expect, test } from "vitest";
import { iconsNamed } from "../../src/phone/android/app-drawer.ts";
import { parseDeviceList } from "../../src/phone/android/device-list.ts";
import { parseVisiblePackages } from "../../src/phone/android/foreground.ts";
import { extractHierarchy, parseHierarchy } from "../../src/phone/android/hierarchy.ts";
import { parseLaunchers } from "../../src/phone/android/packages.ts";
import { parseWindowState, parseWmSize } from "../../src/phone/android/window-state.ts";
import { haveCaptures, listCaptures as list, readCapture as read } from "../support/captures.ts";

const nodesOf = (name) => parseHierarchy(extractHierarchy(read(`trees/${name}`))).nodes;
const labelsOf = (name) => nodesOf(name).flatMap((node) => [node.text, node.desc]);

describe.skipIf(!haveCaptures)("output of real phones", () => {
  test.each(list("trees"))("%s gives exactly the elements that have an area, at their centres", (name) => {
    const expected = [...read(`trees/${name}`).matchAll(/ bounds="\[(\d+),(\d+)\]\[(\d+),(\d+)\]"/g)]
      .map((match) => match.slice(1).map(Number))
      .filter(([left, top, right, bottom]) => right > left && bottom > top)
      .map(([left, top, right, bottom]) => [(left + right) >> 1, (top + bottom) >> 1, right - left, bottom - top]);
    expect(expected.length).toBeGreaterThan(3);
    expect(nodesOf(name).map(({ x, y, w, h }) => [x, y, w, h])).toEqual(expected);
    expect(labelsOf(name).join()).not.toMatch(/&(#\d+|amp|quot);|\uFFFD/);
  });

  test("emoji, quotes, line breaks and Chinese are decoded", () => {
    expect(labelsOf("compose-emoji-single-quoted.xml").join()).toMatch(/[\u{10000}-\u{10FFFF}]/u);
    expect(labelsOf("compose-emoji-single-quoted.xml").join()).toContain('"');
    expect(labelsOf("flutter-chinese-multiline.xml").join()).toMatch(/\p{Script=Han}\n/u);
  });

  test.each(["appium-login-password.xml", "react-native-password-inverted-bounds.xml"])(
    "%s has a password field",
    (name) => {
      expect(nodesOf(name).filter((node) => node.password)).toMatchObject([{ editable: true }]);
    },
  );

  test.each([
    ["pixel-app-drawer.xml", "YouTube", "YouTube"],
    ["pixel-app-drawer.xml", "clock", "Clock"],
    ["samsung-app-drawer.xml", "at&t smart wifi", "AT&T Smart Wi-Fi"],
    ["xiaomi-launcher-chinese.xml", "夸克", "夸克"],
  ])("%s has one icon named %s", (name, asked, label) => {
    expect(iconsNamed(nodesOf(name), asked).map((icon) => icon.text)).toEqual([label]);
  });

  test("part of a name finds no icon", () => {
    expect(iconsNamed(nodesOf("pixel-app-drawer.xml"), "You")).toEqual([]);
  });

  test.each(list("shell").filter((name) => name.startsWith("dumpsys-window-windows")))(
    "%s shows Settings alone",
    (name) => {
      const apps = parseVisiblePackages(read(`shell/${name}`)).filter((id) => !/systemui|launcher/.test(id));
      expect(apps).toEqual(["com.android.settings"]);
    },
  );

  test.each([
    ["dumpsys-window-excerpt-chrome.txt", "com.android.chrome"],
    ["dumpsys-window-windows-api26.txt", "com.android.settings"],
    ["dumpsys-window-windows-api28-landscape.txt", "com.android.settings"],
    ["dumpsys-window-windows-api33.txt", undefined],
  ])("the focused app in %s is %s", (name, app) => {
    expect(parseWindowState(read(`shell/${name}`))).toMatchObject({ app, locked: false });
  });

  test("devices, size and launcher activities", () => {
    expect(parseDeviceList(read("shell/adb-devices-l-two-emulators.txt"))).toEqual([
      { serial: "emulator-5554", state: "ready", model: "sdk gphone64 arm64" },
      { serial: "emulator-5556", state: "ready", model: "sdk gphone64 arm64" },
    ]);
    expect(parseWmSize(read("shell/wm-size-override.txt"))).toEqual({ w: 720, h: 1600 });
    const launchers = parseLaunchers(read("shell/query-activities-two-launchers.txt"));
    expect([...launchers.values()]).toEqual([[expect.stringMatching(/\.MainActivity$/), expect.any(String)]]);
  });
});
