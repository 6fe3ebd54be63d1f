import { posix } from "node:path";
import type { Device } from "./device.ts";
import { READER, readerApk } from "./reader/package.ts";

const FOLDERS = ["/sdcard/Download/", "/sdcard/Pictures/", "/sdcard/DCIM/", "/sdcard/Movies/", "/data/local/tmp/"];
const WRITABLE = /^\/(sdcard|data\/local\/tmp)\/./;

export function resolvePath(path: string): string {
  return posix.resolve("/", path).replace(/^\/storage\/emulated\/0\b/, "/sdcard");
}

export function apkPath(name: string): string {
  return `/data/app/${name}-1/base.apk`;
}

export async function readFile(device: Device, path: string): Promise<Buffer | undefined> {
  if (path === apkPath(READER.package) && device.packages.has(READER.package)) return readerApk();
  return device.files.get(resolvePath(path));
}

/** False where the shell user may not write. */
export function writeFile(device: Device, path: string, bytes: Buffer): boolean {
  const allowed = WRITABLE.test(resolvePath(path)) && !isFolder(device, path);
  if (allowed) device.files.set(resolvePath(path), bytes);
  return allowed;
}

export function isFolder(device: Device, path: string): boolean {
  return listFolder(device, path) !== undefined;
}

export function listFolder(device: Device, path: string): string[] | undefined {
  const prefix = posix.join(resolvePath(path), "/");
  const inside = [...FOLDERS, ...device.files.keys()].filter((entry) => entry.startsWith(prefix));
  const names = inside.map((entry) => entry.slice(prefix.length).replace(/\/.*/s, ""));
  return inside.length ? [...new Set(names)].filter(Boolean).sort() : undefined;
}
