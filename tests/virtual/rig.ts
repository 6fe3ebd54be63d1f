import { execa } from "execa";
import { afterAll, beforeAll, beforeEach } from "vitest";
import { startVirtualPhone } from "../../src/virtual/serve.ts";
import { startAdbServer } from "../support/adb.ts";
import { adb, describeWith } from "../support/components.ts";

/** A suite with a fresh virtual phone for each test, reached through the real adb. */
export function describePhone(title, suite) {
  const rig = {
    spawn: (args, options = {}) =>
      execa(adb.path, ["-s", rig.phone.address, ...args], {
        env: rig.server.env,
        reject: false,
        stdin: "ignore",
        ...options,
      }),
    adb: (...args) => rig.spawn(args),
    shell: (command) => rig.adb("shell", command),
    out: async (command) => (await rig.shell(command)).stdout,
    bytes: async (...args) =>
      Buffer.from((await rig.spawn(args, { encoding: "buffer", stripFinalNewline: false })).stdout),
    dump: async () => (await rig.adb("exec-out", "uiautomator dump /dev/tty")).stdout,
    centre(label) {
      const { x, y } = rig.phone.screen().elements.findLast((element) => element.label === label);
      return { x, y };
    },
    async tap(...labels) {
      for (const label of labels) {
        const { x, y } = rig.centre(label);
        await rig.shell(`input tap ${x} ${y}`);
      }
    },
  };
  describeWith(adb, title, () => {
    beforeAll(async () => {
      [rig.phone, rig.server] = await Promise.all([startVirtualPhone(), startAdbServer()]);
      await rig.server.connect(rig.phone.address);
    });
    beforeEach(() => rig.phone.reset());
    afterAll(async () => {
      await rig.server.stop();
      await rig.phone.close();
    });
    suite(rig);
  });
}
