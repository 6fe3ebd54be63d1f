import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { REFERENCE_FILES, withReference } from "../../src/helpers/reference.ts";
import { HELPERS } from "../../src/helpers/table.ts";
import { useAndroid } from "./support.ts";

const pages = REFERENCE_FILES.map((file) => readFileSync(file, "utf8"));
const examples = pages.flatMap((page) => [...page.matchAll(/```python\n(.*?)```/gs)].map(([, code]) => code));

test.each(REFERENCE_FILES)("the reference in %s is current (npm run references)", (file) => {
  const page = readFileSync(file, "utf8");
  expect(page).toBe(withReference(page));
  for (const { name } of HELPERS) expect(page).toContain(`- \`${name}(`);
});

test("the skill has the front matter that OpenClaw reads", () => {
  expect(pages[0]).toMatch(/^---\nname: phone-harness\ndescription: [^\n:]{20,159}\n.*?---\n/s);
});

describe("examples", () => {
  const android = useAndroid();

  test.each([...new Set(examples)])("%j runs phone-only and fits a chat prompt", async (code) => {
    expect(code.length).toBeLessThan(500);
    expect((await android.run(code, { phoneOnly: true })).out).not.toBe("");
  });
});
