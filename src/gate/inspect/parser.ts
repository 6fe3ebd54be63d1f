import { type ChildProcessByStdio, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import pLimit from "p-limit";
import { packagePath } from "../../package-path.ts";
import { within } from "../../time.ts";
import type { Node } from "./tree.ts";

export type Token = [type: string, text: string];

export type Parse =
  | { status: "parsed"; tree: Node; tokens: Token[] | null; builtins: string[] }
  | { status: "invalid"; line: number; message: string }
  | { status: "failed"; reason: string };

export interface ParserOptions {
  python: () => Promise<string>;
  /** How long one parse may take. */
  timeoutMs?: number;
}

interface Worker {
  child: ChildProcessByStdio<Writable, Readable, null>;
  answers: AsyncIterator<string>;
  closed: Promise<void>;
}

const STOPPED: Parse = { status: "failed", reason: "could not be checked: the parser stopped" };

/** One long-lived CPython that parses scripts, replaced whenever it dies or hangs. */
export class Parser {
  // One script at a time, so that a crash costs only the script that caused it.
  private readonly inTurn = pLimit(1);
  private readonly timeoutMs: number;
  private worker: Worker | undefined;
  private closing = false;

  constructor(private readonly options: ParserOptions) {
    this.timeoutMs = options.timeoutMs ?? 6000;
  }

  /** Rejects only when there is no Python. */
  parse(source: string): Promise<Parse> {
    return this.inTurn(async () => {
      const python = await this.options.python();
      if (this.closing) return STOPPED;
      try {
        this.worker ??= this.start(python);
        return await this.ask(this.worker, source);
      } catch {
        await this.stop();
        return STOPPED;
      }
    });
  }

  async close(): Promise<void> {
    this.closing = true;
    await this.stop();
  }

  private start(python: string): Worker {
    const args = ["-I", "-S", packagePath("src/gate/inspect/parse.py"), String(Math.ceil((2 * this.timeoutMs) / 1000))];
    const child = spawn(python, args, { stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
    const closed = new Promise<void>((resolve) => child.once("close", resolve));
    // Either failure also ends the answers, which is where it is handled.
    child.on("error", () => {});
    child.stdin.on("error", () => {});
    child.once("exit", () => {
      if (this.worker?.child === child) this.worker = undefined;
    });
    // Idle, it does not keep Node alive; and it ends with Node, when its input does.
    for (const handle of [child, child.stdin as Socket, child.stdout as Socket]) handle.unref();
    return { child, closed, answers: createInterface({ input: child.stdout })[Symbol.asyncIterator]() };
  }

  private async ask({ child, answers }: Worker, source: string): Promise<Parse> {
    child.stdin.write(`${JSON.stringify(source)}\n`);
    return JSON.parse((await within({ seconds: this.timeoutMs / 1000 }, () => answers.next())).value);
  }

  private async stop(): Promise<void> {
    if (!this.worker) return;
    const { child, closed } = this.worker;
    this.worker = undefined;
    child.ref();
    child.kill("SIGKILL");
    child.stdout.destroy();
    await closed;
  }
}
