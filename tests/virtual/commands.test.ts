import { expect, test } from "vitest";
import { haveCaptures, readCapture } from "../support/captures.ts";
import { describePhone } from "./rig.ts";

const capture = (name) => readCapture(name).trim();
const LAUNCHER = "-a android.intent.action.MAIN -c android.intent.category.LAUNCHER";

describePhone("uiautomator dump", (rig) => {
  test("needs a terminal for /dev/tty, and says that it succeeded either way", async () => {
    expect(await rig.dump()).toMatch(/^<\?xml .*<\/hierarchy>UI hierchary dumped to: \/dev\/tty$/);
    expect(await rig.out("uiautomator dump /dev/tty")).toBe("UI hierchary dumped to: /dev/tty");
  });

  test("escapes as Android's serializer does, and marks an unlabelled icon", async () => {
    rig.phone.show("notes", { "notes.draft": 'say "<a&b>"\n👍' });
    const xml = await rig.dump();
    expect(xml).toContain(`text='say "&lt;a&amp;b&gt;"&#10;&#128077;'`);
    expect(xml).toContain('<node NAF="true" index="1" text="" resource-id="com.example.notes:id/clear"');
  });

  test("waits for a change that is on its way", async () => {
    rig.phone.show("settings");
    Object.assign(rig.phone.timing, { hold: 300, slide: 100 });
    const { x, y } = rig.centre("Battery");
    const { stdout } = await rig.adb("exec-out", `input tap ${x} ${y}; uiautomator dump /dev/tty`);
    expect(stdout).toContain("Battery Saver");
    expect(stdout).toContain('bounds="[0,0][1080,2400]"');
  });

  test("with a null root, exits with 0 and leaves the last file", async () => {
    await rig.shell("uiautomator dump");
    rig.phone.show("notes");
    rig.phone.faults.nullRoot = 1;
    expect(await rig.shell("uiautomator dump && cat /sdcard/window_dump.xml")).toMatchObject({
      stderr: "ERROR: null root node returned by UiTestAutomationBridge.",
      stdout: expect.stringContaining("com.android.launcher3"),
    });
    expect(await rig.dump()).toContain("Write a note");
  });

  test.each([
    ["clock", {}],
    ["notes", { neverIdle: true }],
    ["notes", { dumpNotIdle: 1 }],
  ])("gives up on %s with %j", async (screen, faults) => {
    rig.phone.reset({ faults });
    rig.phone.show(screen);
    const failed = { stdout: "", stderr: "ERROR: could not get idle state.", exitCode: 0 };
    expect(await rig.shell("uiautomator dump")).toMatchObject(failed);
  });

  test("is killed while another dump runs", async () => {
    rig.phone.timing.dumpQuiet = 100;
    const { stdout, stderr } = await rig.shell("uiautomator dump & uiautomator dump; wait");
    expect([stdout, stderr]).toEqual(["UI hierchary dumped to: /sdcard/window_dump.xml", "Killed"]);
  });
});

describePhone("system commands", (rig) => {
  test("rotation shows in the display dump and the tree, never in wm size", async () => {
    rig.phone.faults.sizeOverride = true;
    await rig.shell("settings put system user_rotation 1");
    expect(await rig.out("wm size")).toBe("Physical size: 1440x3120\nOverride size: 1080x2340");
    expect(await rig.out("dumpsys window displays")).toContain(" cur=2340x1080 ");
    expect(await rig.dump()).toMatch(/rotation="1"><node [^>]*bounds="\[0,0\]\[2340,1080\]"/);
  });

  test("the focus is in some dumps and not in others", async () => {
    rig.phone.show("settings");
    expect(await rig.out("dumpsys window windows")).not.toContain("mCurrentFocus");
    expect(await rig.out("dumpsys window")).toMatch(
      /mCurrentFocus=.* com.android.settings\/com.android.settings.Settings/,
    );
    rig.phone.faults.noFocusLines = true;
    expect(await rig.out("dumpsys window")).not.toMatch(/mCurrentFocus|mFocusedApp/);
    expect(await rig.out("dumpsys activity activities")).toMatch(
      /topResumedActivity=.* com.android.settings\/.Settings/,
    );
  });

  test("input_method says when the keyboard shows", async () => {
    await rig.tap("Account", "Password");
    expect(await rig.out("dumpsys input_method")).toMatch(/mInputShown=true.*inputType=0x81/s);
  });

  test("with a second user, packages are listed only for a named user", async () => {
    rig.phone.faults.secondUser = true;
    expect((await rig.shell("pm list packages")).stderr).toMatch(/SecurityException.* user 150/);
    const own = await rig.out("pm list packages -3 --user 0");
    expect(own).toContain("package:com.example.notes");
    expect(own).not.toContain("settings");
  });

  test("a package with two launcher activities resolves to the chooser", async () => {
    expect(await rig.out(`cmd package resolve-activity --brief ${LAUNCHER} com.example.stadium`)).toMatch(
      /ResolverActivity$/,
    );
    expect(await rig.out("cmd package resolve-activity --brief com.example.notes")).toMatch(
      /\ncom.example.notes\/.NotesActivity$/,
    );
  });

  test("am start opens, resumes, restarts and refuses", async () => {
    const start = "am start -W -n com.android.settings/com.android.settings.Settings";
    expect(await rig.out(start)).toMatch(/Status: ok\nLaunchState: COLD\nActivity: com.android.settings\/.Settings\n/);
    await rig.tap("Battery");
    expect(await rig.out(`input keyevent HOME; ${start}`)).toContain("brought to the front");
    expect(rig.phone.screen().id).toBe("settings/battery");
    await rig.shell(`${start} -S`);
    expect(rig.phone.screen().id).toBe("settings");
    expect(await rig.out("am force-stop com.android.settings; pidof com.android.settings; echo $?")).toBe("1");
    expect((await rig.shell("am start -n com.example.notes/.Gone")).stderr).toContain("does not exist");
  });

  test("a start can claim success and change nothing", async () => {
    rig.phone.faults.launchIgnored = true;
    expect(await rig.out("am start -W com.example.notes")).toContain("Status: ok");
    expect(rig.phone.screen().id).toBe("launcher");
  });

  test("the browser takes web links and no others", async () => {
    await rig.shell("am start -W -a android.intent.action.VIEW -d 'https://example.com/?a=1&b=2'");
    expect(rig.phone.screen().labels).toContain("https://example.com/?a=1&b=2");
    expect((await rig.shell("am start -a android.intent.action.VIEW -d geo:0,0")).stderr).toContain(
      "unable to resolve",
    );
  });

  test("an old input has no motionevent", async () => {
    rig.phone.faults.oldInput = true;
    expect((await rig.shell("input motionevent DOWN 1 1")).stderr).toContain("Unknown command: motionevent");
  });

  test.runIf(haveCaptures)("its output has the form of real phones' captures", async () => {
    const attributes = (xml) => [.../<node [^>]*>/.exec(xml)[0].matchAll(/ ([\w-]+)=/g)].map((match) => match[1]);
    expect(attributes(await rig.dump())).toEqual(attributes(capture("trees/pixel-search-engine-setting.xml")));

    const anonymous = (text) => text.replace(/\S+\/\S+/g, "COMPONENT");
    const found = await rig.out(`cmd package query-activities --brief ${LAUNCHER} com.example.stadium`);
    expect(anonymous(found)).toBe(anonymous(capture("shell/query-activities-two-launchers.txt")));

    expect(await rig.out("wm size 720x1600; wm size")).toBe(capture("shell/wm-size-override.txt"));

    const monkey = "monkey -p com.example.missing.pkg -c android.intent.category.LAUNCHER 1 2>&1; echo exit=$?";
    const real = capture("shell/monkey-missing-package.txt").split("\n");
    expect(real).toEqual(expect.arrayContaining((await rig.out(monkey)).split("\n")));
  });
});
