import { ByteQueue } from "../byte-queue.ts";
import { PROGRAMS } from "../commands/programs.ts";
import type { Device } from "../device.ts";
import type { Io, Sink } from "../shell/process.ts";
import { Shell } from "../shell/shell.ts";
import type { Stream } from "./stream.ts";
import { serveSync } from "./sync.ts";

/** What stands between one connection and a cloud phone. The code is forgotten once it has been given. */
export interface Gateway {
  unlockCode?: string;
}

type Service = (stream: Stream) => Promise<void>;
type Run = (io: Io) => Promise<number>;

/** Frame ids of the shell v2 protocol. */
const FRAME = { stdin: 0, stdout: 1, stderr: 2, exit: 3, closeStdin: 4 };

export function findService(name: string, device: Device, gateway: Gateway): Service | undefined {
  const [, head = "", argument = ""] = /^([^:]*):(.*)$/s.exec(name) ?? [];
  const [kind, ...flags] = head.split(",");

  if (kind === "shell" || kind === "exec") {
    const run: Run = async (io) => {
      await device.conditions.spend("shell");
      if (gateway.unlockCode !== undefined) return unlock(argument, gateway, io);
      return new Shell(device, PROGRAMS).run(argument, io);
    };
    const crlf = kind === "shell" && (flags.includes("pty") || device.conditions.strikes("crlfShell"));
    if (flags.includes("v2")) return (stream) => serveFramed(stream, run, flags.includes("pty"), crlf);
    return (stream) => servePlain(stream, run, crlf);
  }
  if (gateway.unlockCode !== undefined) return undefined;
  if (kind === "sync") return (stream) => serveSync(stream, device);
  const { reader } = device;
  if (kind === "tcp" && reader?.port === Number(argument)) return (stream) => reader.accept(stream);
  return undefined;
}

function unlock(command: string, gateway: Gateway, io: Io): number {
  const accepted = command === `unlock ${gateway.unlockCode}`;
  if (accepted) gateway.unlockCode = undefined;
  io.stdout(accepted ? "unlocked\n" : "locked\n");
  return accepted ? 0 : 1;
}

/** Without frames adbd gives the command a terminal, so both outputs are mixed and the status is lost. */
async function servePlain(stream: Stream, run: Run, crlf: boolean): Promise<void> {
  const tty: Sink = (data) => stream.write(encode(data, crlf));
  await run({ stdin: stream.input, stdout: tty, stderr: tty, tty, hangUp: stream.closed });
}

async function serveFramed(stream: Stream, run: Run, hasTerminal: boolean, crlf: boolean): Promise<void> {
  const writeFrame = (id: number, bytes: Buffer): void => {
    const header = Buffer.from([id, 0, 0, 0, 0]);
    header.writeUInt32LE(bytes.length, 1);
    stream.write(Buffer.concat([header, bytes]));
  };
  const stdout: Sink = (data) => writeFrame(FRAME.stdout, encode(data, crlf));
  const stderr: Sink = (data) => writeFrame(FRAME.stderr, encode(data, crlf));
  const stdin = new ByteQueue();
  void readFrames(stream, stdin);
  const terminal = hasTerminal && { tty: stdout, stderr: stdout };
  const status = await run({ stdin, stdout, stderr, hangUp: stream.closed, ...terminal });
  writeFrame(FRAME.exit, Buffer.from([status]));
}

async function readFrames({ input: frames, conditions }: Stream, stdin: ByteQueue): Promise<void> {
  for (;;) {
    const header = await frames.read(5);
    if (header.length < 5 || header[0] === FRAME.closeStdin) return stdin.end();
    const bytes = await frames.read(header.readUInt32LE(1));
    // Input for a shell that is open already has as far to go as a request to open one.
    await conditions.spend("roundTrip");
    if (header[0] === FRAME.stdin) stdin.push(bytes);
  }
}

function encode(data: string | Buffer, crlf: boolean): Buffer {
  const bytes = typeof data === "string" ? Buffer.from(data) : data;
  return crlf ? Buffer.from(bytes.toString("latin1").replaceAll("\n", "\r\n"), "latin1") : bytes;
}
