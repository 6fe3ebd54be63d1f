import { RunMembers } from "./members.ts";
import { processTable } from "./table.ts";
import { tagIn } from "./tag.ts";
import type { ProcessRow, ProcessUsage, RunTrace } from "./types.ts";

/** Each run's processes, root first. */
export async function processTrees(traces: readonly RunTrace[]): Promise<ProcessUsage[][]> {
  const { readFigures } = await import("./figures.ts");
  const [table, figures] = await Promise.all([processTable(), readFigures()]);

  return traces.map((trace) => {
    const members = new RunMembers(trace).note(table, { byTag: false });
    const tops = members.filter((row) => !members.some(({ pid }) => pid === row.parent));
    tops.sort((a, b) => Number(b.pid === trace.root.pid) - Number(a.pid === trace.root.pid));

    const branch = ({ pid }: ProcessRow, depth: number): ProcessUsage[] => {
      const { command = "", cpuPercent = 0, memoryBytes = 0 } = figures.get(pid) ?? {};
      const isSupervisor = pid === trace.root.pid && process.platform !== "win32";
      const ourName = isSupervisor ? "supervisor" : "python script.py";
      return [
        { pid, depth, command: tagIn(command) === trace.tag ? ourName : command, cpuPercent, memoryBytes },
        ...members.filter((row) => row.parent === pid).flatMap((child) => branch(child, depth + 1)),
      ];
    };
    return tops.flatMap((top) => branch(top, 0));
  });
}
