/** One process, told apart from any later one that gets the same pid. */
export interface ProcessId {
  pid: number;
  started: string;
}

/** Enough to find a run's processes again, from any process of this user. Plain JSON. */
export interface RunTrace {
  tag: string;
  root: ProcessId;
}

/** One line of a process tree, in drawing order. */
export interface ProcessUsage {
  pid: number;
  depth: number;
  command: string;
  cpuPercent: number;
  memoryBytes: number;
}
