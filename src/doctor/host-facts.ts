import which from "which";
import { packagePath } from "../package-path.ts";
import { findPython } from "../script/python.ts";
import { probe } from "./probe.ts";

export interface MacPermissions {
  /** The executable that macOS asks about: that of the app which started this process tree. */
  program: string;
  accessibility: boolean;
  screenRecording: boolean;
}

/** What one process can reach. A Gateway works this out for itself, since its PATH and app are not the terminal's. */
export interface HostFacts {
  /** Absent on Windows. */
  uid?: number;
  found: Record<"python" | "adb" | "uv", boolean>;
  mac?: MacPermissions;
}

export const adbProgram = (): string => process.env.PHONE_HARNESS_ADB || "adb";
export const onPath = (program: string): string | undefined => which.sync(program, { nothrow: true }) ?? undefined;

export async function hostFacts(): Promise<HostFacts> {
  const python = await findPython().catch(() => undefined);
  const found = { python: Boolean(python), adb: Boolean(onPath(adbProgram())), uv: Boolean(onPath("uvx")) };
  const facts = { uid: process.getuid?.(), found };
  if (process.platform !== "darwin" || !python) return facts;
  return { ...facts, mac: JSON.parse(await probe(python, ["-I", packagePath("src/doctor/mac_permissions.py")])) };
}
