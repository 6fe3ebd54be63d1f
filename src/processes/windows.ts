import { tagIn } from "./tag.ts";
import type { ProcessRow } from "./types.ts";

interface Win32Process {
  ProcessId: number;
  ParentProcessId: number;
  /** In 100 ns steps. Text, since it is too large for a JSON number. */
  Started: string | null;
  CommandLine: string | null;
}

const QUERY =
  "Get-CimInstance Win32_Process | Select-Object ProcessId, ParentProcessId, CommandLine, " +
  "@{n='Started'; e={[string]$_.CreationDate.ToFileTimeUtc()}} | ConvertTo-Json -Compress";

export async function windowsProcesses(pid?: number): Promise<ProcessRow[]> {
  const { execa } = await import("execa");
  const powershell = `${process.env.SystemRoot}\\System32\\WindowsPowerShell\\v1.0\\powershell.exe`;
  const script = `[Console]::OutputEncoding = [Text.Encoding]::UTF8; ${QUERY}`;
  const { stdout } = await execa(powershell, ["-NoProfile", "-NonInteractive", "-Command", script], {
    timeout: 30_000,
  });
  return parseCim(stdout).filter((row) => pid === undefined || row.pid === pid);
}

export function parseCim(listing: string): ProcessRow[] {
  const processes: Win32Process[] = JSON.parse(listing.trim());
  const startOf = new Map(processes.map(({ ProcessId, Started }) => [ProcessId, BigInt(Started ?? 0)]));
  return processes.map(({ ProcessId, ParentProcessId, Started, CommandLine }) => {
    // Windows goes on naming a parent that has exited, even once a younger process has its pid.
    const parentStart = startOf.get(ParentProcessId);
    const hasParent = parentStart !== undefined && parentStart <= BigInt(Started ?? 0);
    return {
      pid: ProcessId,
      started: Started ?? "",
      parent: hasParent ? ParentProcessId : 0,
      group: 0,
      tag: () => tagIn(CommandLine ?? ""),
    };
  });
}
