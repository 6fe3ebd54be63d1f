import { HarnessError, messageOf } from "../errors.ts";
import { defaultPlatform, primaryAndroid } from "../settings/package-files.ts";
import { phoneIdOf, type Settings } from "../settings/settings.ts";
import { telemetryToggle } from "../settings/telemetry.ts";
import { visibleLine } from "../visible-text.ts";
import { platformOf } from "../words.ts";
import { isAddress } from "./android/adb-address.ts";
import { AdbMissing, AdbServer } from "./android/adb-server.ts";
import { Bridge } from "./bridge/source.ts";
import type { FoundPhone, PhoneInfo, PhoneSource } from "./phone.ts";

export const VIRTUAL_PHONE = "virtual";
const STF_PREFIX = "stf:";

/** No phone was named and none is attached. `state` is what `connection_state()` answers. */
export class NoPhone extends HarnessError {
  constructor(
    message: string,
    readonly state: "no-device" | "no-adb",
  ) {
    super(message);
  }
}

/** Finds phones and chooses among them, sending nothing to any. */
export class Phones {
  readonly #settings: () => Settings;
  readonly #local: AdbServer;
  readonly #bridge: Bridge;
  readonly #others = new Map<string, Promise<PhoneSource>>();

  /** `notice` is told of a wait that the user would otherwise take for a hang. */
  constructor(settings: () => Settings, notice?: (text: string) => void) {
    this.#settings = settings;
    this.#local = this.#adbServer();
    this.#bridge = new Bridge({ adb: this.#local, notice, telemetry: () => telemetryToggle(settings()).value });
  }

  /** The phone with this name or id; with neither, an attached cloud phone, else the one on this machine. */
  async choose(wanted?: string, platform = process.env.PHONE_HARNESS_PLATFORM): Promise<FoundPhone> {
    return this.#named(await (wanted === undefined ? this.#default(platform) : this.#find(wanted)));
  }

  /** Every phone but the virtual one. A source that fails is a problem, and hides no other. */
  async list(): Promise<{ phones: FoundPhone[]; problems: string[] }> {
    const { adbServers, "stf.url": stf } = this.#settings();
    const sources = [this.#bridge, this.#local, ...adbServers.map((address) => this.#remote(address))];
    const listings = await Promise.allSettled(
      [...sources, ...(stf ? [this.#stf()] : [])].map(async (source) => (await source).list()),
    );
    const found = listings.flatMap((listing) => (listing.status === "fulfilled" ? listing.value : []));
    return {
      phones: withoutRentedTwins(found).map((phone) => this.#named(phone)),
      problems: listings.flatMap((listing) => (listing.status === "rejected" ? [messageOf(listing.reason)] : [])),
    };
  }

  async close(): Promise<void> {
    const sources = [this.#bridge, ...this.#others.values()];
    await Promise.allSettled(sources.map(async (source) => (await source).close()));
    // Last, because rented phones are reached through it.
    await this.#local.close();
  }

  async #default(forced: string | undefined): Promise<FoundPhone> {
    const cloud = forced ? undefined : this.#bridge.attachedCloudPhone();
    if (cloud) return cloud;
    const serial = process.env.ANDROID_SERIAL;
    const platform = forced?.trim() ? platformOf(forced) : serial ? "android" : defaultPlatform();
    if (platform === "ios") return this.#bridge.iphone();
    if (!platform)
      throw new HarnessError(`Unknown platform "${visibleLine(forced ?? "")}": use ios or android.`, "ValueError");
    return serial ? this.#find(serial) : this.#onlyAndroid();
  }

  async #onlyAndroid(): Promise<FoundPhone> {
    const attached = await this.#nearby().catch((error: unknown) => {
      throw error instanceof AdbMissing ? new NoPhone(error.message, "no-adb") : error;
    });
    const androids = attached.filter(({ kind }) => kind === "android");
    const online = androids.filter(({ state }) => state !== "offline");
    const candidates = online.length > 0 ? online : androids;
    const primary = primaryAndroid();
    const [chosen, second] = candidates.filter(({ id }) => !primary || isSerialOf(id, primary));
    if (chosen && !second) return chosen;
    if (candidates.length > 0) {
      const cause = chosen
        ? "More than one phone is attached"
        : `The saved primary phone ${primary} is not attached under that serial. Attached`;
      throw new HarnessError(
        `${cause}: ${this.#listing(candidates)}. Name one with --phone (the tool's \`phone\` argument), or set ANDROID_SERIAL.`,
      );
    }
    throw new NoPhone(
      "No phone is attached. Plug one in with USB debugging on; `phone-harness doctor` walks you through it.",
      "no-device",
    );
  }

  async #find(wanted: string): Promise<FoundPhone> {
    const id = phoneIdOf(wanted, this.#settings());
    const server = this.#settings().adbServers.find((address) => id.endsWith(`@${address}`));
    let candidates: FoundPhone[];
    if (id === VIRTUAL_PHONE) candidates = await (await this.#virtual()).list();
    else if (id.startsWith(STF_PREFIX)) candidates = await (await this.#stf()).list();
    else if (server) candidates = await (await this.#remote(server)).list();
    else {
      const bridged = await this.#bridge.list();
      candidates = bridged.some((phone) => phone.id === id) ? bridged : await this.#nearby(bridged);
    }
    const found = candidates.find((phone) => phone.id === id || phone.adbAddress === id);
    if (found) return found;
    const others = candidates.length > 0 ? `Attached: ${this.#listing(candidates)}.` : "None is attached.";
    throw new HarnessError(
      `No phone "${visibleLine(wanted)}"${id === wanted ? "" : ` (${visibleLine(id)})`} was found. ${others} \`phone-harness phones\` lists all.`,
    );
  }

  async #nearby(knownBridged?: FoundPhone[]): Promise<FoundPhone[]> {
    const [local, bridged] = await Promise.all([this.#local.list(), knownBridged ?? this.#bridge.list()]);
    const mayBeRacked = this.#settings()["stf.url"] && local.some(({ id }) => isAddress(id));
    return withoutRentedTwins([...bridged, ...local, ...(mayBeRacked ? await (await this.#stf()).list() : [])]);
  }

  #named(phone: FoundPhone): FoundPhone {
    const name = Object.entries(this.#settings().names).find(([, id]) => id === phone.id)?.[0];
    return { ...infoOf(phone), adbAddress: phone.adbAddress, name, open: (signal) => phone.open(signal) };
  }

  #listing(phones: FoundPhone[]): string {
    return phones.map((phone) => phoneLabel(this.#named(phone))).join("; ");
  }

  #adbServer(address?: string): AdbServer {
    return new AdbServer({ address, residentReader: (id) => this.#settings().residentReader.includes(id) });
  }

  #remote(address: string): Promise<PhoneSource> {
    return this.#source(address, async () => this.#adbServer(address));
  }

  #stf(): Promise<PhoneSource> {
    const url = this.#settings()["stf.url"];
    if (!url) throw new HarnessError("No STF server is set. Run `phone-harness config set stf.url URL`.");
    return this.#source(url, async () => (await import("./stf/source.ts")).stfSource({ url, adb: this.#local }));
  }

  #virtual(): Promise<PhoneSource> {
    return this.#source(VIRTUAL_PHONE, async () => (await import("./embedded.ts")).embeddedPhone(VIRTUAL_PHONE));
  }

  #source(key: string, create: () => Promise<PhoneSource>): Promise<PhoneSource> {
    const source = this.#others.get(key) ?? create();
    this.#others.set(key, source);
    return source;
  }
}

/** Whether an adb id names the phone with this hardware serial. An address does not say whose it is. */
const isSerialOf = (adbId: string, serial: string): boolean => adbId === serial || adbId.startsWith(`adb-${serial}-`);

function withoutRentedTwins(phones: FoundPhone[]): FoundPhone[] {
  const rented = new Set(phones.map(({ adbAddress }) => adbAddress));
  return phones.filter(({ id, adbAddress }) => adbAddress !== undefined || !rented.has(id));
}

/** The facts about a phone that may be shown or stored. */
export function infoOf({ id, name, kind, model, state, expiresAt, billedPerMinute }: FoundPhone): PhoneInfo {
  return { id, name, kind, model, state, expiresAt, billedPerMinute };
}

export function phoneLabel({ id, name, model }: PhoneInfo): string {
  const details = [name && id, model].filter(Boolean).join(", ");
  return visibleLine(`${name ?? id}${details && ` (${details})`}`);
}
