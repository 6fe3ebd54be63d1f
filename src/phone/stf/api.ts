import * as z from "zod/mini";
import { HarnessError, messageOf } from "../../errors.ts";
import { pollUntil } from "../../time.ts";

// STF itself waits over five seconds for a phone's lock, and five more for its answer.
const REQUEST_MS = 15_000;
/** STF answers a reservation before it has stored the new owner. */
const STORING = { limitMs: 2000, everyMs: 50 };
/** Another request held the phone's lock. */
const LOCKED = 503;
const FIELDS = "fields=serial,model,present,ready,status,owner,remoteConnectUrl";

const account = z.object({ email: z.string() });
const device = z.object({
  serial: z.string(),
  model: z.nullish(z.string()),
  present: z.nullish(z.boolean()),
  ready: z.nullish(z.boolean()),
  status: z.nullish(z.number()),
  owner: z.nullish(account),
  remoteConnectUrl: z.nullish(z.string()),
});
const success = z.object({ success: z.literal(true) });
const explanation = z.object({ description: z.string() });

export type StfDevice = z.infer<typeof device>;

/** STF understood the request and declined it, so nothing changed there. */
export class StfRefusal extends HarnessError {}

/** The few calls of DeviceFarmer STF's REST API that a reservation takes. */
export class StfApi {
  constructor(readonly url: string) {}

  async devices(): Promise<StfDevice[]> {
    return (await this.#call("GET", `devices?${FIELDS}`, z.object({ devices: z.array(device) }))).devices;
  }

  async device(serial: string): Promise<StfDevice> {
    return (await this.#call("GET", `devices/${encodeURIComponent(serial)}?${FIELDS}`, z.object({ device }))).device;
  }

  /** STF takes the phone back once it has been idle for `timeout` milliseconds. */
  async reserve(serial: string, timeout: number): Promise<void> {
    await this.#call("POST", "user/devices", success, { serial, timeout });
    await pollUntil(
      // The phone is ours by now, so no failure here may pass for a refusal.
      () => this.device(serial).catch(() => undefined),
      (stored) => stored?.owner,
      STORING,
    );
  }

  /** Resolves to an address for `adb connect`. */
  async remoteConnect(serial: string): Promise<string> {
    const path = `user/devices/${encodeURIComponent(serial)}/remoteConnect`;
    return (await this.#call("POST", path, z.object({ remoteConnectUrl: z.string() }))).remoteConnectUrl;
  }

  /** Ends the remote connection too. Does nothing to a phone that has passed to someone else. */
  async release(serial: string): Promise<void> {
    // STF would let an administrator's token release anyone's phone.
    const [{ owner }, { user }] = await Promise.all([
      this.device(serial),
      this.#call("GET", "user", z.object({ user: account })),
    ]);
    if (owner?.email !== user.email) return;
    await this.#call("DELETE", `user/devices/${encodeURIComponent(serial)}`, success);
  }

  async #call<Answer>(method: string, path: string, schema: z.ZodMiniType<Answer>, body?: object): Promise<Answer> {
    const token = process.env.STF_TOKEN?.trim();
    if (!token) throw new StfRefusal("stf.url is set, but STF_TOKEN is not. Make a token in STF under Settings, Keys.");
    const response = await fetch(`${this.url.replace(/\/+$/, "")}/api/v1/${path}`, {
      method,
      headers: { authorization: `Bearer ${token}`, ...(body && { "content-type": "application/json" }) },
      body: body && JSON.stringify(body),
      redirect: "manual",
      signal: AbortSignal.timeout(REQUEST_MS),
    }).catch((error: Error) => {
      const reason = messageOf(error.cause ?? error).replaceAll(token, "[hidden]");
      throw new HarnessError(`Cannot reach STF at ${this.url}: ${reason}. Check stf.url and the network.`);
    });
    const answer: unknown = await response.json().catch(() => undefined);
    const parsed = schema.safeParse(answer);
    if (response.ok && parsed.success) return parsed.data;

    if (response.status === 401) throw new StfRefusal("STF refused STF_TOKEN. Make a new one under Settings, Keys.");
    const said = explanation.safeParse(answer).data?.description ?? "not an answer of its API, so check stf.url";
    const Failure =
      (response.status >= 400 && response.status < 500) || response.status === LOCKED ? StfRefusal : HarnessError;
    throw new Failure(`STF at ${this.url} answered ${response.status}: ${said}.`);
  }
}
