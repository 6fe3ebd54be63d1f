import { ByteQueue } from "../byte-queue.ts";
import type { Conditions } from "../conditions.ts";

/** One open service. It keeps one WRTE in flight, as the protocol demands. */
export class Stream {
  readonly input = new ByteQueue();
  private readonly ending = new AbortController();
  /** Aborts when the stream is over, from either side. */
  readonly closed = this.ending.signal;
  private written = Promise.resolve();
  private acknowledge = (): void => {};

  constructor(
    private readonly send: (command: string, payload?: Buffer) => void,
    private readonly maxPayload: number,
    readonly conditions: Conditions,
  ) {}

  receive(command: string, payload: Buffer): void {
    if (command === "OKAY") this.acknowledge();
    if (command === "CLSE") this.finish();
    if (command === "WRTE") {
      this.input.push(payload);
      this.send("OKAY");
    }
  }

  write(bytes: Buffer): void {
    this.written = this.written.then(async () => {
      for (let start = 0; start < bytes.length; start += this.maxPayload) {
        const piece = bytes.subarray(start, start + this.maxPayload);
        await this.conditions.spend("perMegabyte", piece.length / 1e6);
        if (this.closed.aborted) return;
        await new Promise<void>((resolve) => {
          this.acknowledge = resolve;
          this.send("WRTE", piece);
        });
      }
    });
  }

  /** Closes once all that was written has been taken. */
  async close(): Promise<void> {
    await this.written;
    this.finish();
  }

  hangUp(): void {
    this.ending.abort();
    this.input.end();
    this.acknowledge();
  }

  private finish(): void {
    if (!this.closed.aborted) this.send("CLSE");
    this.hangUp();
  }
}
