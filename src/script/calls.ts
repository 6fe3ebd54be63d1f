import type { Duplex } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { HarnessError, messageOf } from "../errors.ts";
import { CALL_LIMIT_BYTES } from "./limits.ts";
import type { ScriptJob } from "./types.ts";

interface Call {
  id: number;
  name: string;
  args: unknown;
}

const LINE_FEED = 0x0a;

/**
 * Answers the helper calls on a script's pipe, one JSON line each, until it closes or `isOver`. The script can write
 * anything there: a line that is not a call is dropped, and nothing more is read until an answer has been taken.
 */
export async function serveCalls(pipe: Duplex, serve: ScriptJob["call"], isOver: () => boolean): Promise<void> {
  try {
    for await (const line of lines(pipe)) {
      if (isOver()) return;
      const call = parseCall(line);
      if (call) {
        const reply = await answer(call, serve);
        if (!isOver()) await new Promise((resolve) => pipe.write(`${reply}\n`, resolve));
      }
      await nextTurn();
    }
  } catch {
    // The pipe broke, so the script has ended.
  }
}

async function answer({ id, name, args }: Call, serve: ScriptJob["call"]): Promise<string> {
  try {
    return JSON.stringify({ id, result: (await serve(name, args)) ?? null });
  } catch (error) {
    const type = error instanceof HarnessError ? error.pythonType : "RuntimeError";
    return JSON.stringify({ id, error: type, message: messageOf(error) });
  }
}

function parseCall(line: string): Call | undefined {
  try {
    const { id, name, args } = JSON.parse(line);
    return Number.isSafeInteger(id) && typeof name === "string" ? { id, name, args } : undefined;
  } catch {
    return undefined;
  }
}

/** Lines within the limit. A longer one is never held in memory. */
async function* lines(pipe: Duplex): AsyncGenerator<string> {
  let parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of pipe.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    for (let from = 0; from < chunk.length; ) {
      const feed = chunk.indexOf(LINE_FEED, from);
      const to = feed < 0 ? chunk.length : feed;
      size += to - from;
      if (to > from && size <= CALL_LIMIT_BYTES) parts.push(chunk.subarray(from, to));
      from = to + 1;
      if (feed < 0 || size === 0) continue;
      if (size <= CALL_LIMIT_BYTES) yield Buffer.concat(parts).toString();
      parts = [];
      size = 0;
    }
    await nextTurn();
  }
}
