import type { RunResult, Screenshot, ScriptRequest } from "../contracts/request.ts";
import { HarnessError } from "../errors.ts";
import { imageForModel } from "./screenshots.ts";
import { DEFAULT_TIMEOUT_SECONDS, MAX_TIMEOUT_SECONDS } from "./timeout.ts";

// The one tool, as OpenClaw and MCP both offer it.

const ATTACHED_SCREENSHOTS = 4;
const STDERR_TAIL = 4000;

export const PHONE_EXEC = {
  name: "phone_exec",
  description:
    "Run a short Python script on the owner's real phone and get back what it printed. The helpers are already " +
    "imported: look(), open_app(name), tap_text(label), fill(label, text), scroll_to(text), screenshot() and more; " +
    "the phone-harness skill lists them. The owner approves each script, so keep it under 500 characters. " +
    "The phone keeps its state between scripts; Python variables do not.",
  parameters: {
    type: "object" as const,
    properties: {
      code: { type: "string", description: "The Python script." },
      timeout_s: {
        type: "number",
        description: `Seconds until it is stopped: ${DEFAULT_TIMEOUT_SECONDS} by default, at most ${MAX_TIMEOUT_SECONDS}.`,
      },
      phone: { type: "string", description: "A phone's name or id. Leave it out for the default phone." },
    },
    required: ["code"],
    additionalProperties: false,
  },
};

export type ToolBlock = { type: "text"; text: string } | { type: "image"; data: string; mimeType: "image/png" };

export function parseToolArguments(params: unknown): Pick<ScriptRequest, "code" | "timeoutSeconds" | "phone"> {
  const { code, timeout_s: timeout, phone, ...rest } = (params ?? {}) as Record<string, unknown>;
  // A misspelt `phone` that was ignored would send the script to another phone.
  const [unknown] = Object.keys(rest);
  if (unknown) throw new HarnessError(`phone_exec takes code, timeout_s and phone, not ${JSON.stringify(unknown)}.`);
  if (typeof code !== "string") throw new HarnessError("phone_exec needs `code`: the Python script, as a string.");
  // Some models fill optional arguments with null or an empty string.
  if (timeout != null && typeof timeout !== "number")
    throw new HarnessError("`timeout_s` must be a number of seconds.");
  if (phone != null && typeof phone !== "string") throw new HarnessError("`phone` must be a phone's name or id.");
  return { code, timeoutSeconds: timeout ?? undefined, phone: phone || undefined };
}

/** `room` is for a host that would cut a longer text itself, and lose its end. */
export async function toolContent(result: RunResult, room = Number.POSITIVE_INFINITY): Promise<ToolBlock[]> {
  const { exitCode, notes, stdout, stderr, screenshots } = result;
  const attached = screenshots.slice(-ATTACHED_SCREENSHOTS);
  const parts = [
    exitCode !== null && `Exit code ${exitCode}.`,
    ...notes,
    attached.length < screenshots.length && `The last ${attached.length} of ${screenshots.length} screenshots follow.`,
    stderr && `stderr:\n${stderr.slice(-STDERR_TAIL).trimEnd()}`,
  ].filter(Boolean);
  if (stdout) parts.push(`stdout:\n${withoutMiddle(stdout, room - parts.join().length)}`);
  const images = await Promise.all(attached.map(imageBlocks));
  return [{ type: "text", text: parts.join("\n") }, ...images.flat()];
}

function withoutMiddle(text: string, room: number): string {
  if (text.length <= room) return text;
  const half = Math.max(1, Math.floor(room / 2));
  return `${text.slice(0, half)}\n[... the middle is left out: print less at a time ...]\n${text.slice(-half)}`;
}

async function imageBlocks(screenshot: Screenshot): Promise<ToolBlock[]> {
  try {
    const { png, scale } = await imageForModel(screenshot);
    return [
      { type: "text", text: `Screenshot ${screenshot.path}, ${scale}` },
      { type: "image", data: png.toString("base64"), mimeType: "image/png" },
    ];
  } catch {
    return [{ type: "text", text: `${screenshot.path} is missing or is not a real image, so it is not attached.` }];
  }
}
