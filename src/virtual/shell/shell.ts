import { messageOf } from "../../errors.ts";
import { ByteQueue } from "../byte-queue.ts";
import type { Device } from "../device.ts";
import { readFile, writeFile } from "../files.ts";
import { type Node, parse, type Redirect, type Word } from "./parse.ts";
import { Failure, type Io, type Program, type Sink } from "./process.ts";

const HUNG_UP = 129;
const NOTHING = Buffer.alloc(0);

/** One `sh -c`. After a hang-up it starts nothing more, except its HUP trap. */
export class Shell {
  private status = 0;
  private exited = false;
  private hangUpTrap?: string;
  private readonly jobs: Promise<number>[] = [];

  constructor(
    private readonly device: Device,
    private readonly programs: ReadonlyMap<string, Program>,
    private readonly variables = new Map<string, string>(),
  ) {}

  async run(source: string, io: Io): Promise<number> {
    const trapped = (): void => {
      if (this.hangUpTrap) void this.fork().run(this.hangUpTrap, { ...io, hangUp: new AbortController().signal });
    };
    io.hangUp.addEventListener("abort", trapped);
    const status = await reporting(io, () => this.execute(parse(source), io));
    io.hangUp.removeEventListener("abort", trapped);
    return status;
  }

  private fork(): Shell {
    const child = new Shell(this.device, this.programs, new Map(this.variables));
    child.status = this.status;
    return child;
  }

  private async execute(node: Node, io: Io): Promise<number> {
    if (io.hangUp.aborted) return HUNG_UP;
    if (!this.exited) {
      const status = await reporting(io, () => this.evaluate(node, io));
      if (!this.exited) this.status = status;
    }
    return this.status;
  }

  private async evaluate(node: Node, io: Io): Promise<number> {
    switch (node.kind) {
      case "command":
        return this.command(node.words, io);
      case "redirected": {
        let redirected = io;
        for (const redirect of node.redirects) redirected = await this.redirect(redirect, redirected);
        return this.execute(node.body, redirected);
      }
      case "sequence":
        for (const step of node.steps) await this.execute(step, io);
        return this.status;
      case "background":
        this.variables.set("!", String(this.jobs.push(this.fork().execute(node.body, io))));
        return 0;
      case "subshell":
        return this.fork().execute(node.body, io);
      case "not":
        return Number((await this.execute(node.body, io)) === 0);
      case "|":
        return this.fork().execute(node.right, { ...io, stdin: ByteQueue.of(await this.capture(node.left, io)) });
      case "if": {
        const branch = (await this.execute(node.condition, io)) === 0 ? node.yes : node.no;
        return branch ? this.execute(branch, io) : 0;
      }
      default: {
        const status = await this.execute(node.left, io);
        return (status === 0) === (node.kind === "&&") ? this.execute(node.right, io) : status;
      }
    }
  }

  private async capture(node: Node, io: Io): Promise<Buffer> {
    const pieces: Buffer[] = [];
    this.status = await this.fork().execute(node, { ...io, stdout: (data) => pieces.push(Buffer.from(data)) });
    return Buffer.concat(pieces);
  }

  private async command(words: Word[], io: Io): Promise<number> {
    const argv: string[] = [];
    let status = 0;
    for (const word of words) {
      const [first] = word;
      const name = first && "literal" in first && !first.quoted && /^([A-Za-z_]\w*)=/.exec(first.literal)?.[1];
      if (name && argv.length === 0) {
        this.variables.set(name, (await this.expand(word, io, false)).join("").slice(name.length + 1));
        if (word.some((part) => "substitute" in part)) status = this.status;
      } else {
        argv.push(...(await this.expand(word, io)));
      }
    }
    return argv.length > 0 ? this.start(argv, io) : status;
  }

  private async start(argv: string[], io: Io): Promise<number> {
    const [name = "", ...args] = argv;
    this.device.log.commands.push(argv);
    switch (name) {
      case "exit":
        this.status = Number(args[0] ?? this.status);
        this.exited = true;
        return this.status;
      case "trap":
        if (args.includes("HUP")) this.hangUpTrap = args[0];
        return 0;
      case "wait":
        if (args[0]) return (await this.jobs[Number(args[0]) - 1]) ?? 127;
        await Promise.all(this.jobs);
        return 0;
      case "sh":
        return this.fork().run(args[0] === "-c" ? (args[1] ?? "") : (await io.stdin.read()).toString(), io);
    }
    const program = this.programs.get(name.replace(/^\/system\/bin\//, ""));
    if (!program) throw new Failure(`/system/bin/sh: ${name}: inaccessible or not found`, 127);
    return program(args, { ...io, device: this.device });
  }

  private async expand(word: Word, io: Io, split = true): Promise<string[]> {
    // No argument can hold a NUL, so it marks where the word splits.
    let text = "";
    for (const part of word) {
      if ("literal" in part) {
        text += part.literal;
        continue;
      }
      const value =
        "variable" in part
          ? this.variable(part.variable)
          : (await this.capture(part.substitute, io)).toString().replace(/\n+$/, "");
      text += split && !part.quoted ? value.replace(/[ \t\n]+/g, "\0") : value;
    }
    return text === "" && word.some((part) => part.quoted) ? [""] : text.split("\0").filter(Boolean);
  }

  private variable(name: string): string {
    return name === "?" ? String(this.status) : (this.variables.get(name) ?? "");
  }

  private async redirect({ operator, target }: Redirect, io: Io): Promise<Io> {
    const path = (await this.expand(target, io, false)).join("");
    if (operator === "<") {
      const file = path === "/dev/null" ? NOTHING : await readFile(this.device, path);
      if (!file) throw new Failure(`/system/bin/sh: can't open ${path}: No such file or directory`);
      return { ...io, stdin: ByteQueue.of(file) };
    }
    const duplicate = path === "2" ? io.stderr : io.stdout;
    const sink = operator.endsWith(">&") ? duplicate : await this.openFile(path, operator.endsWith(">>"));
    if (operator === "&>") return { ...io, stdout: sink, stderr: sink };
    return operator.startsWith("2") ? { ...io, stderr: sink } : { ...io, stdout: sink };
  }

  private async openFile(path: string, append: boolean): Promise<Sink> {
    if (path === "/dev/null") return () => {};
    let bytes = (append && (await readFile(this.device, path))) || NOTHING;
    if (!writeFile(this.device, path, bytes)) {
      throw new Failure(`/system/bin/sh: can't create ${path}: Read-only file system`);
    }
    return (data) => {
      bytes = Buffer.concat([bytes, Buffer.from(data)]);
      writeFile(this.device, path, bytes);
    };
  }
}

/** A program that throws is a program that failed, never the end of the phone. */
async function reporting(io: Io, work: () => Promise<number>): Promise<number> {
  try {
    return await work();
  } catch (error) {
    io.stderr(`${messageOf(error)}\n`);
    return error instanceof Failure ? error.status : 1;
  }
}
