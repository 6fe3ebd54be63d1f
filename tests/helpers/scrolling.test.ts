import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { planStroke } from "../../src/helpers/stroke.ts";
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

  test("every screenful that is collected is confirmed by a second read", async () => {
    android.virtual.show("orders");
    await android.run(`
      found = scroll_collect(amount=1, max_scrolls=12)["items"]
      assert len(found) > 150 and found[1:] == [f"Order {n}" for n in range(1, len(found))], found
    `);
    const confirmed = android.virtual.log.verbs.join(" ").match(/gesture( snapshot-immediate){2}/g);
    expect(confirmed).toHaveLength(12);
  });

  test("collecting labels misses no row, whenever more of them load", async () => {
    android.virtual.reset({ keepReader: true, faults: { lazyLoading: true }, timing: { load: [0, 700], motion: 1 } });
    android.virtual.show("orders");
    await android.run(`
      found = scroll_collect(amount=1, settle=1)["items"]
      assert [label for label in found if label.startswith("Order ")] == [f"Order {n}" for n in range(1, 201)], found
    `);
  });

  test("a list that says it has ended is pulled once more, and no more", async () => {
    android.virtual.show("settings");
    const { out } = await android.run(`
      found = scroll_collect(amount=1)
      assert "About phone" in found["items"] and found["stop"] == "reached-end"
      print(found["scrolls"])
    `);
    expect(swipes()).toHaveLength(Number(out));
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

  /** A list of `pages` screenfuls. `room` is what it says of itself, given the page and the reads since the last scroll. */
  const pager = (pages, room) => {
    let [page, reads] = [0, 0];
    const phone = fakePhone({
      "input.scroll": () => {
        page = Math.min(page + 1, pages() - 1);
        reads = 0;
      },
      tree: () => {
        reads++;
        return list([{ text: `Page ${page}` }]);
      },
      "screen.room": () => room(page, reads),
      "screen.settle": () => {},
    });
    return phone;
  };
  const collect = async (phone) => (await python(phone, `print(scroll_collect(settle=3)["items"][-1])`)).out;

  test("moves on when a list that had ended grows out of sight", async () => {
    let pages = 2;
    const phone = pager(
      () => pages,
      (page, reads) => {
        if (page === 1 && reads > 1) pages = 3;
        return page === pages - 1 ? "backward" : "both";
      },
    );
    expect(await collect(phone)).toBe("Page 2");
  });

  test("is not taken from a collapsing page around the list", async () => {
    const page = () => Math.min(phone.inputs.length, 1) + (phone.inputs.length > 2 ? 1 : 0);
    const phone = fakePhone({
      tree: () =>
        list([
          { scrollable: true, y: 1100, h: 1800 },
          { text: `Page ${page()}`, depth: 3 },
        ]),
      "screen.room": () => (page() ? "backward" : "forward"),
      "screen.settle": () => {},
    });
    expect(await collect(phone)).toBe("Page 2");
  });

  test("is not taken on the word of a list that always says the same", async () => {
    const phone = pager(
      () => (phone.inputs.length > 2 ? 3 : 2),
      () => "forward",
    );
    expect(await collect(phone)).toBe("Page 2");
  });

  test("is reached in strides that skip no row of a short list", async () => {
    const phone = fakePhone({ tree: () => list([{ text: "Row" }], { y: 1500, h: 500 }), "screen.settle": () => {} });
    await lend(phone).call("scroll_screen");
    expect(phone.inputs).toMatchObject([{ y: 1500, dx: 0, dy: -400 }]);
  });
});

describe("a stroke", () => {
  const screen = { x: 500, y: 1000, w: 1000, h: 2000 };
  const listOf = (length, heights) => {
    let top = 1000 - length / 2;
    const rows = heights.flatMap((height) => {
      const h = Math.min(height, 1000 + length / 2 - top);
      top += h;
      return h > 0 ? [{ depth: 2, y: top - h / 2, h }] : [];
    });
    return windowOf([{ scrollable: true, y: 1000, h: length }, ...rows]);
  };
  const plan = (nodes, direction = "down") => planStroke(screen, nodes, { direction, amount: 1, at: null });

  test("is longer over short rows, unless a bar hides some of the list", () => {
    expect(plan(listOf(2000, Array(20).fill(100))).distance).toBe(1800);
    expect(plan(listOf(2000, Array(18).fill(100))).distance).toBe(1600);
    expect(plan(listOf(2000, Array(5).fill(400))).distance).toBe(1600);
  });

  test("starts well inside its list, ends within it, and is long only with a whole row to spare", () => {
    const heights = fc.array(fc.integer({ min: 40, max: 220 }), { maxLength: 50, size: "max" });
    const lengths = fc.integer({ min: 400, max: 2000 });
    fc.assert(
      fc.property(lengths, heights, fc.constantFrom("down", "up"), (length, heights, direction) => {
        const nodes = listOf(length, heights);
        const { centre, distance } = plan(nodes, direction);
        const offCentre = (centre.y - 1000) * (direction === "down" ? 1 : -1);
        expect(offCentre + distance / 2).toBeLessThanOrEqual(0.4 * length + 1);
        expect(offCentre - distance / 2).toBeGreaterThanOrEqual(-0.5 * length - 1);
        const tallest = Math.max(0, ...nodes.slice(2).map(({ h }) => h));
        expect(distance).toBeLessThanOrEqual(Math.max(0.8 * length, length - tallest));
      }),
    );
  });
});
