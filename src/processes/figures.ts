// The package's own choice of platform is a dynamic import of CommonJS, whose named exports a split bundle loses.
import { processes as onUnix } from "systeminformation/linux/processes";
import { processes as onWindows } from "systeminformation/windows/processes";
import type { ProcessUsage } from "./types.ts";

type Figures = Omit<ProcessUsage, "pid" | "depth">;

/** By pid. CPU is a share of the whole machine, since the previous call. */
export async function readFigures(): Promise<Map<number, Figures>> {
  const { list } = await (process.platform === "win32" ? onWindows() : onUnix());
  return new Map(
    list.map(({ pid, command, params, cpu, memRss }) => [
      pid,
      { command: `${command} ${params}`.trim(), cpuPercent: cpu, memoryBytes: memRss * 1024 },
    ]),
  );
}
