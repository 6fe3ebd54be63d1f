import { execa } from "execa";
import which from "which";
import { freePort } from "./net.ts";

/** Starts the real adb server on a private port. `env` points our command, or any other adb client, at it. */
export async function startAdbServer() {
  const adb = await which("adb");
  const port = await freePort();
  const env = {
    ANDROID_ADB_SERVER_PORT: String(port),
    ADB_LOCAL_TRANSPORT_MAX_PORT: "0",
    ADB_MDNS: "0",
    PHONE_HARNESS_ADB: adb,
  };
  const run = (...args: string[]) => execa(adb, args, { env });
  await run("start-server");
  return {
    port,
    env,
    run,
    async connect(address: string): Promise<void> {
      await run("connect", address);
      await run("-s", address, "wait-for-device");
    },
    stop: () => run("kill-server"),
  };
}
