import { execa } from "execa";

const PROBE_MS = 15_000;

/** What a program prints. It gets no input and little time, so that one which waits at a prompt cannot hang us. */
export async function probe(program: string, args: string[]): Promise<string> {
  const { stdout } = await execa(program, args, { stdin: "ignore", timeout: PROBE_MS, killSignal: "SIGKILL" });
  return stdout;
}

/** The first version number in a program's output, and nothing else of it. */
export const versionIn = (output: string): string => /\d+(\.\d+)+/.exec(output)?.[0] ?? "unknown";
