import { realpathSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import which from "which";
import { HarnessError, hasCode, messageOf } from "../errors.ts";
import { defaultAdbAddress, parseAddress } from "../phone/android/adb-address.ts";
import { adbProgram } from "../settings/package-files.ts";
import { onPath } from "./host-facts.ts";
import { probe } from "./probe.ts";

const SERVER_MS = 5000;

export interface AdbVersion {
  /** A client stops a server whose number differs, and starts its own. */
  protocol: number;
  /** That of the platform tools, such as 35.0.2. */
  release: string;
}

/** `adb version` does not touch the server. */
export async function adbVersion(path: string): Promise<AdbVersion> {
  const output = await probe(path, ["version"]);
  const protocol = /Bridge version 1\.0\.(\d+)/.exec(output)?.[1];
  if (!protocol) throw new HarnessError(`${path} does not answer as adb does. Remove it, or reinstall adb.`);
  return { protocol: Number(protocol), release: /^Version ([\d.]+)/m.exec(output)?.[1] ?? "0" };
}

/** Ours first, then the others on PATH and in an Android SDK. */
export function adbPrograms(): string[] {
  const sdks = [process.env.ANDROID_HOME, process.env.ANDROID_SDK_ROOT].flatMap((sdk) => sdk || []);
  const paths = [
    onPath(adbProgram()),
    ...(which.sync("adb", { all: true, nothrow: true }) ?? []),
    ...sdks.map((sdk) => onPath(join(sdk, "platform-tools", "adb"))),
  ];
  return [...new Set(paths.flatMap((path) => (path ? realpathSync(path) : [])))];
}

/** The running server's protocol number, if one runs. Asked directly: the adb program might restart it. */
export async function serverProtocol(): Promise<number | undefined> {
  const address = defaultAdbAddress(process.env);
  const socket = connect({ ...parseAddress(address), signal: AbortSignal.timeout(SERVER_MS) });
  socket.write("000chost:version");
  try {
    const digits = /^OKAY0004([\da-f]{4})$/.exec(await text(socket))?.[1];
    if (digits) return Number.parseInt(digits, 16);
    throw new Error("it speaks another protocol");
  } catch (error) {
    if (hasCode(error, "ECONNREFUSED")) return undefined;
    throw new HarnessError(
      `${address} does not answer as an adb server (${messageOf(error)}). ` +
        "Stop what listens there, or choose another port with ANDROID_ADB_SERVER_PORT.",
    );
  }
}
