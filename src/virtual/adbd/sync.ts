import type { Device } from "../device.ts";
import { isFolder, readFile, writeFile } from "../files.ts";
import type { Stream } from "./stream.ts";

const MAX_DATA = 64 * 1024;
const FILE_MODE = 0o100660;
const FOLDER_MODE = 0o040770;

/** `adb push` and `adb pull` (adb's SYNC.TXT). */
export async function serveSync(stream: Stream, device: Device): Promise<void> {
  for (;;) {
    const { id, bytes } = await readMessage(stream);
    const path = bytes.toString();
    if (id === "STAT") {
      const file = await readFile(device, path);
      const mode = file ? FILE_MODE : isFolder(device, path) ? FOLDER_MODE : 0;
      stream.write(message("STAT", mode, file?.length ?? 0, mode && Math.floor(Date.now() / 1000)));
    } else if (id === "SEND") {
      await receiveFile(stream, device, path.replace(/,\d+$/, ""));
    } else if (id === "RECV") {
      sendFile(stream, await readFile(device, path));
    } else {
      return;
    }
  }
}

async function receiveFile(stream: Stream, device: Device, path: string): Promise<void> {
  const pieces: Buffer[] = [];
  let next = await readMessage(stream);
  for (; next.id === "DATA"; next = await readMessage(stream)) pieces.push(next.bytes);
  if (next.id !== "DONE") return;
  if (writeFile(device, path, Buffer.concat(pieces))) stream.write(message("OKAY", 0));
  else stream.write(withBytes("FAIL", Buffer.from("couldn't create file: Read-only file system")));
}

function sendFile(stream: Stream, file: Buffer | undefined): void {
  if (!file) {
    stream.write(withBytes("FAIL", Buffer.from("open failed: No such file or directory")));
    return;
  }
  for (let start = 0; start < file.length; start += MAX_DATA) {
    stream.write(withBytes("DATA", file.subarray(start, start + MAX_DATA)));
  }
  stream.write(message("DONE", 0));
}

async function readMessage({ input }: Stream): Promise<{ id: string; bytes: Buffer }> {
  const header = await input.read(8);
  const id = header.length < 8 ? "QUIT" : header.toString("latin1", 0, 4);
  // DONE carries a time where the others carry a length.
  return { id, bytes: await input.read(id === "DONE" || id === "QUIT" ? 0 : header.readUInt32LE(4)) };
}

function message(id: string, ...numbers: number[]): Buffer {
  const bytes = Buffer.alloc(4 + 4 * numbers.length, id);
  for (const [index, number] of numbers.entries()) bytes.writeUInt32LE(number, 4 + 4 * index);
  return bytes;
}

function withBytes(id: string, bytes: Buffer): Buffer {
  return Buffer.concat([message(id, bytes.length), bytes]);
}
