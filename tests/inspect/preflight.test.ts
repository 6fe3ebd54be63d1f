import { readFileSync } from "node:fs";
import { execa } from "execa";
import { expect, test } from "vitest";
import { cleanSource } from "../../src/gate/inspect/source.ts";
import { findPython } from "../../src/script/python.ts";
import { inspect } from "./inspector.ts";

test.each([
  ["home()\nprint(", 2, "syntax error"],
  ["return 1", 1, "outside function"],
  ['home()\ntap_txt("OK")', 2, "Did you mean tap_text?"],
  ['for _ in range(2):\n  if screen(): scrol("down")', 2, "Did you mean scroll?"],
  ["from phone_harness.helpers import open_ap", 1, "Did you mean open_app?"],
  ["print(json.dumps(1))", 1, "json is not defined"],
  ["tap_text()", 1, "missing its argument query"],
  ['tap_text("OK", exct=True)', 1, "Did you mean exact?"],
  ['tap_text("OK", query="No")', 1, "twice"],
  ["home(1)", 1, "at most 0"],
  ['wait("2")', 1, "takes a number"],
  ["type_text(1234)", 1, "takes a string"],
  ['scroll("bottom")', 1, "up, down, left, right"],
  ['try: tap_txt("OK")\nexcept RuntimeError: pass', 1, "tap_text"],
])("%j goes back to the agent", async (code, line, text) => {
  expect((await inspect(code)).problems).toEqual([{ line, text: expect.stringContaining(text) }]);
});

test.each([
  "def tap(): pass\ntap()",
  "def f():\n  global made\n  made = 1\nf(); print(made)",
  "from math import *\nprint(tan(1))",
  'globals()["tap_txt"] = print\ntap_txt(1)',
  'exec("x = 1")\nprint(x)',
  "import builtins\nbuiltins.tapp = print\ntapp()",
  "try: unicode\nexcept NameError: pass",
  "def f(): tap_text()\ntry: f()\nexcept TypeError: pass",
  "def f(): tap_txt()\ntry: f()\nexcept Exception: pass",
  'import gettext\ngettext.install("app")\nprint(_("Hello"))',
  "import contextlib\nwith contextlib.suppress(Exception): tapp()",
  "import sys\nif sys.version_info < (3,): print(unicode)",
  "from __future__ import annotations\ndef f(x: Later) -> Box: pass",
  'tap_text(*["OK"], **{"exact": True})',
  'send("input.tap", x=1, y=2); scroll("DOWN", amount=1); tap("4kq7d")',
  "print(__name__, exit, time, Path, ORIENTATIONS)",
])("%j is valid Python, and is not refused", async (code) => {
  expect((await inspect(code)).problems).toEqual([]);
});

test("nor are modules of the standard library", async () => {
  const names = "textwrap, shlex, heapq, fractions, string, queue, sched, glob, csv, netrc";
  const { stdout } = await execa(await findPython(), ["-c", `import ${names}\nfor m in ${names}: print(m.__file__)`]);
  for (const path of stdout.split("\n")) expect((await inspect(readFileSync(path, "utf8"))).problems, path).toEqual([]);
});

test.each([
  ["\ufeffa\r\nb\rc", "a\nb\nc"],
  ["\n    if a:\n        b\n  # note\n    c", "\nif a:\n    b\n  # note\nc"],
  ["```python\r\n\ta\r\n```\r\n", "\na\n\n"],
  ["  a\n b", "  a\n b"],
  ['a = """\n```\n  b\n```"""', 'a = """\n```\n  b\n```"""'],
])("%j is read as %j, on the same lines", (saved, clean) => {
  expect(cleanSource(saved)).toBe(clean);
});

test.each([
  ["```\n```", "empty"],
  ["a\0b", "UTF-8"],
  ['"\ud800"', "surrogate"],
  ["é".repeat(50_001), "100 kB"],
])("an unusable script is refused with its cause (%#)", (code, cause) => {
  expect(() => cleanSource(code)).toThrow(cause);
});
