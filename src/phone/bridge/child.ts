import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import split from "split2";
import { packagePath } from "../../package-path.ts";
import { identify } from "../../processes/identity.ts";
import { stopRun } from "../../processes/stop.ts";
import { TAG_VARIABLE } from "../../processes/tag.ts";
import type { ProcessId } from "../../processes/types.ts";
import { type FetchOptions, packageCommand, packageEnvironment } from "./uvx.ts";

const UNWIND_MS = 500;

export interface Failure {
  /** The Python exception's class name. */
  type: string;
  message: string;
  /** Whether the op is known not to have started. */
  refused: boolean;
}

export type Reply = { result: unknown; error?: undefined } | { error: Failure };

/** One `uvx` process that runs serve.py, which answers requests in order. */
export class Child {
  readonly #tag = randomUUID();
  readonly #scratch = mkdtempSync(join(tmpdir(), "phone-harness-bridge-"));
  readonly #process: ChildProcessWithoutNullStreams;
  readonly #root: Promise<ProcessId | undefined>;
  readonly #exited: Promise<unknown>;
  readonly #waiting: ((reply: Reply) => void)[] = [];
  #stderr = "";
  #stopped?: Promise<void>;

  static async start(telemetry: boolean, options: FetchOptions): Promise<Child> {
    const command = await packageCommand(["python", "-I", packagePath("src/phone/bridge/serve.py")], options);
    return new Child(command, packageEnvironment(telemetry));
  }

  private constructor([file, args]: [string, string[]], environment: NodeJS.ProcessEnv) {
    this.#process = spawn(file, [...args, this.#scratch], {
      env: { ...environment, [TAG_VARIABLE]: this.#tag },
      // In a process group of its own, which a stop may kill whole.
      detached: process.platform !== "win32",
      windowsHide: true,
    });
    const { pid, stdin, stdout, stderr } = this.#process;
    this.#root = pid ? identify(pid).catch(() => undefined) : Promise.resolve(undefined);
    this.#exited = once(this.#process, "exit")
      .catch((error: Error) => this.#keepStderr(error.message))
      .then(() => void this.stop());
    // A broken pipe shows as an exit.
    stdin.on("error", () => {});
    stderr.setEncoding("utf8").on("data", (text: string) => this.#keepStderr(text));

    // Until serve.py has taken the pipe for itself, anything may print to it.
    let serving = false;
    stdout.pipe(split()).on("data", (line: string) => {
      if (!serving) serving = line === "serving";
      else if (!this.#stopped) this.#receive(line);
    });
  }

  get usable(): boolean {
    return !this.#stopped;
  }

  /** An op cannot be cancelled, so an abort stops the process. The reply then comes once the stop is confirmed. */
  async request(message: object, signal: AbortSignal): Promise<Reply> {
    signal.throwIfAborted();
    if (this.#stopped) return this.#ended(true);
    const stop = (): void => void this.stop();
    signal.addEventListener("abort", stop);
    try {
      return await new Promise<Reply>((resolve) => {
        this.#waiting.push(resolve);
        this.#process.stdin.write(`${JSON.stringify(message)}\n`);
      });
    } finally {
      signal.removeEventListener("abort", stop);
    }
  }

  /** Resolves once the process and all that it started are gone. */
  stop(): Promise<void> {
    this.#stopped ??= this.#stopTree();
    return this.#stopped;
  }

  async #stopTree(): Promise<void> {
    this.#process.stdin.destroy();
    await Promise.race([this.#exited, sleep(UNWIND_MS, undefined, { ref: false })]);
    // Without a root, the tag still finds what is left.
    const root = (await this.#root) ?? { pid: 0, started: "" };
    while (!(await stopRun({ tag: this.#tag, root }))) await sleep(1000);
    await rm(this.#scratch, { recursive: true, force: true });
    for (const resolve of this.#waiting.splice(0)) resolve(this.#ended(false));
  }

  #receive(line: string): void {
    try {
      const reply: Reply = JSON.parse(line);
      this.#waiting.shift()?.(reply);
    } catch {
      // Half a line: the process died while it wrote.
      void this.stop();
    }
  }

  #keepStderr(text: string): void {
    this.#stderr = (this.#stderr + text).slice(-4000);
  }

  #ended(refused: boolean): Reply {
    const lastLine = this.#stderr.trim().split("\n").at(-1);
    const message = `The Phone Harness process stopped${lastLine ? ` (${lastLine})` : ""}. The next call starts it again.`;
    return { error: { type: "RuntimeError", message, refused } };
  }
}
