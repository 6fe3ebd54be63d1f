import { execa } from "execa";
import fc from "fast-check";
import { expect, test } from "vitest";
import { typingCommands } from "../../src/phone/android/typing.ts";

/** What a field holds after a real shell has run the commands, with `input` read as Android reads it. */
async function typed(text) {
  const input = String.raw`input() { printf '%s\0%s\0%s\0' "$#" "$1" "$2"; }`;
  const { stdout, stderr } = await execa("sh", { input: [input, ...typingCommands(text)].join("\n") });
  expect(stderr).toBe("");
  return stdout.replace(/2\0(text|keyevent)\0([^\0]*)\0/g, (_, kind, value) =>
    kind === "text" ? value.replaceAll("%s", " ") : { 66: "\n", 67: "\b" }[value],
  );
}

test.skipIf(process.platform === "win32")("any ASCII arrives exactly, and none of it runs", async () => {
  const awkward = fc.constantFrom(
    "%s",
    "%",
    "s",
    " ",
    "'",
    '"',
    "\\",
    "$(echo x)",
    "`echo x`",
    "$HOME",
    "&",
    ";",
    "*",
    "~",
    "#",
    "-",
    "\n",
    "\b",
  );
  const text = fc.array(fc.oneof(awkward, fc.string()), { maxLength: 60, size: "max" }).map((parts) => parts.join(""));
  await fc.assert(
    fc.asyncProperty(text, async (value) => {
      expect(await typed(value)).toBe(value);
    }),
    { numRuns: 150, examples: [["100%sure"], ["salt&pepper"], ["%%s% s"], [`${"a".repeat(99)}%s`]] },
  );
});
