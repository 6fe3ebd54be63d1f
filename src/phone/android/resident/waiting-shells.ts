import type { AdbSocket } from "@yume-chan/adb";
import { hangUp, type Link, send } from "../link.ts";
import { SHELL_SERVICE, wholeInput } from "../shell.ts";

/** Opening an app takes two commands, at once or back to back. */
const SHELLS = 2;

interface Waiting {
  socket: AdbSocket;
  watcher: { releaseLock(): void };
}

/**
 * A link whose shell commands go to a shell that has started already, if one is waiting. Each serves one command, which
 * arrives as its input, so this is not for commands that read theirs.
 */
export class WaitingShells implements Link {
  readonly id: string;
  readonly #waiting = new Set<Waiting>();
  readonly #opening = new Set<AbortController>();

  constructor(private readonly link: Link) {
    this.id = link.id;
  }

  start(): void {
    for (let shell = 0; shell < SHELLS; shell++) this.#add();
  }

  /** Leaves alone those that have been given a command. */
  stop(): void {
    for (const opening of this.#opening) opening.abort();
    for (const shell of this.#waiting) this.#drop(shell);
  }

  async open(service: string, cut: AbortSignal, beforeSend: () => void): Promise<AdbSocket> {
    const [shell] = this.#waiting;
    if (!shell || !service.startsWith(SHELL_SERVICE)) return this.link.open(service, cut, beforeSend);
    beforeSend();
    this.#waiting.delete(shell);
    shell.watcher.releaseLock();
    send(shell.socket, wholeInput(`${service.slice(SHELL_SERVICE.length)}\n`));
    this.#add();
    return shell.socket;
  }

  #add(): void {
    const opening = new AbortController();
    this.#opening.add(opening);
    this.link
      .open(`${SHELL_SERVICE}sh`, opening.signal, () => opening.signal.throwIfAborted())
      .then((socket) => (opening.signal.aborted ? hangUp(socket) : this.#keep(socket)))
      // The command that finds no shell opens its own, and meets the same failure if it lasts.
      .catch(() => {})
      .finally(() => this.#opening.delete(opening));
  }

  #keep(socket: AdbSocket): void {
    const shell = { socket, watcher: socket.readable.getReader() };
    const drop = () => this.#drop(shell);
    this.#waiting.add(shell);
    // Whatever comes from a shell that has no command yet is its end.
    shell.watcher.read().then(drop, drop);
  }

  #drop(shell: Waiting): void {
    if (this.#waiting.delete(shell)) hangUp(shell.socket);
  }
}
