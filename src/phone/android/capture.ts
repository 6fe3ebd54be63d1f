import { HarnessError } from "../../errors.ts";
import type { Capture } from "../phone.ts";
import type { Call } from "./call.ts";
import { converse, exchange } from "./link.ts";
import { excerpt } from "./shell.ts";

const CAPTURE_SECONDS = 30;
const PNG_START = Buffer.from("89504e470d0a1a0a", "hex");
const PNG_END = Buffer.from("0000000049454e44ae426082", "hex");

export async function capture(call: Call): Promise<Capture> {
  const [png, size] = await Promise.all([takePng(call), call.display.size(call.signal)]);
  return { png, bounds: { x: 0, y: 0, ...size, id: call.link.id } };
}

/** The PNG inside a command's output. Phones with several displays print a warning ahead of it. */
export function extractPng(output: Buffer): Buffer | undefined {
  const start = output.indexOf(PNG_START);
  const end = output.lastIndexOf(PNG_END);
  return start >= 0 && end > start ? output.subarray(start, end + PNG_END.length) : undefined;
}

async function takePng({ link, reader, signal }: Call): Promise<Buffer> {
  // Starting the reader would take longer than the stock command does.
  const reply = reader.running ? await reader.read("screenshot") : undefined;
  const fromReader = extractPng(Buffer.from(reply?.headers.payloadBase64 ?? "", "base64"));
  if (fromReader) return fromReader;

  // Unlike the shell services, `exec:` converts no line ends on any version of Android.
  const output = await converse(link, "exec:screencap -p", { signal, seconds: CAPTURE_SECONDS }, exchange);
  const png = extractPng(output);
  if (png) return png;
  if (output.includes("PNG"))
    throw new HarnessError("The screenshot arrived damaged. Retry, or read the screen with screen() or ui().");
  throw new HarnessError(
    `The phone gave no screenshot (${excerpt(String(output))}). The screen seems protected; screen() and ui() may still read it.`,
  );
}
