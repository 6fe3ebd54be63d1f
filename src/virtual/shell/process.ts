import type { ByteQueue } from "../byte-queue.ts";
import type { Device } from "../device.ts";

export type Sink = (data: string | Buffer) => void;

export interface Io {
  stdin: ByteQueue;
  stdout: Sink;
  stderr: Sink;
  /** The controlling terminal, where there is one. */
  tty?: Sink;
  /** Aborts when the computer closes the stream. */
  hangUp: AbortSignal;
}

export interface Process extends Io {
  device: Device;
}

/** Gives its exit status. */
export type Program = (args: string[], process: Process) => number | Promise<number>;

/** Ends a program with a message on standard error. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly status = 1,
  ) {
    super(message);
  }
}

/** An exception in a system service, as android.os.ShellCommand reports it. */
export function javaException(command: string, exception: string): Failure {
  const trace = "\tat com.android.modules.utils.BasicShellCommandHandler.exec(BasicShellCommandHandler.java:97)";
  return new Failure(`\nException occurred while executing '${command}':\njava.lang.${exception}\n${trace}`, 255);
}

/** Prints lines and succeeds. */
export function print({ stdout }: Io, ...lines: string[]): number {
  if (lines.length > 0) stdout(`${lines.join("\n")}\n`);
  return 0;
}

export interface Options {
  /** The values of each option, in order; a flag has none. */
  options: Map<string, string[]>;
  operands: string[];
}

/** Splits arguments, given how many values each option takes. Any other word with a leading dash is a flag. */
export function readOptions(args: string[], valueCounts: Record<string, number> = {}): Options {
  const rest = [...args];
  const result: Options = { options: new Map(), operands: [] };
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === "--") result.operands.push(...rest.splice(0));
    else if (!/^-./.test(word)) result.operands.push(word);
    else result.options.set(word, [...(result.options.get(word) ?? []), ...rest.splice(0, valueCounts[word] ?? 0)]);
  }
  return result;
}
