import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { defaultAdbAddress, parseAddress } from "../../src/phone/android/adb-address.ts";
import { packagesNamed } from "../../src/phone/android/app-names.ts";
import { extractPng } from "../../src/phone/android/capture.ts";
import { parseDeviceList } from "../../src/phone/android/device-list.ts";
import { parseLaunchers } from "../../src/phone/android/packages.ts";
import { parseReply } from "../../src/phone/android/resident/session.ts";
import { touchPlan } from "../../src/phone/android/resident/touch-plan.ts";
import { parseWindowState, parseWmSize, sizeAt } from "../../src/phone/android/window-state.ts";

describe("adb", () => {
  test("any serial is listed whole, in any state", () => {
    const states = {
      device: "ready",
      offline: "offline",
      unauthorized: "unauthorized",
      recovery: "recovery",
      "no permissions (user in plugdev group; are your udev rules wrong?); see [http://developer.android.com/tools/device.html]":
        "no-permissions",
    };
    const serial = fc.stringMatching(/^[\w.:-]{1,20}( \(\d\)\._adb-tls-connect\._tcp)?$/);
    const device = fc.tuple(serial, fc.constantFrom(...Object.keys(states)));
    fc.assert(
      fc.property(fc.array(device), fc.constantFrom("\n", "\r\n"), (devices, end) => {
        const lines = devices.map(
          ([name, state]) => `${name.padEnd(22)} ${state} usb:1-1 model:Pixel_9 device:tokay${end}`,
        );
        expect(parseDeviceList(lines.join(""))).toEqual(
          devices.map(([name, state]) => ({ serial: name, state: states[state], model: "Pixel 9" })),
        );
      }),
    );
  });

  test.each([
    [{}, "127.0.0.1", 5037],
    [{ ANDROID_ADB_SERVER_PORT: "6000" }, "127.0.0.1", 6000],
    [{ ANDROID_ADB_SERVER_ADDRESS: "rack.example" }, "rack.example", 5037],
    [{ ADB_SERVER_SOCKET: "tcp:7000", ANDROID_ADB_SERVER_PORT: "6000" }, "127.0.0.1", 7000],
    [{ ADB_SERVER_SOCKET: "tcp:[::1]:7000" }, "::1", 7000],
  ])("%o names the server at %s, port %i", (env, host, port) => {
    expect(parseAddress(defaultAdbAddress(env))).toEqual({ host, port });
  });

  test.each(["rack", "rack:0", "rack:70000", "rack:abc", "a b:1"])("%s is no address", (address) => {
    expect(() => parseAddress(address)).toThrow(/host:port/);
  });
});

describe("the window manager's dump", () => {
  const display = (id, size, app) =>
    `  Display: mDisplayId=${id}\n    init=1440x3120 560dpi base=1080x2340 cur=${size} app=1x1\n  mFocusedApp=ActivityRecord{1a u0 ${app}/.Main t1}\n`;

  test("the record of an old hang and other displays are not taken for the screen", () => {
    const state = parseWindowState(
      `34\n${display(0, "1x2", "com.hung")}    isKeyguardShowing=true\nWINDOW MANAGER POLICY STATE\n      showing=false\n` +
        display(2, "3x4", "com.cast") +
        display(0, "2340x1080", "com.front"),
    );
    expect(state).toMatchObject({ sdk: 34, locked: false, app: "com.front", size: { w: 2340, h: 1080 } });
    expect([0, 1, 2, 3].map((turns) => sizeAt(state, turns).w)).toEqual([1080, 2340, 1080, 2340]);
  });

  test.each(["      showing=true", "    isKeyguardShowing=true", "    mShowingLockscreen=true mShowingDream=false"])(
    "%s means locked",
    (line) => {
      expect(parseWindowState(line)).toMatchObject({ locked: true, secure: true });
    },
  );

  test("an override beats the physical size", () => {
    expect(parseWmSize("Physical size: 1440x3120\r\nOverride size: 1080x2340\r\n")).toEqual({ w: 1080, h: 2340 });
  });
});

describe("app names", () => {
  const installed = [
    "com.android.settings",
    "com.google.android.youtube",
    "com.google.android.apps.youtube.music",
    "com.google.android.gm",
    "com.instagram.barcelona",
    "org.telegram.messenger",
    "com.ubercab.eats",
    "com.android.contacts",
    "com.samsung.android.app.contacts",
  ];

  test.each([
    ["Settings", ["com.android.settings"]],
    ["YouTube", ["com.google.android.youtube"]],
    ["youtube music", ["com.google.android.apps.youtube.music"]],
    ["Gmail", ["com.google.android.gm"]],
    ["com.ubercab.eats", ["com.ubercab.eats"]],
    ["Contacts", ["com.android.contacts", "com.samsung.android.app.contacts"]],
    ...["Instagram", "Messenger", "Uber", "Music", "set", "android", "constructor", "好", "."].map((name) => [
      name,
      [],
    ]),
  ])("%s means %j", (name, packages) => {
    expect(packagesNamed(name, installed)).toEqual(packages);
  });

  test("an app's own launcher activity beats a library's, and an exception names none", () => {
    const output = "  com.a.b/leakcanary.Leaks\n  com.a.b/.Main$Alias\njava.lang.SecurityException: com.c/.D refused\n";
    expect([...parseLaunchers(output)]).toEqual([["com.a.b", ["com.a.b/.Main$Alias", "com.a.b/leakcanary.Leaks"]]]);
  });
});

test("a PNG is found after any warning, and refused when cut short or converted to CR LF", () => {
  const png = Buffer.from("89504e470d0a1a0a0102030a0000000049454e44ae426082", "hex");
  fc.assert(
    fc.property(fc.string(), fc.nat(png.length - 1), (warning, length) => {
      expect(extractPng(Buffer.concat([Buffer.from(warning), png]))).toEqual(png);
      expect(extractPng(png.subarray(0, length))).toBeUndefined();
    }),
  );
  expect(extractPng(Buffer.from(png.toString("latin1").replaceAll("\n", "\r\n"), "latin1"))).toBeUndefined();
});

describe("the reader's protocol", () => {
  test("a reply counts only when it is whole and answers this request", () => {
    fc.assert(
      fc.property(fc.string({ unit: "binary", minLength: 1 }), fc.nat(), (body, cut) => {
        const head = `ok=true\nbyteLength=${Buffer.byteLength(body)}\nmessage=a=b\nrequestId=7\nagentDeviceProtocol=android-snapshot-helper-v1`;
        const reply = Buffer.from(`${head}\n\n${body}`);
        expect(parseReply(reply, "7")).toMatchObject({ body, headers: { message: "a=b" } });
        expect(() => parseReply(reply, "8")).toThrow();
        expect(() => parseReply(reply.subarray(0, cut % reply.length), "7")).toThrow();
      }),
    );
  });

  test("a scroll starts and ends gently but past the touch slop, and a flick keeps its speed to the end", () => {
    const moves = (hold) => {
      const [{ samples }] = touchPlan({ x: 0, y: 0 }, { x: 0, y: 1800 }, 96, hold).payload.pointers;
      return samples.slice(1).map(({ y }, index) => y - samples[index].y);
    };
    const scroll = moves(64).filter(Boolean);
    for (const end of [scroll[0], scroll.at(-1)]) expect(end > 21 && end < 90).toBe(true);
    expect(moves(0)).toEqual(Array(6).fill(300));
  });

  test("a touch plan moves in rising steps of at most a frame, and rests in one silence", () => {
    const point = fc.record({ x: fc.nat(2000), y: fc.nat(2000) });
    fc.assert(
      fc.property(point, point, fc.integer({ min: 1, max: 900 }), fc.nat(200), (from, to, move, hold) => {
        const [{ samples }] = touchPlan(from, to, move, hold).payload.pointers;
        expect([samples[0], samples.at(-1)]).toEqual([
          { offsetMs: 0, ...from },
          { offsetMs: move + hold, ...to },
        ]);
        const steps = samples.slice(1).map((sample, index) => sample.offsetMs - samples[index].offsetMs);
        if (hold) expect([steps.pop(), samples.at(-2)]).toEqual([hold, { offsetMs: move, ...to }]);
        expect(steps.filter((step) => step < 1 || step > 16)).toEqual([]);
      }),
    );
  });
});
