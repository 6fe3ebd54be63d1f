import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { configFolder, stateFolder } from "../../src/settings/folders.ts";
import { numberIn, senderOf } from "./plan.ts";

// What happened, as the phones, the kernel and the disk tell it.

/** Each phone's inputs in the order in which they landed. */
export const tapsOn = (phones) =>
  phones.map(({ address, log }) => log.inputs.map((input) => ({ phone: address, ...senderOf(input) })));

/** The numbers of the scripts that left any trace of running. */
export function whatRan({ phones, witness }, scripts) {
  const tapped = tapsOn(phones).flatMap((taps) => taps.map(({ number }) => number));
  const printed = scripts.map(({ result }) => numberIn(result?.text.split("stdout:")[1]));
  return new Set([...tapped, ...signaturesIn(witness), ...printed].filter(Number.isInteger));
}

export const signaturesIn = (witness) => readFileSync(witness, "utf8").split("\n").filter(Boolean).map(Number);

export function repeatsIn(items) {
  const seen = new Set();
  return items.filter((item) => seen.size === seen.add(item).size);
}

/** The command lines of whatever inherited this test's environment, but for adb, which is the user's. */
export function livingProcesses() {
  const read = (pid, file) => {
    try {
      return readFileSync(`/proc/${pid}/${file}`, "utf8").replaceAll("\0", " ");
    } catch {
      return "";
    }
  };
  const inherited = `PHONE_HARNESS_HOME=${process.env.PHONE_HARNESS_HOME} `;
  return readdirSync("/proc")
    .filter((pid) => read(pid, "environ").includes(inherited))
    .map((pid) => read(pid, "cmdline"))
    .filter((command) => !command.startsWith("adb "));
}

/** Files that are neither settings, history, history's screenshots, nor OpenClaw's own. */
export function strayFiles({ temp, phones }, history) {
  const filesUnder = (folder) =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => !entry.isDirectory())
      .map(({ parentPath, name }) => relative(folder, join(parentPath, name)));
  const kept = new Set(history.flatMap(({ screenshots }) => screenshots.map(({ path }) => dirname(path))));
  return [
    ...[configFolder(), stateFolder()]
      .filter(existsSync)
      .flatMap(filesUnder)
      .filter((path) => !/^(settings|history\/[^/]+)\.json$/.test(path)),
    ...readdirSync(temp).filter(
      (name) => !/^(\.?openclaw|node-compile-cache|jiti)/.test(name) && !kept.has(join(temp, name)),
    ),
    ...phones.flatMap(({ device }) => [...device.files.keys()]),
  ];
}
