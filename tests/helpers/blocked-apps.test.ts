import { describe, expect, test } from "vitest";
import { HarnessError } from "../../src/errors.ts";
import { fakePhone, lend, useAndroid, windowOf } from "./support.ts";

const BLOCKED = { pythonType: "PermissionError", message: expect.stringContaining("has blocked") };

describe("on Android", () => {
  const android = useAndroid();
  const attempt = (code, blockedApps = ["com.android.messaging"]) => android.attempt(code, { blockedApps });

  test.each([
    ['open_app("Messages")', undefined],
    ['send("apps.launch", name="com.android.messaging")', undefined],
    ['open_app("com.android.messaging")', [" messages "]],
    ['tap_text("Messages")', undefined],
    ['open_url("https://example.com")', ["ORG.example.browser"]],
    ['open_app("com.example.bank")', ["Bank.com"]],
    ['o = find_text("Messages")[0]; drag(o["x"], o["y"], o["x"] + 1, o["y"], 0.05)', undefined],
    ["app_switcher()", undefined],
    ['press("RECENTS")', undefined],
  ])("%s opens nothing, with %j", async (code, list) => {
    expect((await attempt(code, list)).error).toMatch(/^PermissionError: .*has blocked/);
    expect([android.virtual.screen().id, android.virtual.log.inputs]).toEqual(["launcher", []]);
  });

  test("one in front cannot be read, captured or touched, but can be left", async () => {
    android.virtual.show("messages");
    const code = `
      for act in [look, screen, ui, screenshot, screen_info, wait_stable, back, scroll, scroll_collect, lambda: tap(500, 400),
                  lambda: tap_text("x"), lambda: type_text("x"), lambda: press("enter"), lambda: send("tree")]:
          try: print("allowed:", act())
          except PermissionError as error: assert "Book club" not in str(error)
      home()
      tap_text("Notes")
      print(wait_for_text("Trip ideas")["text"])
    `;
    expect(await attempt(code)).toMatchObject({ out: "Trip ideas", stderr: "", screenshots: [] });
    expect(android.virtual.log.inputs.map((input) => input.screen)).toEqual(["messages", "launcher"]);
  });

  test("with none blocked, nothing more is asked of the phone", async () => {
    const { sent } = await attempt(`open_app("Notes"); screenshot(); tap(5, 900); open_url("https://example.com")`, []);
    expect(sent).toEqual(["apps.launch", "screen.settle", "screen.capture", "screen.require", "input.tap", "url.open"]);
  });

  test("a name that fits several apps blocks them all", async () => {
    expect((await attempt('open_app("Notes")', ["example"])).error).toMatch(/^PermissionError: "com.example.notes"/);
  });

  test("a name that no package spells stops everything, unless it is meant for an iPhone", async () => {
    expect((await attempt("look()", ["Mesages app"])).error).toMatch(/^PermissionError: .*"Mesages app".*package id/);
    expect(await attempt("look()", ["ios:Mesages app"])).toMatchObject({ exitCode: 0, notes: [] });
  });

  test("another app's text may be the blocked app's name", async () => {
    android.virtual.show("form", { "form.company": "Notes" });
    expect(await attempt('tap_text("Notes")', ["com.example.notes"])).toMatchObject({ exitCode: 0 });
  });
});

describe("a blocked app", () => {
  const rules = { blockedApps: ["com.bank"] };
  const capture = () => ({ png: Buffer.alloc(30), bounds: {} });
  const launcher = (children) =>
    fakePhone({
      tree: () => windowOf(children, { package: "com.android.launcher3" }),
      "apps.current": () => "com.android.launcher3",
      "screen.capture": capture,
    });

  test("in the other half of a split screen stops touches and captures", async () => {
    const phone = fakePhone({ "apps.visible": () => ["com.notes", "com.bank"], "screen.capture": capture });
    const { call } = lend(phone, rules);
    await expect(call("tap", { x: 1, y: 1 })).rejects.toMatchObject(BLOCKED);
    await expect(call("screenshot")).rejects.toMatchObject(BLOCKED);
    expect(phone.inputs).toEqual([]);
  });

  test("that comes to the front during a capture is not kept", async () => {
    const fronts = ["com.notes", "com.bank"];
    const { call, screenshots } = lend(
      fakePhone({ "apps.current": () => fronts.shift(), "screen.capture": capture }),
      rules,
    );
    await expect(call("screenshot")).rejects.toMatchObject(BLOCKED);
    expect(screenshots).toEqual([]);
  });

  test("that is listed while a script runs is blocked from then on", async () => {
    const blockedApps = [];
    const { call } = lend(fakePhone({ tree: () => windowOf([{ text: "Balance" }], { package: "com.bank" }) }), {
      blockedApps,
    });
    expect(await call("screen")).toHaveLength(1);
    blockedApps.push("com.bank");
    await expect(call("screen")).rejects.toMatchObject(BLOCKED);
  });

  test("has its widget hidden, and the rest of the home screen works", async () => {
    const phone = launcher([{ text: "Balance: 5", package: "com.bank" }, { text: "Notes" }]);
    const { call } = lend(phone, rules);
    expect(await call("screen")).toMatchObject([{ text: "Notes" }]);
    await expect(call("tap", { x: 500, y: 300 })).rejects.toMatchObject(BLOCKED);
    await expect(call("screenshot")).rejects.toMatchObject(BLOCKED);
    await call("tap_text", { query: "Notes" });
    expect(phone.inputs).toMatchObject([{ y: 450 }]);
  });

  test("cannot be opened by its icon under a view that covers it, whatever the launcher is called", async () => {
    const icons = windowOf([{ text: "Bank" }, { desc: "Home", y: 1000, h: 2000 }], { package: "app.lawnchair" });
    const phone = fakePhone({
      tree: () => icons,
      "apps.current": () => "app.lawnchair",
      "apps.home": () => "app.lawnchair",
    });
    await expect(lend(phone, { blockedApps: ["Bank"] }).call("tap_text", { query: "Bank" })).rejects.toMatchObject(
      BLOCKED,
    );
    expect(phone.inputs).toEqual([]);
  });

  test("may be among the recent apps, so those are neither captured nor swiped", async () => {
    const { call } = lend(launcher([{ id: "com.android.launcher3:id/overview_panel" }]), rules);
    await expect(call("screenshot")).rejects.toMatchObject(BLOCKED);
    await expect(call("swipe", { direction: "up" })).rejects.toMatchObject(BLOCKED);
  });

  test("stays blocked when the phone fails to look up its name", async () => {
    const phone = fakePhone({
      tree: () => windowOf([{ text: "Balance" }], { package: "com.infonow.bofa" }),
      "apps.resolve": () => Promise.reject(new HarnessError("Lost contact")),
    });
    await expect(lend(phone, { blockedApps: ["Bank"] }).call("screen")).rejects.toThrow("Lost contact");
  });

  test("is refused by name on a phone that reports nothing", async () => {
    const { call, sent } = lend(fakePhone({ "apps.launch": () => "Bank" }), { blockedApps: ["Bank"] });
    await expect(call("open_app", { name: "bank " })).rejects.toMatchObject(BLOCKED);
    expect(sent).toEqual([]);
  });
});
