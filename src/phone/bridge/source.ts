import { HarnessError } from "../../errors.ts";
import type { AdbServer } from "../android/adb-server.ts";
import type { FoundPhone, Phone, PhoneSource } from "../phone.ts";
import { openCloudAndroid } from "./cloud-android.ts";
import {
  type CloudSession,
  chosenSession,
  currentLink,
  endedError,
  readCloudState,
  sessionState,
} from "./cloud-state.ts";
import type { BridgeDriver, DriverOptions } from "./driver.ts";

export interface BridgeOptions {
  adb: AdbServer;
  telemetry(): boolean;
  /** Told why opening a phone is taking long. */
  notice?(text: string): void;
}

/** The phones that the Phone Harness package knows: cloud sessions, and the iPhone that a Mac mirrors. */
export class Bridge implements PhoneSource {
  readonly #options: BridgeOptions;
  readonly #drivers = new Map<string, BridgeDriver>();

  constructor(options: BridgeOptions) {
    this.#options = options;
  }

  async list(): Promise<FoundPhone[]> {
    return [...this.#cloudPhones(), ...(process.platform === "darwin" ? [this.iphone()] : [])];
  }

  /** Undefined only when no cloud phone is meant. One that has ended throws, so that no other phone stands in. */
  attachedCloudPhone(): FoundPhone | undefined {
    const session = chosenSession();
    if (session && !session.link) throw endedError(session);
    return session && this.#cloudPhone(session);
  }

  iphone(): FoundPhone {
    if (process.platform !== "darwin") {
      throw new HarnessError(
        "iPhone Mirroring needs a Mac. Here, use an Android (PHONE_HARNESS_PLATFORM=android) " +
          "or a cloud iPhone (`phone-harness cloud start ios`).",
      );
    }
    const id = "iphone";
    return {
      id,
      kind: "iphone",
      model: "iPhone Mirroring",
      state: "ready",
      open: (signal) => this.#drive({ id, backend: "iphone-mirroring", target: () => ({ platform: "ios" }) }, signal),
    };
  }

  async close(): Promise<void> {
    await Promise.all([...this.#drivers.values()].map((driver) => driver.close()));
  }

  #cloudPhones(): FoundPhone[] {
    const { attached, sessions } = readCloudState();
    return sessions.filter((session) => session.link || session === attached).map((one) => this.#cloudPhone(one));
  }

  #cloudPhone(session: CloudSession): FoundPhone {
    const { sid, link: _, ...facts } = session;
    const id = `cloud:${sid}`;
    const target = () => currentLink(session);
    return {
      ...facts,
      id,
      state: sessionState(session),
      billedPerMinute: session.kind === "cloud-android",
      open: (signal) =>
        session.kind === "cloud-android"
          ? openCloudAndroid({ id, adb: this.#options.adb, link: target }, signal)
          : this.#drive({ id, backend: "remote", target }, signal),
    };
  }

  async #drive(phone: Pick<DriverOptions, "id" | "backend" | "target">, signal: AbortSignal): Promise<Phone> {
    const { BridgeDriver } = await import("./driver.ts");
    const driver = this.#drivers.get(phone.id) ?? new BridgeDriver({ ...this.#options, ...phone });
    this.#drivers.set(phone.id, driver);
    return driver.open(signal);
  }
}
