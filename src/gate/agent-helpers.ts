import { createHash } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { HarnessError, messageOf } from "../errors.ts";
import { cleanSource } from "./inspect/source.ts";

const MAX_BYTES = 1_000_000;
/** The Phone Harness package puts this file in every workspace. All that it has is a `tap_icon`, which we have too. */
const PACKAGE_DEFAULT_SHA256 = "7d12e75b7be709b2aaf3193eead1e1784babde2caa00d746d658a4295a279d22";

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
    const isDefault = createHash("sha256").update(source).digest("hex") === PACKAGE_DEFAULT_SHA256;
    return source.trim() && !isDefault ? cleanSource(source) : undefined;
  } catch (error) {
    throw new HarnessError(`Cannot use ${path}: ${messageOf(error)}. Mend the file or remove it.`);
  }
}
