import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { belongsToRun } from "../../src/processes/identity.ts";
import { parsePs } from "../../src/processes/macos.ts";
import { RunMembers } from "../../src/processes/members.ts";
import { stopMembers } from "../../src/processes/stop.ts";
import { parseCim } from "../../src/processes/windows.ts";

// The tables are written in the formats of macOS's ps and of PowerShell's Get-CimInstance.
const listing = (name) => readFileSync(new URL(`tables/${name}`, import.meta.url), "utf8");
const macos = () => parsePs(listing("macos-ps.txt"));
const windows = () => parseCim(`\uFEFF${listing("windows-cim.json")}\r\n`);
const MAC_TRACE = { tag: "run-1", root: { pid: 5100, started: "Thu Mar 12 10:00:00 2026" } };
const WINDOWS_TRACE = { tag: "run-1", root: { pid: 5100, started: "134168960000000010" } };

/** A machine whose processes leave the table when killed. */
function machine(rows, { unkillable = [] } = {}) {
  const system = {
    rows,
    killed: [],
    trees: [],
    table: async (pid) => system.rows.filter((row) => pid === undefined || row.pid === pid),
    kill(target) {
      const hit = system.rows.filter(
        ({ pid, group }) => (pid === target || group === -target) && !unkillable.includes(pid),
      );
      system.killed.push(...hit.map(({ pid }) => pid));
      system.rows = system.rows.filter((row) => !hit.includes(row));
      for (const row of system.rows) if (hit.some(({ pid }) => pid === row.parent)) row.parent = 1;
    },
    // The worst case: it gets the root alone, which orphans the rest.
    async killTree(pid) {
      system.trees.push(pid);
      system.kill(pid);
    },
  };
  return system;
}
const stop = (trace, system, limitMs = 20_000) => stopMembers(new RunMembers(trace), limitMs, system);
const row = (pid, more) => ({ pid, started: "later", parent: 1, group: pid, tag: () => undefined, ...more });

describe("with a macOS table", () => {
  it("stops the tree, other sessions, the tag and their groups, and nothing else", async () => {
    const system = machine(macos());
    expect(await stop(MAC_TRACE, system)).toBe(true);
    expect(system.trees).toEqual([5100]);
    expect(system.killed.sort()).toEqual([5100, 5101, 5110, 5111, 5120, 5121]);
  });

  it("stops a program with a hidden environment that was noted before it detached", async () => {
    const run = new RunMembers(MAC_TRACE);
    run.note(
      macos().map((each) => (each.pid === 5140 ? { ...each, parent: 5101 } : each)),
      { byTag: false },
    );
    const system = machine(macos());
    expect(await stopMembers(run, 20_000, system)).toBe(true);
    expect(system.killed).toContain(5140);
  });

  it("never kills a process or a group whose number was given out again", async () => {
    const run = new RunMembers(MAC_TRACE);
    run.note(macos());
    const system = machine([row(5100), row(5101, { parent: 5100, group: 5100 }), row(5110), row(5119)]);
    expect(await stopMembers(run, 20_000, system)).toBe(true);
    expect([...system.killed, ...system.trees]).toEqual([]);
  });

  it("does not take an old trace's pid for a group", async () => {
    const system = machine([row(6000, { group: 5100 })]);
    expect(await stop(MAC_TRACE, system)).toBe(true);
    expect(system.killed).toEqual([]);
  });

  it("spares this process and its group, even when they carry the tag", async () => {
    const tagged = { group: 90, tag: () => "run-1" };
    const system = machine([row(90), row(process.pid, tagged), row(91, tagged)]);
    expect(await stop(MAC_TRACE, system)).toBe(true);
    expect(system.killed).toEqual([91]);
  });

  it("goes on while new processes appear", async () => {
    const system = machine(macos());
    const { table } = system;
    const newcomers = [7001, 7002, 7003];
    system.table = () => {
      if (newcomers.length > 0) system.rows.push(row(newcomers.pop(), { tag: () => "run-1" }));
      return table();
    };
    expect(await stop(MAC_TRACE, system)).toBe(true);
    expect(system.killed).toEqual(expect.arrayContaining([7001, 7002, 7003]));
  });

  it("confirms nothing while a process survives, and does once it has gone", async () => {
    const run = new RunMembers(MAC_TRACE);
    const system = machine(macos(), { unkillable: [5110] });
    expect(await stopMembers(run, 30, system)).toBe(false);
    system.rows = system.rows.filter(({ pid }) => pid !== 5110);
    expect(await stopMembers(run, 0, system)).toBe(true);
  });

  it("confirms nothing when the table cannot be read", async () => {
    expect(await stop(MAC_TRACE, { ...machine([]), table: async () => parsePs("ps: illegal option") }, 30)).toBe(false);
  });

  it("tells a run's processes from the owner's", async () => {
    const { table } = machine(macos());
    const pids = [700, 801, 5101, 5110, 5111, 5120, 15200, 9999];
    const verdicts = await Promise.all(pids.map((pid) => belongsToRun(pid, table)));
    expect(pids.filter((_, index) => !verdicts[index])).toEqual([700, 801]);
  });
});

describe("with a Windows table", () => {
  it("stops the tree, but not an older process that names the same parent pid", async () => {
    const system = machine(windows());
    expect(await stop(WINDOWS_TRACE, system)).toBe(true);
    expect(system.trees).toEqual([5100]);
    expect(system.killed.sort()).toEqual([5100, 5104, 5108]);
  });

  it("does not run taskkill on a pid that is now another's", async () => {
    const system = machine(windows());
    expect(await stop({ tag: "older", root: { pid: 5100, started: "134168960000000009" } }, system)).toBe(true);
    expect([...system.killed, ...system.trees]).toEqual([]);
  });

  it("tells a run's processes by the command line of its root", async () => {
    const { table } = machine(windows());
    expect(await Promise.all([5108, 800, 3020].map((pid) => belongsToRun(pid, table)))).toEqual([true, false, false]);
  });
});

it("a subreaper is killed last, and not while anything survives under it", async () => {
  const system = { ...machine(macos(), { unkillable: [5110] }), killTree: undefined };
  expect(await stop(MAC_TRACE, system, 30)).toBe(false);
  expect(system.killed.sort()).toEqual([5101, 5111, 5120, 5121]);
});

it("a process whose parent exits during the look counts as a run's; one whose parent is hidden does not", async () => {
  const changing = async (pid) => [row(50, { parent: pid ? 1 : 49 })];
  expect(await belongsToRun(50, changing)).toBe(true);
  expect(await belongsToRun(50, async () => [row(50, { parent: 49 })])).toBe(false);
});
