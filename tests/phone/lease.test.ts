import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listLeases, takeLease } from "../../src/phone/lease.ts";
import { stateFolder } from "../../src/settings/folders.ts";
import { filesIn } from "../../src/settings/json-file.ts";
import { cli, cliJson } from "../support/cli.ts";
import { freshHomeEachTest, scratch } from "../support/home.ts";

freshHomeEachTest();

const take = (holder, options = {}) =>
  takeLease({ phone: "virtual", holder, runId: holder, signal: new AbortController().signal, ...options });

test("waiters get the phone in the order in which they came", async () => {
  const first = await take("first");
  const order = [];
  const names = ["z", "a", "m", "b"];
  const waiters = names.map(async (name) => {
    const lease = await take(name);
    order.push(name);
    lease.release();
  });
  await expect.poll(() => listLeases()[0].waiting.map(({ holder }) => holder)).toEqual(names);
  first.release();
  await Promise.all(waiters);
  expect(order).toEqual(names);
  expect(listLeases()).toEqual([]);
});

test("busy names the holder, and a waiter that leaves is out of the queue", async () => {
  await take("the morning job");
  await expect(take("late", { waitMs: 30 })).rejects.toThrow(/busy.*held by the morning job/);
  await expect(take("impatient", { signal: AbortSignal.timeout(30) })).rejects.toThrow();
  expect(listLeases()).toMatchObject([{ id: "virtual", waiting: [] }]);
});

test("different phones do not wait for each other", async () => {
  await Promise.all([take("one"), take("two", { phone: "other" })]);
  expect(listLeases()).toHaveLength(2);
});

test("separate processes never hold one phone together", async () => {
  const log = join(scratch(), "log");
  const note = (text) => `open(${JSON.stringify(log)}, "a").write("${text}")`;
  const input = [note("("), "wait(0.15)", note(")")].join("\n");
  await Promise.all(Array.from({ length: 5 }, () => cli(["--phone", "virtual"], { input })));
  expect(readFileSync(log, "utf8")).toBe("()".repeat(5));
});

test("a crashed holder frees the phone once its script is gone, and history keeps the run", async () => {
  const input = 'import subprocess\nprint(subprocess.Popen(["sleep", "600"], start_new_session=True).pid)\nwait(200)';
  const holder = cli(["--phone", "virtual"], { input });
  const child = Number(await new Promise((resolve) => holder.stdout.once("data", resolve)));
  holder.kill("SIGKILL");
  await holder;
  (await take("next")).release();
  expect(() => process.kill(child, 0)).toThrow();
  expect(await cliJson(["history"])).toMatchObject([{ outcome: "interrupted", code: input }]);
});

test("a claim that a power cut left empty holds nothing", async () => {
  await take("before the cut");
  const [folder] = filesIn(join(stateFolder(), "leases"), "");
  writeFileSync(filesIn(folder)[0], "");
  await take("after");
  expect(listLeases()).toMatchObject([{ holder: "after" }]);
});
