import { createHash } from "node:crypto";
import { pause } from "../conditions.ts";
import { listFolder, readFile, resolvePath } from "../files.ts";
import { Failure, type Options, type Process, type Program, print, readOptions } from "../shell/process.ts";

/** mksh's echo reads backslash escapes without being asked. */
const echo: Program = (args, { stdout }) => {
  const text = unescapeText(args.slice(/^-[ne]$/.test(args[0] ?? "") ? 1 : 0).join(" "));
  stdout(args[0] === "-n" ? text : `${text}\n`);
  return 0;
};

const printf: Program = ([format = "", ...values], { stdout }) => {
  stdout(unescapeText(format).replace(/%[sd%]/g, (mark) => (mark === "%%" ? "%" : (values.shift() ?? ""))));
  return 0;
};

const cat: Program = async (paths, process) => {
  process.stdout(await readInputs("cat", paths, process));
  return 0;
};

const head: Program = async (args, process) => {
  const { options, operands } = shortOptions(
    args.map((word) => word.replace(/^-(?=\d)/, "-n")),
    "nc",
  );
  const bytes = await readInputs("head", operands, process);
  if (!options.has("-c")) return print(process, ...linesOf(bytes).slice(0, Number(options.get("-n") ?? 10)));
  process.stdout(bytes.subarray(0, Number(options.get("-c"))));
  return 0;
};

const grep: Program = async (args, process) => {
  const { options, operands } = shortOptions(args, "em");
  const unknown = [...options.keys()].find((option) => !"emEFiovqc".includes(option.slice(1)));
  if (unknown) throw new Failure(`grep: Unknown option '${unknown.slice(1)}'`, 2);
  const sources = (options.get("-e") ?? operands.splice(0, 1)).map((source) => {
    if (options.has("-F")) return source.replace(/[^\w\s]/g, "\\$&");
    return options.has("-E") ? source : basicToExtended(source);
  });
  const pattern = new RegExp(sources.join("|"), options.has("-i") ? "gi" : "g");
  const lines = linesOf(await readInputs("grep", operands, process))
    .filter((line) => line.search(pattern) >= 0 !== options.has("-v"))
    .slice(0, Number(options.get("-m") ?? Number.POSITIVE_INFINITY));
  if (options.has("-c")) print(process, String(lines.length));
  else if (options.has("-o")) print(process, ...lines.flatMap((line) => line.match(pattern) ?? []));
  else if (!options.has("-q")) print(process, ...lines);
  return lines.length > 0 ? 0 : 1;
};

const rm: Program = (args, { device }) => {
  const { options, operands } = shortOptions(args, "");
  const missing = operands.filter((path) => !device.files.delete(resolvePath(path)));
  if (missing.length > 0 && !options.has("-f")) throw new Failure(`rm: ${missing[0]}: No such file or directory`);
  return 0;
};

const ls: Program = async (args, process) => {
  const [path = "/"] = readOptions(args).operands;
  const names = (await readFile(process.device, path)) ? [path] : listFolder(process.device, path);
  if (!names) throw new Failure(`ls: ${path}: No such file or directory`);
  return print(process, ...names);
};

const sha256sum: Program = async (paths, process) => {
  const hash = createHash("sha256").update(await readInputs("sha256sum", paths, process));
  return print(process, `${hash.digest("hex")}  ${paths[0] ?? "-"}`);
};

const sleep: Program = async ([seconds = ""], { hangUp }) => {
  if (!/^\d*\.?\d+$/.test(seconds)) throw new Failure(`sleep: Not a number '${seconds}'`);
  await pause(Number(seconds) * 1000, hangUp);
  return 0;
};

const test: Program = async (args, process) => {
  const [first = "", second = "", third] = args;
  if (first === "!") return Number((await test(args.slice(1), process)) === 0);
  if (third !== undefined) return Number((first === third) !== ["=", "==", "-eq"].includes(second));
  if (first === "-e" || first === "-f") return Number(!(await readFile(process.device, second)));
  return Number(first === "-z" ? second !== "" : !args.at(-1));
};

export const TOYBOX: Record<string, Program> = {
  cat,
  echo,
  grep,
  head,
  ls,
  printf,
  rm,
  sha256sum,
  sleep,
  test,
  "[": (args, process) => test(args.slice(0, -1), process),
  true: () => 0,
  false: () => 1,
};

/** Takes `-om1` apart into `-o -m 1`. */
function shortOptions(args: string[], withValue: string): Options {
  const cluster = new RegExp(`^-([^-${withValue}]*)(?:([${withValue}])(.*))?$`, "s");
  const words: string[] = [];
  let awaitsValue = false;
  for (const word of args) {
    const match: RegExpExecArray | null = awaitsValue ? null : cluster.exec(word);
    const [, flags = "", valued = "", value = ""]: string[] = match ?? [];
    words.push(...(match ? [...flags, ...valued].map((flag) => `-${flag}`) : [word]), ...(value ? [value] : []));
    awaitsValue = valued !== "" && value === "";
  }
  return readOptions(words, Object.fromEntries([...withValue].map((flag) => [`-${flag}`, 1])));
}

/** In a basic expression these marks are special only after a backslash. */
function basicToExtended(source: string): string {
  return source.replace(/(\\?)([|(){}+?])/g, (_, backslash: string, mark: string) => (backslash ? mark : `\\${mark}`));
}

function unescapeText(text: string): string {
  return text.replace(/\\([nt\\])/g, (_, letter: string) => ({ n: "\n", t: "\t" })[letter] ?? letter);
}

function linesOf(bytes: Buffer): string[] {
  return bytes.length > 0 ? bytes.toString().replace(/\n$/, "").split("\n") : [];
}

async function readInputs(program: string, paths: string[], { device, stdin }: Process): Promise<Buffer> {
  if (paths.length === 0) return stdin.read();
  const files = paths.map(async (path) => {
    const file = await readFile(device, path);
    if (!file) throw new Failure(`${program}: ${path}: No such file or directory`);
    return file;
  });
  return Buffer.concat(await Promise.all(files));
}
