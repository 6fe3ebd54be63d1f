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

/** A living process, in the same terms on every OS. */
export interface ProcessRow extends ProcessId {
  parent: number;
  /** 0 on Windows, which has no process groups. */
  group: number;
  /** The tag of the run that it carries. A function, because finding out can cost a read. */
  tag(): string | undefined;
}

/** The processes alive right now, or just the one with this pid. */
export type ProcessTable = (pid?: number) => Promise<ProcessRow[]>;
