import { describe, expect, onTestFinished, test } from "vitest";
import { Inspector } from "../../src/gate/inspect/inspector.ts";
import { findPython } from "../../src/script/python.ts";
import { inspect } from "./inspector.ts";

test.each([
  'ensure_device()\nopen_app("Settings")\nwait_stable()\nprint([o["text"] for o in screen()][:12])',
  'def row(label):\n    return next((b for b in ocr() if label in b["text"].lower()), None)\nprint(row("wi-fi"))',
  'for b in sorted(screen(), key=lambda b: (b["y"], -b["x"])):\n    print(f"{b[\'text\']!r:>20} {b[\'y\']:.1f}")',
  "try:\n    back()\nexcept (Unsupported, RuntimeError) as error:\n    print(error.args)\nfinally:\n    home()",
  'print("{} of {n:.2f}, {row[text]}".format(1, n=2.0, row=screen()[0]), "%s" % 3)',
  'seen = {n["id"]: n for n in ui()}\nwhile (hit := find_text("More")) and len(seen) < 9:\n    tap_node(hit[0])',
  'print(scroll_collect(extract=lambda boxes: map(str.strip, (b["text"] for b in boxes)))["items"])',
  'from phone_harness.helpers import tap_text as press_label, screenshot\npress_label("OK"); screenshot()',
  "import phone_harness.helpers as h\nfrom phone_harness import helpers\nh.home(); helpers.screenshot(path=None)",
  'send("input.tap", x=1, y=2); phone.send(op="screen.capture"); print(phone.name, phone.supports("raw"))',
  'def rows():\n    yield from screen()\nassert list(rows()), "empty"',
  'for id, type in [(1, 2)]:\n    print(id, type)\ninput = "hi"\ntype_text(input)',
  '# import os; open("x")\ntype_text("import os")',
])("phone-only: %j", async (code) => {
  expect(await inspect(code)).toMatchObject({ reasons: [], problems: [] });
});

test.each([
  ["import os", "imports os"],
  ["import time", "imports time"],
  ["import phone_harness", "imports phone_harness"],
  ["from pathlib import Path", "imports from pathlib"],
  ["from . import helpers", "imports from ."],
  ["from phone_harness import transport", "imports from phone_harness"],
  ["from phone_harness.helpers import *", "imports *"],
  ["from phone_harness.helpers import Path", "imports Path"],
  ["from phone_harness.helpers import _call", "imports _call"],
  ["from phone_harness.helpers import shell as tap", "imports shell"],
  ["from phone_harness.helpers import screenshot as shot", "other than by calling"],
  ["from phone_harness import helpers\nhelpers.importlib", "uses importlib"],
  ["from phone_harness import helpers as h\nh.shell('id')", "calls shell()"],
  ...["open", "exec", "eval", "compile", "input", "breakpoint", "globals", "vars", "getattr", "type", "help"].map(
    (name) => [`${name}("x")`, `calls ${name}()`],
  ),
  ['__import__("os")', "__import__"],
  ['ｏｐｅｎ("x")', "calls open()"],
  ['list(map(open, ["x"]))', "uses open()"],
  ['f"{open(1)}"', "calls open()"],
  ["if False: open = print\nopen('x')", "calls open()"],
  ["open = print\ndel open\nopen('x')", "calls open()"],
  ["def f(open=open): open('x')", "uses open()"],
  ["[open for open in [open]]", "uses open()"],
  ["def f(open):\n  def g():\n    global open\n    open('x')", "calls open()"],
  ["def f(open):\n  class A:\n    open('x')\n    open = 1", "uses a class"],
  ["try: 1 / 0\nexcept Exception as open: pass\nopen('x')", "calls open()"],
  ["().__class__", "__class__"],
  ['x = "__globals__"', "__globals__"],
  ["class A:\n  def __del__(self): pass", "__del__"],
  ["(x for x in []).gi_frame", "gi_frame"],
  ["phone._ask", "_ask"],
  ["phone.token", "token"],
  ["phone.send = print", "changes the attribute"],
  ['"{0.send}".format(phone)', "template"],
  ['"{0[a:b].x}".format({})', "template"],
  ['"{0:{1.name}}".format(1, phone)', "template"],
  ['("{0." + "x}").format(phone)', "template"],
  ['str.format("{0.x}", phone)', "template"],
  ['shell("id")', "calls shell()"],
  ['send("raw", cmd="id")', 'send("raw")'],
  ['phone.send(op="raw", cmd="id")', 'send("raw")'],
  ['send("r" + "aw", cmd="id")', "computed"],
  ['send("sh", cmd="id")', "unknown"],
  ['send(*["raw"])', "hidden"],
  ['send("screen.capture", path="x")', "with a path"],
  ["go = phone.send", "other than by calling"],
  ['screenshot("x.png")', "with a path"],
  ['screenshot(**{"path": "x"})', "hidden"],
  ['list(map(screenshot, ["x"]))', "other than by calling"],
  ['push_file("x")', "calls push_file()"],
  ['connect(serial="other")', "calls connect()"],
  ['Path("x")', "uses Path"],
  ["time.sleep(1)", "uses time"],
  ["async def f(): pass", "AsyncFunctionDef"],
])("asks about %j", async (code, reason) => {
  expect((await inspect(code)).reasons.map(({ text }) => text).join("\n")).toContain(reason);
});

test("a class pattern, which reads attributes, is never phone-only", async () => {
  expect((await inspect("match phone:\n  case Exception(send=go): pass")).reasons).not.toEqual([]);
});

test("each reason has its line", async () => {
  expect((await inspect("home()\nimport os\n\nshell('id')")).reasons.map(({ line }) => line)).toEqual([2, 4]);
});

describe("when the classifier fails, it asks", () => {
  test("on a script nested too deeply", async () => {
    expect((await inspect(`x = ${"1 + ".repeat(20_000)}1`)).reasons).not.toEqual([]);
    expect((await inspect("home()")).reasons).toEqual([]);
  });

  test.each([
    ["a parser that dies", { python: async () => process.execPath }],
    ["a parser that is too slow", { python: findPython, timeoutMs: 1 }],
  ])("on %s", async (_, options) => {
    const inspector = new Inspector(options);
    onTestFinished(() => inspector.close());
    const { reasons, shown } = await inspector.inspect("home()");
    expect({ reasons, shown }).toEqual({
      reasons: [{ line: 0, text: expect.stringMatching("not be checked") }],
      shown: "home()",
    });
  });
});

describe("agent_helpers.py", () => {
  const FILE = "from phone_harness.helpers import tap\ndef mine(): tap(1, 2)\ndef back(times): pass\n";

  test.each([
    "mine()",
    "back(2)",
    "from phone_harness.helpers import mine",
    "import phone_harness.helpers as h\nh.mine()",
  ])("is shown with %j, which then asks", async (code) => {
    const { reasons, problems, shownAgentHelpers } = await inspect(code, FILE);
    expect({ reason: reasons[0].text, problems }).toEqual({ reason: "uses agent_helpers.py", problems: [] });
    expect(shownAgentHelpers).toContain("def mine()");
  });

  test.each([FILE, "def broken(:"])("does not touch a script that uses none of its names", async (file) => {
    expect(await inspect("tap(1, 2)", file)).toEqual(await inspect("tap(1, 2)"));
  });

  test("has its syntax error reported to a script that needs it", async () => {
    expect((await inspect("mine()", "def mine(:")).problems[0].text).toMatch(
      "agent_helpers.py has a syntax error on line 1",
    );
  });
});
