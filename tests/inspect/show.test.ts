import { execa } from "execa";
import fc from "fast-check";
import { expect, test } from "vitest";
import { findPython } from "../../src/script/python.ts";
import { inspect } from "./inspector.ts";

const shown = async (code) => (await inspect(code)).shown;

test.each([
  ["a   =  1\n\n\nb = 2\n", "a = 1⏎ b = 2"],
  ["# harmless\nhome()", "# harmless⏎ home()"],
  ["if a:\n    if b:\n        c\n    d\ne", "if a:⏎⇥ if b:⏎⇥⇥ c⏎⇥ d⏎ e"],
  ["f(1,\n      2)", "f(1,⤷ 2)"],
  ['type_text("a  b c")', 'type_text("a␣␣b c")'],
  ['x = """a\nb"""', 'x = """a¶b"""'],
  ['x = "\u200b\u202e\ufe0f\t"', 'x = "\\u{200B}\\u{202E}\\u{FE0F}\\u{9}"'],
  ["# a⏎ home()", "# a\\u{23CE} home()"],
  ['x = r"\\u{9}"', 'x = r"\\u{5C}u{9}"'],
  ['x = "pаypal café 好"', 'x = "p\\u{430}ypal café 好"'],
])("%j is shown as %j", async (code, text) => {
  expect(await shown(code)).toBe(text);
});

test("two scripts that do different things never look the same", async () => {
  // Few, confusable parts, so that many of the scripts do look alike.
  const filler = fc.array(
    fc.constantFrom(" ", "  ", "\t", "\n", "\\\n", "⏎", "⏎ ", "¶", "␣", "⇥", "\u200b", "\\u{9}", "#", "\f"),
    { maxLength: 2 },
  );
  const gap = fc.constantFrom(
    "\n",
    "\n\n",
    "\n ",
    "\n  ",
    "\n\t",
    " ",
    "  ",
    ";",
    " \\\n",
    "\\\n ",
    " #",
    " #\n",
    "#⏎ ",
    "\n\f",
  );
  const statement = fc.oneof(
    fc.constantFrom("a", "-a", "if a:", "(a", "a)"),
    filler.map((parts) => `r"""${parts.join("")}"""`),
    filler.map((parts) => `rf"""{1}${parts.join("")}"""`),
  );
  const script = fc
    .tuple(statement, fc.array(fc.tuple(gap, statement), { maxLength: 2 }))
    .map((parts) => parts.flat(2).join(""));
  const scripts = [...new Set(fc.sample(script, 6000))];
  const dump = `import ast, json, sys
def meaning(source):
    try: return ast.dump(ast.parse(source))
    except SyntaxError: return None
print(json.dumps([meaning(source) for source in json.load(sys.stdin)]))`;
  const meanings = JSON.parse(
    (await execa(await findPython(), ["-X", "utf8", "-c", dump], { input: JSON.stringify(scripts) })).stdout,
  );

  const byLook = new Map();
  let lookAlikes = 0;
  for (const [index, code] of scripts.entries()) {
    if (meanings[index] === null) continue;
    // As a chat would draw it.
    const look = (await shown(code)).replace(/\s+/g, " ").trim();
    const first = byLook.get(look) ?? index;
    byLook.set(look, first);
    if (first !== index) lookAlikes++;
    expect(meanings[index], JSON.stringify([code, scripts[first]])).toBe(meanings[first]);
  }
  expect(lookAlikes).toBeGreaterThan(20);
});
