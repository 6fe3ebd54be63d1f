import { describe, expect, it, vi } from "vitest";
import { DESCENDANTS, isPosix, printedProcesses, start, survivors } from "./support.ts";

// The way that macOS stops a run, with real processes, the real tree-kill, and the same columns from the real ps.
vi.mock("../../src/processes/table.ts", async () => {
  const { execa } = await import("execa");
  const { macProcesses, PS_COLUMNS, parsePs } = await import("../../src/processes/macos.ts");
  const linuxPs = async (pid) => {
    const { stdout } = await execa("ps", ["axwwe", "-o", PS_COLUMNS], { env: { LC_ALL: "C", TZ: "UTC" } });
    return parsePs(stdout).filter((row) => pid === undefined || row.pid === pid);
  };
  return { processTable: process.platform === "linux" ? linuxPs : macProcesses, HAS_SUBREAPER: false };
});

describe.runIf(isPosix)("without a subreaper", () => {
  it("an abort stops the tree, other sessions and the group's orphans", async () => {
    const live = start(`${DESCENDANTS}child()\nchild(env={}, start_new_session=True)\norphan(env={})\ntime.sleep(60)`);
    const ids = await printedProcesses(live, 3);
    live.abort();
    expect(await live.end).toMatchObject({ exitCode: 137, stopConfirmed: true });
    expect(await survivors([live.trace.root, ...ids])).toEqual([]);
  });

  it("a normal end keeps the script's exit code", async () => {
    expect(await start("print('hi'); exit(4)").end).toMatchObject({ exitCode: 4, stdout: "hi\n", stopConfirmed: true });
  });
});
