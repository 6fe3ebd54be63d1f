import which from "which";
import type { HostFacts } from "../contracts/host-facts.ts";
import { packagePath } from "../package-path.ts";
import { findPython } from "../script/python.ts";
import { adbProgram } from "../settings/package-files.ts";
import { probe } from "./probe.ts";

export const onPath = (program: string): string | undefined => which.sync(program, { nothrow: true }) ?? undefined;

export async function hostFacts(): Promise<HostFacts> {
  const python = await findPython().catch(() => undefined);
  const found = { python: Boolean(python), adb: Boolean(onPath(adbProgram())), uv: Boolean(onPath("uvx")) };
  const facts = { uid: process.getuid?.(), found };
  if (process.platform !== "darwin" || !python) return facts;
  return { ...facts, mac: JSON.parse(await probe(python, ["-I", packagePath("src/doctor/mac_permissions.py")])) };
}
