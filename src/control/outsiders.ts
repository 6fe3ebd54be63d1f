import type { Socket } from "node:net";
import { HarnessError } from "../errors.ts";
import { belongsToRun } from "../processes/identity.ts";
import { peerPid } from "../processes/peer.ts";
import { findPython } from "../script/python.ts";

/** Rejects when the other end of the socket, or without one this process, was started by a script. */
export async function refuseScripts(socket?: Socket): Promise<void> {
  const pid = socket ? await peerPid(socket, await findPython()) : process.pid;
  if (pid !== undefined && (await belongsToRun(pid))) {
    throw new HarnessError(
      "A script cannot answer prompts or change settings. The owner must, from their own terminal.",
    );
  }
}
