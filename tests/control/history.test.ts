import { existsSync, linkSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pruneHistory, readHistory } from "../../src/control/history.ts";
import { stateFolder } from "../../src/settings/folders.ts";
import { filesIn } from "../../src/settings/json-file.ts";
import { cli, cliJson } from "../support/cli.ts";
import { freshHomeEachTest } from "../support/home.ts";

freshHomeEachTest();

const run = (input) => cliJson(["--phone", "virtual"], { input });
const files = () => filesIn(join(stateFolder(), "history"));

test("a run is shown step by step with its screenshots, and is private", async () => {
  const { id, images } = await run('open_app("Settings")\nscreenshot()\nprint("\\x1b[2Jdone")');
  const { stdout } = await cli(["history", id]);
  expect(stdout).toMatch(new RegExp(`open_app.*Settings.*screenshot.*${images[0]}`, "s"));
  expect(stdout).not.toContain("\x1b");
  expect(statSync(files()[0]).mode & 0o777).toBe(0o600);
});

test("entries older than a week go, with their screenshots", async () => {
  const [old, recent] = [await run("screenshot()"), await run("screenshot()")];
  renameSync(files()[0], files()[0].replace(/\d{13}/, String(Date.now() - 7.1 * 24 * 3_600_000)));
  const latest = await run("pass");
  expect(readHistory().entries).toMatchObject([{ id: latest.id }, { id: recent.id }]);
  expect([old, recent].map(({ images }) => existsSync(images[0]))).toEqual([false, true]);
});

test("only the latest 10,000 entries are kept", async () => {
  const { id } = await run("pass");
  const [first] = files();
  for (let count = 1; count <= 10_000; count++) linkSync(first, first.replace(/\d{13}/, String(Date.now() + count)));
  await pruneHistory();
  expect([files().length, files().includes(first)]).toEqual([10_000, false]);
  expect(await cliJson(["history", id, "--limit", "1"])).toMatchObject([{ id }]);
});

test.each(["{", "[]", '{"version": 1}'])("the damaged entry %s is named, and costs no other", async (text) => {
  await run("print(1)");
  const { id } = await run("print(2)");
  writeFileSync(files()[0], text);
  const { stdout, stderr } = await cli(["history", "--json"]);
  expect(JSON.parse(stdout)).toMatchObject([{ id }]);
  expect(stderr).toContain(files()[0]);
});
