import { HarnessError, messageOf } from "../../errors.ts";
import type { AdbServer } from "../android/adb-server.ts";
import type { FoundPhone, Phone, PhoneSource } from "../phone.ts";
import { StfApi, type StfDevice, StfRefusal } from "./api.ts";

// Longer than the longest script, so it matters only when we die without releasing.
const RESERVATION_MS = 35 * 60_000;
const UNAUTHORIZED = 2;

/** The phones of a DeviceFarmer STF rack. Each is reserved for one run at a time. */
export function stfSource({ url, adb }: { url: string; adb: AdbServer }): PhoneSource {
  const api = new StfApi(url);
  /** The serials that we have reserved, each with its adb address once it has one. */
  const held = new Map<string, string | undefined>();

  function found(device: StfDevice): FoundPhone {
    return {
      id: `stf:${device.serial}`,
      kind: "stf",
      model: device.model ?? "",
      state: held.has(device.serial) ? "ready" : stateOf(device),
      adbAddress: held.get(device.serial) ?? device.remoteConnectUrl ?? undefined,
      open: (signal) => open(device.serial, signal),
    };
  }

  async function open(serial: string, signal: AbortSignal): Promise<Phone> {
    const id = `stf:${serial}`;
    // Asked first, so that cleaning up after a failure never releases a phone that this account holds elsewhere.
    const state = stateOf(await api.device(serial));
    if (state !== "ready") {
      throw new HarnessError(
        `${id} is ${state} in STF. Try again later, or pick another from \`phone-harness phones\`.`,
      );
    }
    signal.throwIfAborted();
    held.set(serial, undefined);
    try {
      await api.reserve(serial, RESERVATION_MS).catch((error: unknown) => {
        // After any other failure, the reservation may have been made.
        if (error instanceof StfRefusal) held.delete(serial);
        throw error;
      });
      const address = await api.remoteConnect(serial);
      held.set(serial, address);
      signal.throwIfAborted();
      const phone = await (await adb.connect(address, id)).open(signal);
      return {
        id,
        backend: phone.backend,
        ops: phone.ops,
        send: (op, args, signal) => phone.send(op, args, signal),
        release: () => phone.release().finally(() => giveBack(serial)),
      };
    } catch (error) {
      await giveBack(serial).catch((second: unknown) => {
        throw new HarnessError(`${messageOf(error)}\n${messageOf(second)}`);
      });
      throw error;
    }
  }

  async function giveBack(serial: string): Promise<void> {
    if (!held.has(serial)) return;
    const address = held.get(serial);
    try {
      // STF hands the port to another phone later, and adb would reconnect to it.
      if (address) await adb.disconnect(address).catch(() => {});
      await api.release(serial).catch(() => api.release(serial));
    } catch (error) {
      throw new HarnessError(
        `stf:${serial} could not be released; STF frees it within ${RESERVATION_MS / 60_000} minutes. ${messageOf(error)}`,
      );
    } finally {
      held.delete(serial);
    }
  }

  return {
    list: async () => (await api.devices()).filter(({ present }) => present).map(found),
    close: async () => void (await Promise.allSettled([...held.keys()].map(giveBack))),
  };
}

function stateOf({ present, ready, status, owner }: StfDevice): string {
  if (!present) return "offline";
  if (status === UNAUTHORIZED) return "unauthorized";
  if (!ready) return "preparing";
  return owner ? "in-use" : "ready";
}
