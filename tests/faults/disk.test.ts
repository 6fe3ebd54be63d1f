import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { describeWith } from "../support/components.ts";
import { privateMounts, smallDisk } from "./disk.ts";

const RUN = ["--phone", "virtual"];
const PAGE = 4096;
const FULL = /Cannot write .*no space left.*Free some space/;
const READ_ONLY = /Cannot write .*read-only file system.*PHONE_HARNESS_HOME/;

/** Failed, with one line that says why. */
const refusal = (why) => ({ exitCode: 1, stdout: "", stderr: expect.stringMatching(new RegExp(`^${why.source}.*$`)) });

const listed = (disk, list, matches = () => true) =>
  vi.waitUntil(async () => (await disk.json(["status"]))[list].find(matches), { timeout: 30_000 });

/** An agent with one script running and one waiting for an answer. */
async function busyAgent(disk) {
  const agent = await disk.agent();
  const running = agent.exec('print("begun")\nwait(200)');
  await disk.cli(["approve", (await listed(disk, "approvals")).id]);
  const run = await listed(disk, "runs", ({ output }) => output.includes("begun"));
  const waiting = agent.exec("print(6 * 7)");
  for (const call of [running, waiting]) call.catch(() => {});
  return { ...agent, running, waiting, run, request: await listed(disk, "approvals") };
}

describeWith(privateMounts, "on a disk", () => {
  describe("that is full", () => {
    test("no script runs unrecorded, and all works again once there is room", async () => {
      const disk = await smallDisk();
      await disk.cli(RUN, "print(1)");
      disk.fill();
      expect(await disk.cli(RUN, "print(2)")).toMatchObject(refusal(FULL));
      disk.clear();
      expect(await disk.cli(RUN, "print(3)")).toMatchObject({ exitCode: 0, stdout: "3" });
      expect(await disk.json(["history"])).toMatchObject([{ output: "3\n" }, { output: "1\n" }]);
    });

    test.each([
      ["none", 0],
      ["half", PAGE],
    ])("the settings stay whole when %s of the new file fits", async (_share, free) => {
      const disk = await smallDisk();
      const apps = Array.from({ length: 300 }, (_, index) => `com.bank${index}`);
      await disk.cli(["config", "set", "blockedApps", apps.join()]);
      disk.fill(free);
      expect(await disk.cli(["config", "set", "names.work", "SERIAL1"])).toMatchObject(refusal(FULL));
      expect(await disk.json(["config", "get", "blockedApps"])).toEqual(apps);
      expect(readdirSync(disk.path("config"))).toEqual(["settings.json"]);
    });

    test("a script that fills it still gets its result, and keeps its entry", async () => {
      const disk = await smallDisk();
      const code = `import os
print("x" * 15_000)
os.system("cat /dev/zero > $TMPDIR/filler; truncate --size=-${PAGE} $TMPDIR/filler")`;
      const { id, ...result } = await disk.json(RUN, code);
      expect(result).toMatchObject({ exitCode: 0, stdout: `${"x".repeat(15_000)}\n` });
      expect(result.notes).toEqual([expect.stringMatching(FULL)]);
      expect(await disk.json(["history"])).toMatchObject([{ id }]);
      expect((await disk.json(["status"])).leases).toEqual([]);
    });

    test("a screenshot that does not fit is an error, and leaves no piece behind", async () => {
      const disk = await smallDisk();
      await disk.cli(RUN, "pass");
      disk.fill(PAGE * 5);
      const { stderr, images } = await disk.json(RUN, "screenshot()");
      expect({ stderr, images }).toEqual({ stderr: expect.stringMatching(/Cannot write a screenshot/), images: [] });
      expect(readdirSync(disk.path("tmp"))).toEqual([]);
    });

    test("a script that is allowed meanwhile does not run, and its agent is told why", async () => {
      const disk = await smallDisk();
      const result = (await disk.agent()).exec("print(6 * 7)");
      const { id } = await listed(disk, "approvals");
      disk.fill();
      await disk.cli(["approve", id]);
      expect(await result).toMatch(FULL);
      expect(await result).not.toContain("stdout");
    });
  });

  test.each([
    ["is full", (disk) => disk.fill()],
    ["has turned read-only", (disk) => disk.makeReadOnly()],
  ])("that %s, status, deny and kill work", async (_fault, strike) => {
    const disk = await smallDisk();
    const { run, running, request, waiting } = await busyAgent(disk);
    await strike(disk);
    expect(await disk.json(["status"])).toMatchObject({ runs: [{ id: run.id }], approvals: [{ id: request.id }] });
    expect(await disk.cli(["deny", request.id])).toMatchObject({ exitCode: 0 });
    expect(await waiting).toMatch("The owner denied");
    expect(await disk.cli(["kill", run.id])).toMatchObject({ exitCode: 0 });
    expect(await running).toMatch(/The owner killed.*begun/s);
  });

  describe("that is read-only", () => {
    test("whatever must write says so, and the rest still reads", async () => {
      const disk = await smallDisk();
      await disk.cli(["config", "set", "blockedApps", "com.bank"]);
      const { id } = await disk.json(RUN, "print(1)");
      const settings = readFileSync(disk.path("config/settings.json"), "utf8");
      await disk.makeReadOnly();

      for (const args of [RUN, ["mcp"], ["pause"], ["config", "unset", "blockedApps"]]) {
        expect(await disk.cli(args, "print(2)"), args.join(" ")).toMatchObject(refusal(READ_ONLY));
      }
      expect(readFileSync(disk.path("config/settings.json"), "utf8")).toBe(settings);
      expect(await disk.json(["status"])).toMatchObject({ blockedApps: ["com.bank"], history: [{ id }] });
      expect(await disk.json(["check"], "home()")).toMatchObject({ phoneOnly: true });
    });

    test("a script that was running when it turned so still gets its result", async () => {
      const disk = await smallDisk();
      const code = 'import os\nos.system("mount -o remount,bind,ro $PHONE_HARNESS_HOME")\nprint("done")';
      const { notes, ...result } = await disk.json(RUN, code);
      expect(result).toMatchObject({ exitCode: 0, stdout: "done\n" });
      expect(notes.join()).toMatch(READ_ONLY);
    });

    test("what a crashed core left there does not get in the way", async () => {
      const disk = await smallDisk();
      const { pid, run, running } = await busyAgent(disk);
      process.kill(pid, "SIGKILL");
      await expect(running).rejects.toThrow();
      await disk.makeReadOnly();
      expect(await disk.json(["status"])).toMatchObject({ cores: [], history: [{ id: run.id }] });
    });
  });
});
