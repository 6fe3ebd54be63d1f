import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { KEYS } from "../../tui/keys.ts";

const bindings = Object.values(KEYS);

test("no key has two meanings", () => {
  const keys = bindings.flatMap((binding) => binding.keys);
  expect(keys).toEqual([...new Set(keys)]);
});

test("every key that changes something names its plain command", () => {
  expect(bindings.filter(({ steers, command }) => steers && !command)).toEqual([]);
});

test("the manual's table of keys is the key table", () => {
  const code = (text) => `\`${text.replaceAll("|", "\\|")}\``;
  const rows = bindings.map(
    ({ keys, help, command }) => `| ${keys.map(code).join(" ")} | ${help} | ${command ? code(command) : ""} |`,
  );
  const unpadded = (text) => text.replace(/ +/g, " ");
  expect(unpadded(readFileSync("docs/panel.md", "utf8"))).toContain(unpadded(`- |\n${rows.join("\n")}\n\n`));
});
