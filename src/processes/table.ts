import { linuxProcesses } from "./linux.ts";
import { macProcesses } from "./macos.ts";
import type { ProcessTable } from "./types.ts";
import { windowsProcesses } from "./windows.ts";

export const processTable: ProcessTable =
  process.platform === "linux" ? linuxProcesses : process.platform === "win32" ? windowsProcesses : macProcesses;

export const HAS_SUBREAPER: boolean = process.platform === "linux";
