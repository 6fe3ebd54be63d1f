import { availableParallelism, cpus, loadavg, totalmem } from "node:os";

/** Each prints its figures as Markdown. */
const SUITES: Record<string, () => Promise<void>> = {
  peers: async () => (await import("./peers/suite.ts")).comparePeers(),
  targets: async () => (await import("./own/targets.ts")).measureTargets(),
  panel: async () => (await import("./own/panel.ts")).measurePanel(),
  commands: async () => (await import("./own/commands.ts")).measureCommands(),
  helpers: async () => (await import("./own/helpers.ts")).measureHelpers(),
};
const DEFAULT_SUITES = ["peers"];

const names = process.argv.length > 2 ? process.argv.slice(2) : DEFAULT_SUITES;
const unknown = names.find((name) => !Object.hasOwn(SUITES, name));
if (unknown) {
  console.error(`There is no suite "${unknown}". Usage: npm run bench -- [${Object.keys(SUITES).join("] [")}]`);
  process.exit(2);
}

const memory = `${Math.round(totalmem() / 2 ** 30)} GB`;
console.log(`${availableParallelism()} x ${cpus()[0]?.model}, ${memory}, ${process.platform}, Node ${process.version}`);
for (const name of names) {
  const started = performance.now();
  console.log(`\n## ${name}`);
  await SUITES[name]?.();
  const seconds = Math.round((performance.now() - started) / 1000);
  const load = loadavg().map((average) => average.toFixed(2));
  console.log(`\nTook ${seconds} s. Load average over the last 1, 5 and 15 minutes: ${load.join(", ")}.`);
}
