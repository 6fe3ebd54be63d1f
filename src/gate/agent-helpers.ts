import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { HarnessError, messageOf } from "../errors.ts";
import { cleanSource } from "./inspect/source.ts";

const MAX_BYTES = 1_000_000;

export function agentWorkspace(hostDefault?: string): string {
  return process.env.PH_AGENT_WORKSPACE || hostDefault || join(homedir(), ".phone-harness", "agent-workspace");
}

/** Read once for a request: the text that the owner sees is the text that loads, whatever happens to the file. */
export function readAgentHelpers(workspace: string): string | undefined {
  const path = join(workspace, "agent_helpers.py");
  if (!existsSync(path)) return undefined;
  try {
    // The agent can write here, and reading a pipe or a huge file would hang the host.
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > MAX_BYTES) throw new Error("it is not a plain file of a script's size");
    const source = readFileSync(path, "utf8");
    return source.trim() ? cleanSource(source) : undefined;
  } catch (error) {
    throw new HarnessError(`Cannot use ${path}: ${messageOf(error)}. Mend the file or remove it.`);
  }
}
