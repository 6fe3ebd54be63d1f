import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { build } from "esbuild";
import { openTerminal } from "../support/terminal.ts";

// Inside the repository, so that the bundle finds sharp.
const outdir = join(import.meta.dirname, "../../.cache", `panel-${process.env.VITEST_POOL_ID}`);
await build({
  entryPoints: [join(import.meta.dirname, "plain-panel.ts")],
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  external: ["sharp", "react-devtools-core"],
  define: { "process.env.NODE_ENV": '"production"', "process.env.DEV": '"false"' },
  banner: { js: 'import{createRequire as requireFrom}from"node:module";const require=requireFrom(import.meta.url);' },
});

/** Opens the panel on a state, in a real pseudo-terminal. `update` gives it another; `commands` is what it has sent. */
export async function show(onTestFinished, state, { args = [], ...options } = {}) {
  const path = join(tmpdir(), `${randomUUID().slice(0, 8)}.sock`);
  const server = createServer().listen(path);
  const terminal = openTerminal(process.execPath, [join(outdir, "plain-panel.js"), path, ...args], options);
  onTestFinished(() => terminal.close());
  const [socket] = await once(server, "connection");
  server.close();
  const commands = [];
  createInterface({ input: socket })
    .on("line", (line) => commands.push(JSON.parse(line)))
    .on("error", () => socket.destroy());
  const update = (next) => socket.write(`${JSON.stringify(next)}\n`);
  update(state);
  await terminal.waitFor("q quit");
  return { ...terminal, commands, update };
}
