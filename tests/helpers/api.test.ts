import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { HELPERS, OPS, OTHER_NAMES } from "../../src/helpers/table.ts";
import { describeWith, tesseract } from "../support/components.ts";
import { scratch } from "../support/home.ts";
import { useAndroid } from "./support.ts";

describe("the helper API on Android", () => {
  const android = useAndroid();
  const { run, attempt } = android;

  test("every name in the table needs no import, and can be imported", async () => {
    const names = [
      ...HELPERS.flatMap(({ name, aliases }) => [name, ...aliases]),
      ...OTHER_NAMES.map(({ name }) => name),
    ];
    const { out, sent } = await run(`
      before = [${names}]
      from phone_harness.helpers import ${names}
      print(ocr is screen, ensure_mirroring is ensure_device, issubclass(Unsupported, RuntimeError), ORIENTATIONS[0])
      print(isinstance(AGENT_WORKSPACE, Path), (REPO_ROOT / "package.json").exists(), transport.OPS[0])
    `);
    expect(out).toBe("True True True portrait\nTrue True screen.capture");
    expect(sent).toEqual([]);
  });

  test("a script that names no host name does not pay for importing them", async () => {
    const { out } = await run(`import sys; print({"path" + "lib", "hash" + "lib", "typing", "re"} & set(sys.modules))`);
    expect(out).toBe("set()");
  });

  test("results have their Python types", async () => {
    await run(`
      bounds = ensure_device()
      assert bounds == find_window() == {"x": 0, "y": 0, "w": 1080, "h": 2400, "id": "virtual"}, bounds
      assert open_app("Settings") == current_app() == "com.android.settings"
      box = find_text("BATTERY", exact=True)[0]
      assert repr((box["text"], box["confidence"], box["source"], type(box["x"]))) == "('Battery', 1.0, 'tree', <class 'int'>)"
      assert {"checked", "enabled", "focused", "selected", "scrollable", "password"} < set(ui()[0])
      assert repr(image_point(54, 120, (108, 240))) == "(540.0, 1200.0)" and image_point(5, 6) == (5, 6)
      assert screen_info() == {"window": bounds, "frontmost": True, "img_px": [1080, 2400]}
      assert focus_probe() == (True,)
      assert interruption(focus_probe(), focus_probe()) == {"raised": False, "stole_focus": False}
      assert (connection_state(), connection_detail(), activate(), phone.name) == ("ready", "virtual device", None, "android")
      assert shell("echo é") == "é\\n" and shell("echo é", binary=True) == send("raw", cmd="echo é", binary=True) == b"\\xc3\\xa9\\n"
      assert "com.example.notes" in list_apps() and "com.android.settings" in set(list_apps(True)) - set(list_apps())
      moved = scroll_screen()
      assert type(moved["before"]) is type(moved["after"]) is frozenset and moved["before"] != moved["after"]
      assert wait_for_text("Nowhere", timeout=0) is None and wait_for_app("no.such.app", timeout=0) is False
      assert wait_for_app("com.android.settings") is wait_for_app("Settings") is wait_stable() is True
      assert home() is wait(0) is None
    `);
  });

  test("ops lists the vocabulary in order, and a missing ability is Unsupported", async () => {
    const { out, error } = await attempt(`
      assert supports("screen.text") and phone.supports("tree") and not supports("screen.settle")
      assert ops() == phone.ops()
      print(*ops())
      rotate("landscape_left")
    `);
    const lacking = ["input.reset", "device.rotate", ...(tesseract.present ? [] : ["screen.text_pixels"])];
    expect(out.split(" ")).toEqual(OPS.map((op) => op.name).filter((op) => !lacking.includes(op)));
    expect(error).toBe("Unsupported: android cannot 'device.rotate'");
  });

  test("tap_text prefers the exact label, and an index counts in screen order", async () => {
    android.virtual.show("messages/permission");
    await run(`assert tap_text("allow")["text"] == "Allow"`);
    expect(android.virtual.value("messages.location")).toBe("allowed");
    android.virtual.show("messages/permission");
    await run(`assert tap_ui("allow", index=0, clickable_only=True)["text"] == "Don't allow"`);
    expect(android.virtual.value("messages.location")).toBe("denied");
  });

  test("a miss says what it tried, the nearest labels and what is on screen, from its one read", async () => {
    android.virtual.show("settings");
    const { error, sent } = await attempt(`tap_text("Batery")`);
    expect(error).toMatch(/^RuntimeError: tap_text\("Batery"\) found no match.* Nearest: "Battery", .*"Storage"/);
    expect(sent).toEqual(["tree"]);
    expect((await attempt(`tap_text("Battery", index=3)`)).error).toMatch(/^IndexError: .*from 0: "Battery"\.$/);
    expect((await attempt(`tap_text(" ")`)).error).toMatch(/^ValueError/);
    expect(android.taps()).toEqual([]);
  });

  test("nodes can be searched without a new read, and tapped", async () => {
    android.virtual.show("calculator");
    const { sent } = await run(`
      nodes = ui()
      wait(0)
      seven = find_nodes("digit_7", nodes=nodes)[0]
      assert any(seven is node for node in nodes) and find_nodes(nodes=nodes) == nodes
      assert tap_node(seven) is seven
      point = tap_image_point(seven["x"] / 2, seven["y"] / 2, image_size=(540, 1200))
      assert point["screen"] == {"x": seven["x"], "y": seven["y"]}
    `);
    expect(sent.filter((op) => op === "tree")).toHaveLength(1);
    expect(android.virtual.value("calculator.display")).toBe("77");
  });

  test("navigation, gestures and keys arrive", async () => {
    await run(`
      tap_icon("Notes")
      row = wait_for_text("Trip ideas")
      long_press(row["x"], row["y"])
      assert find_text("Delete this note?")
      back()
      tap_text("Write a note")
      type_text("100%sure & x")
      press("BACKSPACE")
      home()
      swipe("up")
      assert find_text("All apps")
      drag(540, 600, 540, 1800)
      app_switcher()
      assert find_text("Recent apps")
    `);
    expect(android.virtual.value("notes.draft")).toBe("100%sure & ");
  });

  test("open_url takes https alone", async () => {
    expect((await run(`print(open_url("https://example.com/a?b=1&c=2"))`)).out).toBe("org.example.browser");
    expect(android.virtual.value("browser.url")).toBe("https://example.com/a?b=1&c=2");
    for (const url of ["http://example.com", "tel:123", "https://a b", `https://a/${"x".repeat(4096)}`]) {
      expect(await attempt(`send("url.open", url="${url}")`)).toMatchObject({
        error: expect.stringMatching(/^ValueError/),
        sent: [],
      });
    }
  });

  test("wake turns the screen on, and push_file takes a Path", async () => {
    android.virtual.sleep();
    const file = join(scratch(), "a.txt");
    const { out } = await run(`
      Path("${file}").write_text("hello")
      print(wake()["woke"], push_file(Path("${file}"))["size"])
    `);
    expect(out).toBe("True 5");
  });

  test("screenshot prints its path, and copies to a path relative to the script", async () => {
    const folder = scratch();
    const { out, screenshots, notes } = await run(`
      import os
      os.chdir("${folder}")
      assert screenshot().endswith(".png")
      screenshot("copy.png")
      path, bounds = capture = send("screen.capture")
      assert type(capture) is tuple and bounds["w"] == 1080
    `);
    expect(out.split("\n")).toEqual([screenshots[0], expect.stringMatching(/^\/.*\/copy\.png$/)]);
    expect(readFileSync(join(folder, "copy.png")).equals(readFileSync(screenshots[1]))).toBe(true);
    expect(notes).toEqual([]);
  });

  test("a protected screen's capture points to the tree, which still works", async () => {
    android.virtual.show("bank");
    const { notes, out } = await run("screenshot(); print(look())");
    expect(notes).toEqual([expect.stringMatching(/seems protected.*look\(\)/)]);
    expect(out).toContain("Balance: 1,250.00");
  });

  describeWith(tesseract, "OCR", () => {
    test("ocr_pixels finds a label where the tree has it", async () => {
      android.virtual.show("settings");
      await run(`
        seen = next(box for box in ocr_pixels() if box["text"] == "Connected devices")
        real = find_text("Connected devices")[0]
        assert seen["source"] == "pixels" and type(seen["x"]) is float and 0.3 <= seen["confidence"] <= 1
        assert abs(seen["y"] - real["y"]) < real["h"] / 2 and abs(seen["x"] - real["x"]) < real["w"] / 2
      `);
    });
  });
});

describe("round trips with stock commands", () => {
  const android = useAndroid({ resident: false });
  const count = (command) => android.virtual.log.commands.filter(([name]) => name === command).length;

  // On a machine that stalls between two calls, the read rightly expires.
  test("opening an app, waiting for it and reading it cost one dump and no capture", { retry: 3 }, async () => {
    const { out } = await android.run(`
      ensure_device()
      open_app("Settings")
      wait_stable()
      print([o["text"] for o in screen()][:12])
    `);
    expect(out).toContain("'Network & internet'");
    expect([count("uiautomator"), count("screencap")]).toEqual([1, 0]);
  });

  test("a screen that never rests does not fail open_app, and is never read as empty", async () => {
    android.virtual.faults.dumpNotIdle = true;
    const { out, error } = await android.attempt(`print(open_app("Notes"), wait_stable()); screen()`);
    expect(out).toBe("com.example.notes False");
    expect(error).toMatch(/^RuntimeError: .*settle/);
  });
});
