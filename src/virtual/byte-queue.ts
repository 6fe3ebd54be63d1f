/** Bytes that arrive in pieces and are read by length or by line. Reads come up short only at the end. */
export class ByteQueue {
  private bytes: Buffer = Buffer.alloc(0);
  private ended = false;
  private wake = (): void => {};

  static of(bytes: Buffer): ByteQueue {
    const queue = new ByteQueue();
    queue.push(bytes);
    queue.end();
    return queue;
  }

  push(bytes: Buffer): void {
    this.bytes = this.bytes.length ? Buffer.concat([this.bytes, bytes]) : bytes;
    this.wake();
  }

  end(): void {
    this.ended = true;
    this.wake();
  }

  async read(length = Number.POSITIVE_INFINITY): Promise<Buffer> {
    await this.until(() => this.bytes.length >= length);
    const taken = this.bytes.subarray(0, length);
    this.bytes = this.bytes.subarray(taken.length);
    return taken;
  }

  async readLine(): Promise<string> {
    await this.until(() => this.bytes.includes("\n"));
    return (await this.read(this.bytes.indexOf("\n") + 1 || undefined)).toString();
  }

  private async until(ready: () => boolean): Promise<void> {
    while (!ready() && !this.ended) {
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    }
  }
}
