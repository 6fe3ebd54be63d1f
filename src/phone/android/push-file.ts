import { open, stat } from "node:fs/promises";
import { parse } from "node:path";
import { AdbSyncSocket, adbSyncPushV1, escapeArg } from "@yume-chan/adb";
import { ReadableStream } from "@yume-chan/stream-extra";
import { HarnessError, messageOf } from "../../errors.ts";
import { visibleLine } from "../../visible-text.ts";
import type { Call } from "./call.ts";
import { converse } from "./link.ts";
import { excerpt, shell } from "./shell.ts";

const DOWNLOADS = "/sdcard/Download";
const SLOWEST_BYTES_PER_SECOND = 100_000;
const SYNC_BUFFER = 64 * 1024;

/** Copies a file of this computer into the phone's Downloads, beside any file of the same name. */
export async function pushFile(call: Call, source: string): Promise<{ filename: string; size: number; path: string }> {
  const { link, signal } = call;
  const size = await fileSize(source);
  const filename = await freeName(call, source);
  const path = `${DOWNLOADS}/${filename}`;

  const handle = await open(source);
  const refusal = await converse(link, "sync:", { signal, seconds: 30 + size / SLOWEST_BYTES_PER_SECOND }, (socket) => {
    const file = ReadableStream.from<Uint8Array>(handle.createReadStream({ autoClose: false }));
    return adbSyncPushV1({ socket: new AdbSyncSocket(socket, SYNC_BUFFER), filename: path, file }).catch(messageOf);
  }).finally(() => handle.close());
  if (refusal)
    throw new HarnessError(`The phone did not take the file (${excerpt(refusal)}). Check its free space and retry.`);

  // File pickers list only what the media scanner has seen.
  const uri = escapeArg(`file://${DOWNLOADS}/${encodeURIComponent(filename)}`);
  await shell(link, `am broadcast -a android.intent.action.MEDIA_SCANNER_SCAN_FILE -d ${uri}`, { signal });
  return { filename, size, path };
}

async function fileSize(path: string): Promise<number> {
  const stats = await stat(path).catch(() => undefined);
  if (stats?.isFile()) return stats.size;
  throw new HarnessError(`"${visibleLine(path)}" is not a file on this computer. Check the path.`, "ValueError");
}

/** Shared storage ignores case, and forbids the characters that FAT does. */
async function freeName({ link, signal }: Call, source: string): Promise<string> {
  const { stdout } = await shell(link, `ls -a ${DOWNLOADS}`, { signal });
  const taken = new Set(stdout.toString().toLowerCase().split("\n"));
  const { name, ext } = parse(parse(source).base.replace(/[\p{Cc}"*:<>?\\|]/gu, "_"));
  let filename = name + ext;
  for (let copy = 1; taken.has(filename.toLowerCase()); copy++) filename = `${name} (${copy})${ext}`;
  return filename;
}
