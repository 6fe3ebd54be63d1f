import { describe, expect, test } from "vitest";
import { fakePhone, lend, useAndroid, usePython, windowOf } from "./support.ts";

describe("on the virtual phone", () => {
  const android = useAndroid();
  const swipes = () => android.virtual.log.inputs.filter((input) => input.kind === "swipe");

  test("scroll_collect reads every row of a list that loads lazily", async () => {
    android.virtual.reset({ keepReader: true, faults: { lazyLoading: true }, timing: { load: 300 } });
    android.virtual.show("orders");
    await android.run(`
      progress = []
      rows = lambda boxes: [box["text"] for box in boxes if box["text"].startswith("Order ")]
      found = scroll_collect(rows, settle=1, on_progress=lambda *step: progress.append(step))
      assert found["items"] == [f"Order {n}" for n in range(1, 201)], found
      assert found["stop"] == "reached-end" and progress[0][0] == 1 and progress[-1] == (found["scrolls"], 200, 0)
    `);
  });

  test("the loops stop at max_scrolls, and scroll_until looks before it scrolls", async () => {
    android.virtual.show("orders");
    await android.run(`
      assert scroll_until(lambda boxes: len(boxes)) > 3
      found = scroll_collect(key=len, max_scrolls=1)
      assert (found["stop"], found["scrolls"]) == ("max-scrolls", 1) and len(found["items"]) < 4, found
      assert scroll_until(lambda boxes: None, max_scrolls=2) is None
    `);
    expect(swipes()).toHaveLength(3);
  });

  test("scroll_to finds a row below, then one above", async () => {
    android.virtual.show("settings");
    await android.run(`
      assert scroll_to("about PHONE")["text"] == "About phone"
      tap_node(scroll_to("Network & internet"))
    `);
    expect(android.virtual.screen().id).toBe("settings/network");
  });

  test("scroll_to that fails names the nearest label that it passed", async () => {
    android.virtual.show("settings");
    const { error } = await android.attempt(`scroll_to("Netwrk & internet", direction="down", max_scrolls=1)`);
    expect(error).toMatch(/scrolled down 1 times.*Nearest: "Network & internet"/);
  });

  test("after a turn to landscape the scroll stays on the screen", async () => {
    android.virtual.show("settings");
    await android.run("ensure_device()");
    android.virtual.rotate(1);
    await android.run(`assert find_window()["w"] == 2400; scroll(amount=0.9)`);
    expect(swipes()).toMatchObject([{ x: 1200, toX: 1200 }]);
    expect(swipes()[0].y).toBeLessThan(1080);
  });
});

describe("the end of a list", () => {
  const python = usePython();
  const list = (rows, area = { y: 1000, h: 2000 }) =>
    windowOf([{ scrollable: true, ...area }, ...rows.map((row) => ({ depth: 2, ...row }))]);

  test("is found under a ticking clock, with the row at the very bottom", async () => {
    let ticks = 10;
    const phone = fakePhone({
      tree: () => list([{ text: `0:${ticks++}` }, { text: "Last", y: 1950 }]),
      "screen.settle": () => {},
    });
    const { out } = await python(phone, `found = scroll_collect(settle=0); print(found["stop"], found["items"][1])`);
    expect([out, phone.inputs.length]).toEqual(["reached-end Last", 1]);
  });

  test("is not where rows that all read the same still move", async () => {
    const tree = () => list([{ text: "Photo", y: 900 - 10 * Math.min(phone.inputs.length, 4) }]);
    const phone = fakePhone({ tree, "screen.settle": () => {} });
    await python(phone, "scroll_until(lambda boxes: False, settle=0)");
    expect(phone.inputs).toHaveLength(5);
  });

  test("is reached in strides that skip no row of a short list", async () => {
    const phone = fakePhone({ tree: () => list([{ text: "Row" }], { y: 1500, h: 500 }), "screen.settle": () => {} });
    await lend(phone).call("scroll_screen");
    expect(phone.inputs).toMatchObject([{ y: 1500, dx: 0, dy: -400 }]);
  });
});
