import type { Stream } from "../adbd/stream.ts";
import type { Device } from "../device.ts";
import { Failure, type Process, print, readOptions } from "../shell/process.ts";
import { READER } from "./package.ts";
import { errorHeaders, type Headers, type Reply, type Session } from "./protocol.ts";
import { answer, OPTIONAL_VERBS } from "./verbs.ts";

const IDENTITY = {
  agentDeviceProtocol: "android-snapshot-helper-v1",
  helperApiVersion: 2,
  outputFormat: "uiautomator-xml",
};
const CHUNK_BYTES = 2048;
const ALREADY_REGISTERED =
  "UiAutomationService android.accessibilityservice.IAccessibilityServiceClient$Stub$Proxy@6d1a4f2already registered!";

let lastPid = 7000;

/** `am instrument -w`: a session when given a port, otherwise one answer. */
export async function instrument(args: string[], process: Process): Promise<number> {
  const { device } = process;
  const { options, operands } = readOptions(args, { "-e": 2, "--user": 1 });
  const pairs = options.get("-e") ?? [];
  const extras = new Map(pairs.flatMap((key, index) => (index % 2 ? [] : [[key, pairs[index + 1] ?? ""] as const])));
  const runner = operands[0]?.replace(`/${READER.package}.`, "/.");
  if (runner !== READER.runner || !device.packages.has(READER.package)) {
    report(process, "STATUS", { Error: `Unable to find instrumentation info for: ComponentInfo{${operands[0]}}` }, -1);
    throw new Failure(`android.util.AndroidException: INSTRUMENTATION_FAILED: ${operands[0]}`);
  }

  // Android stops a package before it instruments it.
  device.reader?.kill();
  const reader = new Reader(device, extras);
  void reader.start(process);
  const result = await reader.ended;
  if (result) return report(process, "RESULT", { ...IDENTITY, ...result }, 0);
  return report(process, "RESULT", { shortMsg: "Process crashed." }, 0);
}

function report(process: Process, kind: "STATUS" | "RESULT", headers: Headers, code: number): number {
  const lines = headerLines(headers).map((line) => `INSTRUMENTATION_${kind}: ${line}`);
  return print(process, ...lines, `INSTRUMENTATION_${kind === "STATUS" ? "STATUS_CODE" : "CODE"}: ${code}`);
}

function headerLines(headers: Headers): string[] {
  return Object.entries(headers).map(([key, value]) => `${key}=${String(value).replace(/[\r\n]/g, " ")}`);
}

/** The reader's process. It outlives the shell that started it, and has no idle exit. */
export class Reader implements Session {
  readonly pid = ++lastPid;
  /** Set while it listens. */
  port?: number;
  /** Its last words, or nothing when it was killed. */
  readonly ended: Promise<Headers | undefined>;
  readonly optionalVerbs: string[];
  private end: (result?: Headers) => void = () => {};
  private disconnect?: () => void;
  private readonly streams = new Set<Stream>();
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    readonly device: Device,
    private readonly extras: Map<string, string>,
  ) {
    this.optionalVerbs = device.conditions.faults.readerMissingVerbs ? [] : OPTIONAL_VERBS;
    this.ended = new Promise((resolve) => {
      this.end = resolve;
    });
    device.reader = this;
  }

  get alive(): boolean {
    return this.device.reader === this;
  }

  setting(name: string, fallback: number): number {
    return Number(this.extras.get(name) ?? fallback);
  }

  async start(process: Process): Promise<void> {
    const { device, extras } = this;
    await device.conditions.spend("readerStart");
    if (!this.alive) return;
    this.disconnect = device.connectAutomation();
    if (!this.disconnect) return this.exit(errorHeaders("java.lang.IllegalStateException", ALREADY_REGISTERED));
    if (!extras.has("sessionPort")) return this.answerOnce(process);
    if (device.conditions.strikes("readerPortTaken")) {
      return this.exit(errorHeaders("java.net.BindException", "bind failed: EADDRINUSE (Address already in use)"));
    }
    this.port = this.setting("sessionPort", 0);
    const verbs = this.optionalVerbs.length > 0 && { sessionCommands: this.optionalVerbs.join() };
    report(process, "STATUS", { ...IDENTITY, sessionReady: true, sessionPort: this.port, ...verbs }, 2);
  }

  /** Connections wait their turn, and the one in front may stay silent for ever. */
  async accept(stream: Stream): Promise<void> {
    this.streams.add(stream);
    this.queue = this.queue.then(() => this.serve(stream));
    await this.queue;
    this.streams.delete(stream);
  }

  kill(): void {
    this.exit();
  }

  private exit(result?: Headers): void {
    if (!this.alive) return;
    this.device.reader = undefined;
    this.device.conditions.faults.readerMissesWebContent = false;
    this.disconnect?.();
    for (const stream of this.streams) stream.input.end();
    this.end(result);
  }

  private async serve(stream: Stream): Promise<void> {
    const line = await stream.input.readLine();
    if (!this.alive) return;
    const [verb = "", requestId = "", payload = ""] = line.trim().split(/\s+/);
    this.device.log.verbs.push(verb);
    const { headers, body = "" }: Reply =
      verb === "quit" ? { headers: { ok: true } } : await answer(this, verb, payload);
    if (!this.alive) return;
    if (stream.closed.aborted) return this.exit(errorHeaders("java.net.SocketException", "Broken pipe"));
    const all = { ...IDENTITY, requestId, ...headers, byteLength: Buffer.byteLength(body) };
    stream.write(Buffer.from(`${headerLines(all).join("\n")}\n\n${body}`));
    if (verb === "quit") this.exit({ ok: true, sessionEnded: true });
  }

  private async answerOnce(process: Process): Promise<void> {
    const { extras } = this;
    const { headers, body = "" } = await answer(
      this,
      extras.get("mode") ?? "snapshot",
      extras.get("payloadBase64") ?? "",
    );
    const bytes = Buffer.from(body);
    const chunkCount = Math.ceil(bytes.length / CHUNK_BYTES);
    for (let chunkIndex = 0; chunkIndex < chunkCount && this.alive; chunkIndex++) {
      const payloadBase64 = bytes.toString("base64", chunkIndex * CHUNK_BYTES, (chunkIndex + 1) * CHUNK_BYTES);
      report(process, "STATUS", { ...IDENTITY, chunkIndex, chunkCount, payloadBase64 }, 1);
    }
    this.exit(headers);
  }
}
