import { describe, expect, test } from "vitest";
import { quoted } from "../../src/helpers/matching.ts";
import { extractHierarchy, parseHierarchy } from "../../src/phone/android/hierarchy.ts";
import { haveCaptures, listCaptures, readCapture } from "../support/captures.ts";
import { fakePhone, lend, node, refOf, useAndroid, windowOf } from "./support.ts";

const lookAt = (nodes) => lend(fakePhone({ tree: () => nodes })).call("look");
const withoutRefs = (outline) => outline.replace(/\b\d[a-z]\w{3} /g, "");

describe("on the virtual phone", () => {
  const android = useAndroid();
  const { run, attempt } = android;
  const look = async (screen, values) => {
    android.virtual.show(screen, values);
    return (await run("print(look())")).out;
  };

  test("look gives the app, and each element's role, labels and state", async () => {
    const network = withoutRefs(await look("settings/network"));
    expect(network).toMatch(/^com\.android\.settings\n/);
    expect(network).toContain('\nbutton "Internet" "Home network"\n');
    expect(network).toContain('\nswitch "Airplane mode" off\n');
    expect(network).toMatch(/"VPN" "None" disabled/);
    expect(withoutRefs(await look("notes"))).toContain('\nicon #clear\nfield "Write a note"\n');
  });

  test("a reference taps in a later script, and is refused once its element has changed", async () => {
    const tap = `tap("${refOf(await look("settings/network"), 'switch "Airplane mode"')}")`;
    await run(tap);
    expect((await attempt(tap)).error).toMatch(/gone or changed.*switch "Airplane mode" on/s);
    expect(android.virtual.value("settings.airplane")).toBe("on");
  });

  test("a reference survives a scroll, and the keys of a calculator survive its display", async () => {
    await run(`scroll(amount=0.2); tap("${refOf(await look("settings"), '"Display"')}")`);
    expect(android.virtual.screen().id).toBe("settings/display");
    await run(`for _ in range(3): tap("${refOf(await look("calculator"), '"7"')}")`);
    expect(android.virtual.value("calculator.display")).toBe("777");
  });

  test.each([
    ["conversation", "messages/thread", "messages.to", 'button "Send later"'],
    ["dialog", "notes/delete", "notes.chosen", 'button "Delete"'],
  ])("the same button in another %s is another element", async (_, screen, key, button) => {
    const ref = refOf(await look(screen, { [key]: "First" }), button);
    android.virtual.show(screen, { [key]: "Second" });
    expect((await attempt(`tap("${ref}")`)).error).toMatch(/gone or changed/);
    expect(android.taps()).toEqual([]);
  });

  test("changes are counted from the session's last look, in any script", async () => {
    const memory = new Map();
    const changes = async (first) => withoutRefs((await run(`${first}; print(look(changes=True))`, { memory })).out);
    android.virtual.show("settings/network");
    expect(await changes("pass")).toContain('"Data Saver"');
    expect(await changes("pass")).toBe("com.android.settings\nno change");
    expect(await changes('tap_text("Airplane mode")')).toBe(
      'com.android.settings\n- switch "Airplane mode" off\n+ switch "Airplane mode" on',
    );
    expect(await changes("home()")).not.toMatch(/^[-+]/m);
  });

  test("5,000 elements each get a reference that reaches them", async () => {
    const outline = await look("seats");
    await run(`tap("${refOf(outline, '"Seat 4000"')}")`);
    expect(android.virtual.value("seats.chosen")).toBe("Seat 4000");
  });
});

describe("references", () => {
  const rows = (...names) =>
    windowOf([
      { scrollable: true, y: 1000, h: 1800 },
      ...names.flatMap((text, row) => [
        { depth: 2, y: 300 + 200 * row },
        { depth: 3, y: 300 + 200 * row, x: 200, w: 300, text },
        { depth: 3, y: 300 + 200 * row, x: 800, w: 100, text: "Delete", clickable: true },
      ]),
    ]);
  const tapOn = async (nodes, ref) => {
    const phone = fakePhone({ tree: () => nodes });
    await lend(phone).call("tap", { x: ref });
    return phone.inputs[0];
  };

  test("follow their row, and never pass to another", async () => {
    const ref = refOf(await lookAt(rows("Draft", "Taxes")), "Delete");
    expect(await tapOn(rows("Taxes", "Draft"), ref)).toMatchObject({ x: 800, y: 500 });
    await expect(tapOn(rows("Taxes"), ref)).rejects.toThrow(/gone or changed/);
  });

  test("tell rows apart that differ only in a time", async () => {
    const ref = refOf(await lookAt(rows("10:30", "12:00")), "Delete");
    expect(await tapOn(rows("9:00", "10:30"), ref)).toMatchObject({ y: 500 });
    await expect(tapOn(rows("12:00"), ref)).rejects.toThrow(/gone or changed/);
  });

  test("and labels reach a row beside a button that lies over it, and are refused under one", async () => {
    const under = (button) => [...rows("Terms"), node({ text: "Pay now", clickable: true, x: 200, w: 400, ...button })];
    const phone = fakePhone({ tree: () => under({ y: 350 }) });
    await lend(phone).call("tap_text", { query: "Terms" });
    expect(phone.inputs).toMatchObject([{ x: 200, y: 260 }]);

    const covered = fakePhone({ tree: () => under({ y: 300 }) });
    const ref = refOf(await lookAt(under({ y: 300 })), "Terms");
    for (const [name, args] of Object.entries({
      tap: { x: ref },
      tap_text: { query: "Terms" },
      tap_ui: { query: "Terms" },
    })) {
      await expect(lend(covered).call(name, args)).rejects.toThrow(/under "Pay now"/);
    }
    expect(covered.inputs).toEqual([]);
  });

  test.each([
    ["a menu's barrier", [node({ text: "Scrim", clickable: true, y: 1000, w: 1000, h: 2000 })]],
    ["a control of the window beneath", windowOf([{ text: "Map", clickable: true }])],
  ])("and labels are not held back by %s", async (_, later) => {
    const phone = fakePhone({ tree: () => [...rows("Paris"), ...later] });
    await lend(phone).call("tap_text", { query: "Paris" });
    expect(phone.inputs).toMatchObject([{ x: 200, y: 300 }]);
  });

  test("tell twins apart by place, and refuse one that has gained a twin", async () => {
    const twins = rows("Draft", "Draft");
    expect(await tapOn(twins, (await lookAt(twins)).split("\n").at(-1).slice(0, 5))).toMatchObject({ y: 500 });
    await expect(tapOn(twins, refOf(await lookAt(rows("Draft")), "Delete"))).rejects.toThrow(/fits several/);
  });

  test("aim clear of a control inside the element", async () => {
    const card = windowOf([
      { desc: "Album", clickable: true, y: 500, h: 400 },
      { desc: "Buy", clickable: true, depth: 2, y: 500, w: 200 },
    ]);
    expect(await tapOn(card, refOf(await lookAt(card), "Album"))).toMatchObject({ x: 500, y: 340 });
  });
});

test("text on the screen cannot forge a line or reach the terminal", async () => {
  const outline = await lookAt(windowOf([{ text: 'Hi"\n1abcd button "Pay\u001b[2J\u2028\u009b' }]));
  expect(outline.split("\n")[1].slice(6)).toBe(String.raw`text "Hi\"\n1abcd button \"Pay\u001b[2J\u{2028}\u{9B}"`);
});

/** Its shortest snapshot text, of interactive elements only, for the same 25 trees. */
const AGENT_DEVICE_BYTES = 13_782;

describe.skipIf(!haveCaptures)("on real phones' trees", () => {
  const captures = listCaptures("trees").map((name) => {
    const xml = readCapture(`trees/${name}`);
    return { name, xml, nodes: parseHierarchy(extractHierarchy(xml)).nodes };
  });
  const phoneShowing = (nodes) => fakePhone({ tree: () => nodes }, { bounds: { x: 0, y: 0, w: 3000, h: 3000 } });

  test("the outline is under a twentieth of the XML, and smaller than agent-device's", async () => {
    const outlines = await Promise.all(captures.map(({ nodes }) => lookAt(nodes)));
    const xml = captures.map(({ xml }) => xml).join("");
    expect(Buffer.byteLength(outlines.join("")) * 20).toBeLessThan(Buffer.byteLength(xml));
    expect(Buffer.byteLength(outlines.join(""))).toBeLessThan(AGENT_DEVICE_BYTES);
  });

  test.each(captures)("$name loses no label, and each reference taps", async ({ nodes }) => {
    const outline = await lookAt(nodes);
    const labels = nodes.filter((node) => !node.password).flatMap((node) => [node.text.trim(), node.desc.trim()]);
    const words = (text) => text.replace(/(\\n|[\s,])+/g, " ");
    for (const label of labels) expect(words(outline)).toContain(words(quoted(label, label.length).slice(1, -1)));

    const phone = phoneShowing(nodes);
    const lines = outline.split("\n").slice(1);
    for (const line of lines) await lend(phone).call("tap", { x: line.slice(0, 5) });
    expect(phone.inputs).toHaveLength(lines.length);
  });

  test.each([
    ["multi-window-statusbar-first.xml", "6:44 pm", "6:44"],
    ["react-native-password-inverted-bounds.xml", "usb or wi-fi", "Find Mac on USB or Wi\u2011Fi"],
    ["samsung-app-drawer.xml", "audiomack", "Audio\u00admack"],
    ["pixel-app-drawer.xml", "google", "Google"],
    ["flutter-chinese-multiline.xml", "设置", "设置\n应用更新"],
  ])("%s: tap_ui(%j) finds what a person would mean", async (name, query, text) => {
    const { nodes } = captures.find((capture) => capture.name === name);
    expect(await lend(phoneShowing(nodes)).call("tap_ui", { query })).toSatisfy(
      (node) => (node.text || node.desc) === text,
    );
  });
});
