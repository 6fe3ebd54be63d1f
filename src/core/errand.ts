import type { RunResult } from "../contracts/request.ts";
import { Core } from "./core.ts";

interface Errand {
  label: string;
  code: string;
  phone?: string;
  timeoutSeconds: number;
}

/** Runs one of our own scripts for the owner, under the lease and the rules like any other. */
export async function runErrand({ label, ...script }: Errand): Promise<RunResult> {
  const core = await Core.start({ client: "cli", singleUse: true });
  try {
    const ticket = await core.admit({ ...script, caller: { standing: "person", label }, withoutAgentHelpers: true });
    return await ticket.run();
  } finally {
    await core.close();
  }
}

/** One line on why an errand failed. */
export const failureOf = ({ notes, stderr }: RunResult): string => notes[0] ?? stderr.trim().replace(/^.*\n/s, "");
