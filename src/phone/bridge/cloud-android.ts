import pLimit from "p-limit";
import { HarnessError, messageOf } from "../../errors.ts";
import type { AdbServer } from "../android/adb-server.ts";
import type { Phone } from "../phone.ts";
import { type Link, redact } from "./cloud-state.ts";

const UNLOCKED = "ph-ok";

interface CloudAndroid {
  id: string;
  adb: AdbServer;
  /** Throws once the session has ended: its address then passes to someone else's phone. */
  link(): Link;
}

/** Our own Android driver, behind the service's lock on each new adb connection. */
export async function openCloudAndroid(cloud: CloudAndroid, signal: AbortSignal): Promise<Phone> {
  const address = await unlock(cloud, signal);
  const phone = await (await cloud.adb.connect(address, cloud.id)).open(signal);
  const inTurn = pLimit(1);
  return {
    id: cloud.id,
    backend: phone.backend,
    ops: phone.ops,
    send: (op, args, signal) =>
      inTurn(async () => {
        // adb reconnects unannounced, and a locked connection swallows an input without an error.
        if ((await unlock(cloud, signal)) !== address) {
          throw new HarnessError("The cloud phone has moved to another address. Run the script again.");
        }
        return phone.send(op, args, signal);
      }),
    release: () => inTurn(() => phone.release()),
  };
}

/** Resolves to the phone's adb address once commands get through. */
async function unlock({ id, adb, link: currentLink }: CloudAndroid, signal: AbortSignal): Promise<string> {
  const link = currentLink();
  if (link.kind !== "adb") throw new HarnessError(`${id} is no longer an Android. Run the script again.`);
  const address = `${link.host}:${link.port}`;
  const answers = async (): Promise<boolean> =>
    (await adb.shell(address, `echo ${UNLOCKED}`, signal)).includes(UNLOCKED);
  if (await answers().catch(() => false)) return address;

  try {
    signal.throwIfAborted();
    await adb.connect(address, id);
    await adb.shell(address, `unlock ${link.code}`, signal);
    if (await answers()) return address;
  } catch (error) {
    signal.throwIfAborted();
    throw new HarnessError(
      `Cannot reach ${id}: ${redact(messageOf(error), link)}\n\`phone-harness cloud\` shows whether it is still running.`,
    );
  }
  throw new HarnessError(
    `${id} refused its unlock code. Fetch the current one with \`phone-harness cloud use ${id.replace("cloud:", "")}\`.`,
  );
}
