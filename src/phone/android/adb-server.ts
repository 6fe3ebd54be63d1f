import { connect } from "node:net";
import { AdbServerClient, type AdbSocket } from "@yume-chan/adb";
import { HarnessError, hasCode, messageOf } from "../../errors.ts";
import { adbProgram } from "../../settings/package-files.ts";
import { pollUntil } from "../../time.ts";
import { visibleLine } from "../../visible-text.ts";
import type { FoundPhone, PhoneSource } from "../phone.ts";
import { defaultAdbAddress, isLoopback, parseAddress } from "./adb-address.ts";
import { AndroidDevice } from "./device.ts";
import { type ListedDevice, notReadyMessage, parseDeviceList } from "./device-list.ts";
import { queryHost, SpareConnection } from "./host-query.ts";
import { converse, exchange, type Link, LinkError } from "./link.ts";
import { excerpt } from "./shell.ts";
import { connectTcp } from "./tcp.ts";

export interface AdbServerOptions {
  /** `host:port` of a remote server. Without it, the user's own, which is started when needed. */
  address?: string;
  /** Whether the owner has turned the resident reader on for a phone. Asked at every use. */
  residentReader: (phoneId: string) => boolean;
}

export class AdbMissing extends HarnessError {
  constructor(program: string) {
    super(
      `Android needs adb, and "${visibleLine(program)}" was not found. Run \`phone-harness doctor android --fix\`.`,
    );
  }
}

const LIST = "host:devices-l";
const QUERY_SECONDS = 5;
const CONNECT_SECONDS = 30;
const POLL_MS = 25;

/** The phones of one adb server. Every request has a connection of its own, so a restart of the server loses nothing. */
export class AdbServer implements PhoneSource {
  readonly #options: AdbServerOptions;
  readonly #address: string;
  readonly #devices = new Map<string, { id: string; device: AndroidDevice }>();
  readonly #spare = new SpareConnection();
  #starting?: Promise<void>;

  constructor(options: AdbServerOptions) {
    this.#options = options;
    this.#address = options.address ?? defaultAdbAddress(process.env);
  }

  async list(): Promise<FoundPhone[]> {
    const spare = this.#spare.take();
    const early = spare && (await queryHost(spare, LIST, QUERY_SECONDS).catch(() => undefined));
    const listing = early ?? (await this.#query(LIST));
    // An idle connection to another machine can die unnoticed.
    if (this.#isOurs) this.#spare.prepare(parseAddress(this.#address));
    return parseDeviceList(listing).map((listed) => this.#found(listed));
  }

  /** As `adb connect`, sending the phone no command. `id` names a phone whose address is only borrowed. */
  async connect(address: string, id = this.#idOf(address)): Promise<FoundPhone> {
    parseAddress(address);
    // adb answers "already connected" for an entry whose connection has died.
    if ((await this.#listed(address))?.state === "offline") await this.#query(`host:disconnect:${address}`);
    const answer = await this.#query(`host:connect:${address}`, CONNECT_SECONDS);
    const pace = { limitMs: QUERY_SECONDS * 1000, everyMs: POLL_MS };
    const listed = await pollUntil(
      () => this.#listed(address),
      (now) => !now || now.state === "ready",
      pace,
    );
    if (listed) return this.#found(listed, id);
    throw new HarnessError(`adb could not connect to ${address} (${excerpt(answer)}). Check the address and retry.`);
  }

  /** As `adb disconnect`. A phone that is gone already is no error. */
  async disconnect(address: string): Promise<void> {
    await this.#forget(address);
    if (await this.#listed(address)) await this.#query(`host:disconnect:${address}`);
  }

  /** Whatever a command prints, with no checks, for a service that must be spoken to before it lets Android answer. */
  async shell(serial: string, command: string, signal: AbortSignal): Promise<string> {
    return String(
      await converse(this.#link(serial, serial), `shell:${command}`, { seconds: CONNECT_SECONDS, signal }, exchange),
    );
  }

  /** The way to a listed phone, for looking after its resident reader. */
  link(phoneId: string): Link {
    return this.#link(this.#options.address ? phoneId.slice(0, phoneId.lastIndexOf("@")) : phoneId, phoneId);
  }

  async close(): Promise<void> {
    this.#spare.take()?.destroy();
    await Promise.all([...this.#devices.keys()].map((serial) => this.#forget(serial)));
  }

  get #isOurs(): boolean {
    return isLoopback(parseAddress(this.#address)) && !this.#options.address;
  }

  async #forget(serial: string): Promise<void> {
    const known = this.#devices.get(serial);
    this.#devices.delete(serial);
    await known?.device.close();
  }

  async #listed(serial: string): Promise<ListedDevice | undefined> {
    return parseDeviceList(await this.#query(LIST)).find((listed) => listed.serial === serial);
  }

  #link(serial: string, id: string): Link {
    return { id, open: (...request) => this.#openService(serial, ...request) };
  }

  #idOf(serial: string): string {
    return this.#options.address ? `${serial}@${this.#address}` : serial;
  }

  #found({ serial, state, model }: ListedDevice, id = this.#idOf(serial)): FoundPhone {
    const adbState = async () => (await this.#listed(serial))?.state ?? "no-device";
    const open = async () => {
      // An approval can take minutes, in which the owner may have put the phone right.
      const now = state === "ready" ? state : await adbState();
      if (now !== "ready") throw new HarnessError(notReadyMessage(id, now));
      const known = this.#devices.get(serial);
      if (known?.id === id) return known.device.open();
      await this.#forget(serial);
      const device = new AndroidDevice({
        link: this.#link(serial, id),
        readerWanted: () => this.#options.residentReader(id),
        describe: () => this.#query(LIST),
        adbState,
      });
      this.#devices.set(serial, { id, device });
      return device.open();
    };
    return { id, kind: "android", model, state, open };
  }

  async #openService(serial: string, service: string, cut: AbortSignal, beforeSend: () => void): Promise<AdbSocket> {
    const stream = await this.#client(cut)
      .createConnection(`host:transport:${serial}`)
      .catch((error) => {
        const state = /^device (?:still )?(unauthorized|offline|authorizing|connecting)/.exec(messageOf(error))?.[1];
        throw state ? new LinkError(notReadyMessage(this.#idOf(serial), state)) : error;
      });
    try {
      beforeSend();
      await stream.writeString(service);
      await stream.readOkay();
      return { service, ...stream.release() };
    } catch (error) {
      await stream.dispose();
      throw error;
    }
  }

  async #query(request: string, seconds = QUERY_SECONDS): Promise<string> {
    const ask = () => queryHost(connect(parseAddress(this.#address)), request, seconds);
    try {
      return await ask();
    } catch (error) {
      if (!this.#isOurs || !hasCode(error, "ECONNREFUSED")) throw this.#unreachable(error);
    }
    this.#starting ??= startServer().finally(() => {
      this.#starting = undefined;
    });
    await this.#starting;
    return ask().catch((error) => Promise.reject(this.#unreachable(error)));
  }

  #client(cut: AbortSignal): AdbServerClient {
    const noTunnels = () => Promise.reject(new Error("Reverse tunnels are not used"));
    return new AdbServerClient({
      connect: () => connectTcp(parseAddress(this.#address), cut),
      addReverseTunnel: noTunnels,
      removeReverseTunnel: noTunnels,
      clearReverseTunnels: noTunnels,
    });
  }

  #unreachable(cause: unknown): HarnessError {
    return new HarnessError(
      `The adb server at ${this.#address} does not answer (${excerpt(messageOf(cause))}). ` +
        "Check that it is running and can be reached from here, then retry.",
    );
  }
}

async function startServer(): Promise<void> {
  const program = adbProgram();
  const { execa } = await import("execa");
  const result = await execa(program, ["start-server"], { stdin: "ignore", timeout: 20_000, reject: false });
  if (result.code === "ENOENT") throw new AdbMissing(program);
  if (result.failed) {
    const reason = excerpt(result.stderr || result.shortMessage || "");
    throw new HarnessError(`adb could not start its server (${reason}). Run \`phone-harness doctor android\`.`);
  }
}
