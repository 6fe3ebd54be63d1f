import { expect, test } from "vitest";
import { APPS, findScreen } from "../../src/virtual/ui/apps.ts";
import { describePhone } from "./rig.ts";

test("every screen that a fixture opens exists", () => {
  const ids = [...JSON.stringify(APPS).matchAll(/"(?:open|screen)":"([^"]+)"/g)].map((match) => match[1]);
  expect(ids.length).toBeGreaterThan(30);
  for (const id of ids) expect(findScreen(id).screen.items).not.toEqual([]);
});

describePhone("screens", (rig) => {
  const labels = () => rig.phone.screen().labels;
  const drag = (from, to) =>
    rig.shell(
      `input motionevent DOWN 500 ${from}; input motionevent MOVE 500 ${to}; sleep 0.1; input motionevent UP 500 ${to}`,
    );

  test("the drawer opens an app that its package does not name, and Home keeps its place", async () => {
    await rig.shell("input swipe 540 1900 540 600 250");
    await rig.tap("Orders", "Order 3");
    expect(rig.phone.screen()).toMatchObject({ id: "orders/detail", package: "com.example.ledger" });
    await rig.shell("input keyevent KEYCODE_APP_SWITCH");
    expect(labels()).toEqual(["Recent apps", "Orders"]);
    await rig.tap("Orders");
    expect(labels()).toContain("Order number 3");
    await rig.shell("input keyevent 4 4");
    expect(rig.phone.screen().id).toBe("launcher");
  });

  test("Settings goes ten levels deep, and the log says what each tap hit", async () => {
    const path = ["Network & internet", "Internet", "Saved networks", "Home network", "Advanced options"];
    path.push("IP settings", "Name servers", "Private DNS", "Provider", "Certificate");
    await rig.tap("Settings", ...path);
    expect(labels()).toContain("Fingerprint: 4F:2A:91:C7");
    expect(rig.phone.log.inputs.map((input) => input.hit)).toEqual(["Settings", ...path]);
  });

  test("a row flips its switch, and a disabled row does nothing", async () => {
    rig.phone.show("settings/network");
    await rig.tap("Airplane mode", "VPN");
    expect(rig.phone.value("settings.airplane")).toBe("on");
    expect(await rig.dump()).toMatch(/Airplane mode.*?Switch"[^>]* checked="true"/);
  });

  test("a message is sent only once its dialog is confirmed", async () => {
    await rig.tap("Messages", "Book club", "Text message");
    await rig.shell("input text On%smy%sway");
    await rig.tap("Send", "Don't send", "Send");
    await rig.shell("input tap 20 300");
    expect(rig.phone.value("messages.sent")).toBe("");
    await rig.tap("Send", "Send");
    expect(rig.phone.value("messages.sent")).toBe("To Book club: On my way");
  });

  test("a long press differs from a tap", async () => {
    rig.phone.show("notes");
    const { x, y } = rig.centre("Trip ideas");
    await rig.shell(`input swipe ${x} ${y} ${x} ${y} 800`);
    await rig.tap("Delete");
    expect(rig.phone.value("notes.saved")).toBe("Shopping list");
    expect(rig.phone.log.inputs[0]).toMatchObject({ kind: "long-press", hit: "Trip ideas" });
  });

  test("the calculator multiplies before it adds", async () => {
    await rig.tap("Calculator", ..."12+3×4−6÷4=");
    expect(labels()[1]).toBe("22.5");
  });

  test.each([
    ["input text 100%sure", "100 ure"],
    ["input text 100%; input text sure", "100%sure"],
    ["input text a%%sb%", "a% b%"],
    ["input text salt&pepper; wait", "salt"],
    ["input text abc; input keyevent DEL 21 KEYCODE_5 5 112", "a5"],
    ["input text abc; input keycombination CTRL_LEFT A; input text x", "x"],
    ["input text 'a\nb'; input keyevent MOVE_HOME DPAD_LEFT MOVE_END; input text x", "ax\nb"],
  ])("%j leaves %j", async (script, text) => {
    await rig.tap("Notes", "Write a note");
    await rig.shell(script);
    expect(rig.phone.value("notes.draft")).toBe(text);
  });

  test("text outside the key map throws, and none of it is typed", async () => {
    await rig.tap("Notes", "Write a note");
    expect((await rig.shell("input text ok好")).stderr).toContain("NullPointerException");
    expect(rig.phone.value("notes.draft")).toBe("");
  });

  test("Tab moves to the password, which is shown as bullets, and Back first closes the keyboard", async () => {
    await rig.tap("Account", "Email");
    await rig.shell("input text a@example.com; input keyevent TAB; input text secret; input keyevent BACK");
    expect(rig.phone.value("account.password")).toBe("secret");
    expect(await rig.dump()).toMatch(/text="••••••"[^>]* focused="true"[^>]* password="true"/);
    expect(rig.phone.screen()).toMatchObject({ id: "account", keyboard: false });
  });

  test("a drag that pauses moves the list by its length, and a quick one flings it", async () => {
    rig.phone.show("orders");
    await drag(1800, 1800 - 21 - 6 * 150);
    expect(labels()[1]).toBe("Order 7");
    rig.phone.show("orders");
    await rig.shell(`input swipe 500 1800 500 ${1800 - 21 - 6 * 150} 150`);
    expect(Number(labels()[1].slice(6))).toBeGreaterThan(15);
  });

  test("a tap on a gliding list stops it and opens nothing", async () => {
    rig.phone.show("orders");
    rig.phone.device.ui.scrollTo(20_000, 600_000);
    await rig.shell("input tap 500 1000");
    expect(rig.phone.log.inputs).toMatchObject([{ hit: null, atRest: false }]);
    expect(rig.phone.screen()).toMatchObject({ id: "orders", atRest: true });
  });

  test("a lazy list shows a spinner, then all of its 200 rows in batches", async () => {
    rig.phone.reset({ faults: { lazyLoading: true }, timing: { load: 5 } });
    rig.phone.show("orders");
    expect(rig.phone.screen()).toMatchObject({ labels: ["Orders"], atRest: false });
    const seen = new Set();
    for (let swipes = 0; swipes < 40 && !seen.has("Order 200"); swipes++) {
      await rig.phone.settled();
      for (const label of labels().slice(1)) seen.add(label);
      await rig.shell("input swipe 500 2100 500 400 4000");
    }
    expect(seen.size).toBe(200);
  });

  test("after a tap the old screen stays, then the new one moves, then it rests", async () => {
    const { phone } = rig;
    phone.show("settings");
    Object.assign(phone.timing, { hold: 600_000 });
    await rig.tap("Battery");
    expect(phone.screen()).toMatchObject({ id: "settings", atRest: false });

    phone.reset();
    phone.show("settings");
    phone.timing.slide = 600_000;
    await rig.tap("Battery");
    const moving = rig.centre("Battery usage");
    expect(phone.screen()).toMatchObject({ id: "settings/battery", atRest: false });
    phone.show("settings/battery");
    expect(rig.centre("Battery usage").x).toBeLessThan(moving.x);
    expect(phone.screen().atRest).toBe(true);
  });

  test("asleep or locked, it lets no input reach the app", async () => {
    const { phone } = rig;
    const state = () => rig.out("dumpsys power | grep -m1 mWakefulness=; dumpsys window | grep isKeyguardShowing");
    phone.show("settings");
    const { x, y } = rig.centre("Battery");
    phone.sleep();
    await rig.shell(`input tap ${x} ${y}`);
    phone.lock();
    expect(await state()).toMatch(/Asleep\s+isKeyguardShowing=true/);
    await rig.shell(`input keyevent KEYCODE_WAKEUP; wm dismiss-keyguard; input tap ${x} ${y}; input keyevent HOME`);
    expect(await state()).toMatch(/Awake\s+isKeyguardShowing=true/);
    expect(await rig.dump()).toContain("Enter your PIN");
    phone.unlock();
    expect(phone.screen().id).toBe("settings");
  });
});
