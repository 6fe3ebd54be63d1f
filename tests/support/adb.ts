import { execa } from "execa";
import { adb } from "./components.ts";
import { freePort } from "./net.ts";

/** Starts the real adb server on a private port. `env` points our command, or any other adb client, at it. */
export async function startAdbServer() {
  const port = await freePort();
  const env = {
    ANDROID_ADB_SERVER_PORT: String(port),
    ADB_LOCAL_TRANSPORT_MAX_PORT: "0",
    ADB_MDNS: "0",
    PHONE_HARNESS_ADB: adb.path,
  };
  const run = (...args) => execa(adb.path, args, { env });
  await run("start-server");
  return {
    port,
    env,
    run,
    async connect(address) {
      await run("connect", address);
      await run("-s", address, "wait-for-device");
    },
    stop: () => run("kill-server"),
  };
}
