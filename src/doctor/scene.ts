import type { HostFacts } from "../contracts/host-facts.ts";
import type { Link } from "../control/link.ts";
import { Monitor } from "../control/monitor.ts";
import { AdbServer } from "../phone/android/adb-server.ts";
import { chosenSession, endedError } from "../phone/bridge/cloud-state.ts";
import type { FoundPhone, PhoneInfo } from "../phone/phone.ts";
import { NoPhone, Phones, VIRTUAL_PHONE } from "../phone/phones.ts";
import { defaultPlatform } from "../settings/package-files.ts";
import { phoneIdOf, readSettings } from "../settings/settings.ts";
import { hostFacts } from "./host-facts.ts";
import { readOpenClawConfig } from "./openclaw-config.ts";

export type Target = "android" | "ios" | "cloud";

export interface Subject {
  target?: Target;
  /** A phone's id or name. */
  phone?: string;
}

/** What the checks of one round share. Each thing is looked up once, when it is first wanted. */
export class Scene {
  /** The kind of phone that is being examined. It decides which tools are needed. */
  readonly kind: Target | "virtual";
  readonly adb = new AdbServer({ residentReader: () => false });
  readonly #phones = new Phones(readSettings);
  readonly #monitor = new Monitor();

  constructor(readonly subject: Subject) {
    this.kind = kindOf(subject);
  }

  readonly monitor = once(() => this.#monitor.look());
  readonly listing = once(() => this.#phones.list());
  readonly openClawConfig = once(async () => readOpenClawConfig());

  /** The phone that a script would get. */
  readonly chosen = once(async (): Promise<FoundPhone> => {
    const { target, phone } = this.subject;
    if (this.kind !== "cloud" || phone !== undefined) return this.#phones.choose(phone, target);
    const session = chosenSession();
    if (!session) throw new NoPhone("No cloud phone is attached.", "no-device");
    if (!session.link) throw endedError(session);
    // Named outright, because PHONE_HARNESS_PLATFORM would put this computer's phone in its place.
    return this.#phones.choose(`cloud:${session.sid}`);
  });

  /** The Androids being examined that answer through this computer's adb server. */
  async readyAndroids(): Promise<FoundPhone[]> {
    if (this.kind !== "android") return [];
    const listed = this.subject.phone ? [await this.chosen().catch(() => [])].flat() : (await this.listing()).phones;
    return listed.filter((phone) => isLocalAndroid(phone) && phone.state === "ready");
  }

  readonly gateway = once(async (): Promise<Link | undefined> => {
    return (await this.monitor()).links.find(({ core }) => core.client === "openclaw");
  });

  /** As the running Gateway finds things, or with none, as this terminal does. */
  readonly host = once(async (): Promise<HostFacts> => {
    const gateway = await this.gateway();
    await gateway?.request({ type: "examine" });
    return gateway?.snapshot?.host ?? hostFacts();
  });

  async close(): Promise<void> {
    await Promise.all([this.#monitor.close(), this.#phones.close(), this.adb.close()]);
  }
}

/** Whether the phone is on this computer's own adb server, through which the doctor can look at it. */
export const isLocalAndroid = ({ kind, id }: PhoneInfo): boolean => kind === "android" && !id.includes("@");

export async function withScene<Value>(subject: Subject, use: (scene: Scene) => Promise<Value>): Promise<Value> {
  const scene = new Scene(subject);
  return use(scene).finally(() => scene.close());
}

function kindOf({ target, phone }: Subject): Scene["kind"] {
  try {
    if (phone !== undefined) {
      const id = phoneIdOf(phone, readSettings());
      if (id === VIRTUAL_PHONE) return "virtual";
      return id === "iphone" ? "ios" : id.startsWith("cloud:") ? "cloud" : "android";
    }
    if (target) return target;
    if (process.env.PHONE_HARNESS_PLATFORM) return defaultPlatform();
    return chosenSession() ? "cloud" : process.env.ANDROID_SERIAL ? "android" : defaultPlatform();
  } catch {
    // The checks of the settings and of the phone meet the same error, and report it.
    return target ?? "android";
  }
}

function once<Value>(find: () => Promise<Value>): () => Promise<Value> {
  let found: Promise<Value> | undefined;
  return () => {
    found ??= Promise.resolve().then(find);
    return found;
  };
}
