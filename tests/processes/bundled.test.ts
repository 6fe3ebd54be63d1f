import { join } from "node:path";
import { build } from "esbuild";
import { execa } from "execa";
import { expect, it } from "vitest";
import { scratch } from "../support/home.ts";

// The test runner smooths over differences between CommonJS and ES modules that the bundle does not.
it("process figures are read in a split bundle too", async () => {
  const outdir = scratch();
  const contents = `
    import { identify } from "./src/processes/identity.ts";
    import { processTrees } from "./src/processes/usage.ts";
    console.log(JSON.stringify(await processTrees([{ tag: "none", root: await identify(${process.pid}) }])));`;
  await build({
    stdin: { contents, resolveDir: process.cwd() },
    outdir,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    banner: { js: 'import{createRequire as from}from"node:module";const require=from(import.meta.url);' },
  });
  const [[root]] = JSON.parse((await execa(process.execPath, [join(outdir, "stdin.mjs")])).stdout);
  expect(root.pid).toBe(process.pid);
  expect(root.memoryBytes).toBeGreaterThan(1e6);
});
