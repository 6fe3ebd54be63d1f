import { Argument, type Command, InvalidArgumentError, Option } from "commander";
import { checkTimeout, DEFAULT_TIMEOUT_SECONDS, MAX_TIMEOUT_SECONDS } from "../core/timeout.ts";
import { messageOf } from "../errors.ts";
import { action } from "./action.ts";

// Each command's code is loaded only when it is called.
const steer = () => import("./steer.ts");
const show = () => import("./show.ts");

const FILE = "a Python script, or - for standard input";
const PHONE = "a phone's name or id";

// biome-ignore format: one line for each argument, option and action
export function addCommands(program: Command): Command {
  const command = (usage: string, description: string, isDefault = false): Command =>
    program.command(usage, { isDefault }).description(description);
  const withJson = (usage: string, description: string, isDefault = false): Command =>
    command(usage, description, isDefault).option("--json", "print one JSON value");

  withJson("run", "run your own script, without a prompt but under the phone's lease", true)
    .argument("[file]", FILE)
    .option("--phone <id>", `${PHONE}; repeat it for several`, (id: string, ids: string[] = []) => [...ids, id])
    .addOption(new Option("--all", "run on every phone that `phones` lists").conflicts("phone"))
    .option("--timeout <seconds>", `at most ${MAX_TIMEOUT_SECONDS}`, parseTimeout, DEFAULT_TIMEOUT_SECONDS)
    .option("--confined", "keep the script from files, sockets, programs, adb shell and other phones")
    .action(action(async () => (await import("./run.ts")).run));
  withJson("check", "show what the gate makes of a script, without running it")
    .argument("[file]", FILE)
    .action(action(async () => (await import("./check.ts")).check));
  command("panel", "watch and steer approvals, phones and runs")
    .option("--read-only", "only watch: no key changes anything, and no request waits for this panel")
    .option("--screen-reader", "no borders, pictures or ticking clocks")
    .action(action(async () => (await import("./panel.ts")).panel));
  withJson("status", "print what the panel shows")
    .action(action(async () => (await show()).status));
  withJson("phones", "list the phones within reach")
    .action(action(async () => (await show()).phones));
  withJson("history [id]", "list past runs, or show one step by step")
    .option("--limit <count>", "how many to list (default: 20, or all with --json)", wholeNumber(1, Number.MAX_SAFE_INTEGER))
    .action(action(async () => (await show()).history));

  withJson("approve <id>", "allow a waiting script once")
    .option("--always", "also allow that session's later scripts on that phone")
    .addOption(new Option("--phone-only", "also allow that session's later confined scripts").conflicts("always"))
    .action(action(async () => (await steer()).approve));
  withJson("deny <id>", "refuse a waiting script")
    .action(action(async () => (await steer()).deny));
  withJson("kill <id>", "stop a run and every process that it started")
    .action(action(async () => (await steer()).kill));
  withJson("trust <file-or-id>", "let one exact script run on one phone without asking, also from a scheduled job")
    .option("--phone <id>", `for a file: ${PHONE}`)
    .action(action(async () => (await steer()).trust));
  withJson("revoke <id>", "end a grant, or stop trusting a script")
    .action(action(async () => (await steer()).revoke));
  withJson("pause", "take the phone back: scripts hold at their next action")
    .action(action(async () => (await steer()).pause));
  withJson("resume", "let scripts go on")
    .action(action(async () => (await steer()).resume));
  withJson("screenshot", "take a screenshot, also of a phone that a script holds")
    .option("--phone <id>", PHONE)
    .action(action(async () => (await steer()).screenshot));

  withJson("doctor", "check this computer and the phone, and mend with your consent")
    .addArgument(new Argument("[kind]", "the kind of phone (default: the one that scripts get)").choices(["android", "ios", "cloud"]))
    .option("--fix", "offer each fix, as on a terminal it does anyway")
    .option("--yes", "with --fix: run the fixes that need no person, without asking")
    .option("--phone <id>", PHONE)
    .option("--only <checks>", "run only these checks, separated by commas")
    .option("--list", "list the checks")
    .option("--verbose", "also give the detail of what passed or does not apply")
    .option("--strict", "exit with 1 on a warning too")
    .option("--report", "print a summary for a bug report, with nothing private in it")
    .option("--remove-reader", "turn the resident reader off for the phone, and uninstall its app")
    .action(action(async () => (await import("./doctor.ts")).doctor));
  const config = command("config", "read and change settings");
  config.command("get [key]").description("print one setting, or all").option("--json", "print one JSON value")
    .action(action(async () => (await import("./config.ts")).get));
  config.command("set <key> <value>").description("change a setting; separate a list's items with commas")
    .option("--yes", "accept what the resident reader exposes without being asked").option("--json", "print one JSON value")
    .action(action(async () => (await import("./config.ts")).set));
  config.command("unset <key>").description("put a setting back to its default").option("--json", "print one JSON value")
    .action(action(async () => (await import("./config.ts")).unset));

  command("cloud [args...]", "sign in to, start and stop cloud phones, through the Phone Harness package")
    .helpOption(false).allowUnknownOption()
    .action(action(async () => (await import("./cloud.ts")).cloud));
  command("demo", "try it all on the virtual phone")
    .option("--yes", "answer for you, and need no terminal")
    .action(action(async () => (await import("./demo.ts")).demo));
  withJson("virtual", "serve the virtual phone on loopback, for `adb connect`")
    .option("--port <number>", "the port (default: any free one)", wholeNumber(0, 65_535))
    .addOption(new Option("--profile <name>", "its latencies").choices(["instant", "phone"]).default("instant"))
    .action(action(async () => (await import("./virtual.ts")).virtual));
  command("mcp", "offer phone_exec over MCP on standard input and output")
    .action(action(async () => (await import("./mcp.ts")).mcp));
  return program;
}

function parseTimeout(text: string): number {
  try {
    return checkTimeout(Number(text));
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least}${most < 1e9 ? ` to ${most}` : " up"}.`);
  };
}
