import type { Readable } from "node:stream";

const MARKER_ROOM_BYTES = 64;

/** Keeps text up to a limit. Past it, the start and the end are kept, around a line that says how much is missing. */
export class KeptOutput {
  #start = "";
  #end = "";
  #totalBytes = 0;

  constructor(
    private readonly limitBytes: number,
    private readonly startBytes = limitBytes / 2,
  ) {}

  get overflowed(): boolean {
    return this.#totalBytes > this.limitBytes;
  }

  add(text: string): void {
    if (!this.overflowed) this.#start += text;
    this.#totalBytes += Buffer.byteLength(text);
    this.#end += text;
    // No character is shorter than a byte, so this leaves enough.
    if (this.#end.length > 2 * this.limitBytes) this.#end = this.#end.slice(-this.limitBytes);
  }

  text(): string {
    if (!this.overflowed) return this.#start;
    const first = Buffer.from(this.#start);
    const last = Buffer.from(this.#end);
    const start = first.subarray(0, characterStart(first, this.startBytes));
    const end = last.subarray(
      characterStart(last, last.length - (this.limitBytes - this.startBytes - MARKER_ROOM_BYTES)),
    );
    const marker = `[... ${this.#totalBytes - start.length - end.length} bytes left out ...]\n`;
    return `${start}${start.length > 0 ? "\n" : ""}${marker}${end}`;
  }
}

/** Reads a script's stream into `kept`, passing all of it on. */
export function capture(stream: Readable, kept: KeptOutput, onText: (text: string) => void): void {
  stream.setEncoding("utf8").on("data", (text: string) => {
    kept.add(text);
    onText(text);
    if (!kept.overflowed) return;
    // A flood waits its turn, so that it cannot take over the event loop.
    stream.pause();
    setTimeout(() => stream.resume(), 1);
  });
}

/** The first offset from here that is not in the middle of a UTF-8 character. */
function characterStart(bytes: Buffer, offset: number): number {
  return ((bytes[offset] ?? 0) & 0xc0) === 0x80 ? characterStart(bytes, offset + 1) : offset;
}
