import { execa } from "execa";
import { say } from "../dialogue.ts";
import { HarnessError } from "../errors.ts";
import type { Finding } from "./check.ts";
import { onPath } from "./host-facts.ts";

const UNATTENDED_MS = 15 * 60 * 1000;
/** Keeps package managers from asking where nobody can answer. */
const NO_QUESTIONS = { DEBIAN_FRONTEND: "noninteractive", NONINTERACTIVE: "1" };

export interface Command {
  words: string[];
  asRoot?: boolean;
  /** One line for its standard input. */
  input?: string;
  /** The next command is worth trying even if this one fails. */
  optional?: boolean;
}

/** A finding's `fix` and `remedy`, for a problem that these commands mend. */
export function byRunning(commands: Command[], attended = false): Pick<Finding, "fix" | "remedy"> {
  const plan = commands.map(commandLine);
  const fix = plan.join(" && ");
  if (commands.some(needsSudo) && !onPath("sudo")) return { fix: `As root: ${fix.replaceAll("sudo ", "")}` };
  const apply = async ({ unattended }: { unattended: boolean }): Promise<void> => {
    for (const command of commands) await runCommand(command, unattended);
  };
  return { fix, remedy: { plan, question: commands.length > 1 ? "Run these?" : "Run this?", attended, apply } };
}

export async function runCommand(command: Command, unattended = false): Promise<void> {
  const { words, input, optional } = command;
  // With -n, sudo fails where it would have asked for a password.
  const sudo = needsSudo(command) ? ["sudo", ...(unattended ? ["-n"] : [])] : [];
  const [program = "", ...args] = [...sudo, ...words];
  say(`$ ${commandLine(command)}`);
  const { failed, shortMessage } = await execa(program, args, {
    ...(input ? { input: `${input}\n` } : { stdin: unattended ? "ignore" : "inherit" }),
    // Standard output is kept for the results.
    stdout: 2,
    stderr: "inherit",
    reject: false,
    ...(unattended && { env: NO_QUESTIONS, timeout: UNATTENDED_MS }),
  });
  if (!failed || optional) return;
  const hint = unattended && needsSudo(command) ? " If sudo wants a password, leave out --yes." : "";
  throw new HarnessError(`${shortMessage}.${hint}`);
}

const needsSudo = ({ asRoot }: Command): boolean => asRoot === true && process.getuid?.() !== 0;

export function commandLine(command: Command): string {
  const words = [...(needsSudo(command) ? ["sudo"] : []), ...command.words].map(quoted).join(" ");
  return command.input ? `echo ${quoted(command.input)} | ${words}` : words;
}

const quoted = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
