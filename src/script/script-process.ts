import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { Socket } from "node:net";
import { constants } from "node:os";
import { HarnessError, messageOf } from "../errors.ts";
import { packagePath } from "../package-path.ts";
import { identify } from "../processes/identity.ts";
import { TAG_VARIABLE } from "../processes/tag.ts";
import type { RunTrace } from "../processes/types.ts";
import type { Environment } from "./environment.ts";
import { CALL_LIMIT_BYTES, MEMORY_LIMIT_BYTES } from "./limits.ts";

export interface Launch {
  python: string;
  prelude: string;
  environment: Environment;
  confined: boolean;
}

export const KILLED: number = 128 + constants.signals.SIGKILL;

/** A started Python that waits for one script. Except on Windows, `child` is a supervisor with the script under it. */
export class ScriptProcess {
  readonly stdout: Socket;
  readonly stderr: Socket;
  readonly calls: Socket;
  /** The supervisor reports the script's exit code here, and stops the script when our end closes. */
  readonly lifeline: Socket;
  /** Resolves to the exit code of `child`, or null if it was killed. */
  readonly exited: Promise<number | null>;
  /** The script's own exit code. */
  readonly ended: Promise<number>;
  /** Resolves once no process holds the script's output open. */
  readonly drained: Promise<unknown>;
  readonly trace: Promise<RunTrace>;
  /** Whether the kernel told the supervisor, as the script ended, that it had no descendant left. */
  leftNothing = false;
  readonly #child: ChildProcess;

  static async start(launch: Launch): Promise<ScriptProcess> {
    const tag = randomUUID();
    const mode = launch.confined ? "confined" : "open";
    const args = ["-I", "-S", "-u", "-X", "utf8", packagePath("src/script/launch.py"), mode, `${TAG_VARIABLE}=${tag}`];
    try {
      const child = spawn(launch.python, args, {
        env: { ...launch.environment, [TAG_VARIABLE]: tag },
        stdio: ["ignore", "pipe", "pipe", "pipe", "pipe"],
        // A session of its own. On Windows, it is staying attached that makes a child die with this process.
        detached: process.platform !== "win32",
        windowsHide: true,
      });
      await once(child, "spawn");
      return new ScriptProcess(child, tag, launch.prelude);
    } catch (error) {
      throw new HarnessError(`Python did not start: ${messageOf(error)}. Run "phone-harness doctor".`);
    }
  }

  private constructor(child: ChildProcess, tag: string, prelude: string) {
    this.#child = child;
    [, this.stdout, this.stderr, this.calls, this.lifeline] = child.stdio as [null, Socket, Socket, Socket, Socket];
    // A pipe breaks when its process dies, which `ended` reports.
    for (const pipe of this.#pipes) pipe.on("error", () => {});
    this.exited = new Promise((resolve) => child.once("exit", resolve));
    this.ended = new Promise((resolve) => {
      this.lifeline.once("data", (report) => {
        const [code, remark] = String(report).split(" ");
        this.leftNothing = remark === "alone";
        resolve(Number(code));
      });
      child.once("close", () => resolve(KILLED));
      child.once("exit", (code, signal) => {
        if (signal) resolve(128 + constants.signals[signal]);
        else if (code || process.platform === "win32") resolve(code ?? KILLED);
      });
    });
    this.drained = Promise.all([this.stdout, this.stderr].map((pipe) => new Promise((done) => pipe.on("close", done))));

    const pid = child.pid as number;
    // If the process has died already or cannot be listed, this start time matches nothing and the tag has to do.
    const unknown = { pid, started: "unknown" };
    this.trace = identify(pid).then(
      (root = unknown) => ({ tag, root }),
      () => ({ tag, root: unknown }),
    );
    this.send({ prelude, callLimit: CALL_LIMIT_BYTES, memoryLimit: MEMORY_LIMIT_BYTES });
  }

  get isAlive(): boolean {
    return this.#child.exitCode === null && this.#child.signalCode === null;
  }

  get #pipes(): Socket[] {
    return [this.stdout, this.stderr, this.calls, this.lifeline];
  }

  send(message: object): void {
    this.calls.write(`${JSON.stringify(message)}\n`);
  }

  keepNodeAlive(keep: boolean): void {
    for (const handle of [this.#child, ...this.#pipes]) keep ? handle.ref() : handle.unref();
  }

  /** Ends a process that never got a script. */
  async discard(): Promise<void> {
    this.keepNodeAlive(true);
    for (const pipe of this.#pipes) pipe.destroy();
    await this.exited;
  }
}
