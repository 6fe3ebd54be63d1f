import { cp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { build, type Metafile } from "esbuild";
import { copyReaderApk } from "./src/phone/android/resident/apk-asset.ts";

const FONTS = "node_modules/dejavu-fonts-ttf";

// A Gateway copies a plugin's dependencies on every load, so all but sharp, which is native, are bundled.

await rm("dist", { recursive: true, force: true });

const { metafile } = await build({
  entryPoints: { cli: "src/cli/main.ts", plugin: "plugin/index.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  minifySyntax: true,
  minifyWhitespace: true,
  lineLimit: 160,
  external: ["sharp", "openclaw", "react-devtools-core"],
  // Ink's own, newer copy compiles an emoji pattern that delays the panel's first frame by 45 ms.
  alias: { "string-width": "./node_modules/string-width/index.js" },
  define: { "process.env.NODE_ENV": '"production"', "process.env.DEV": '"false"' },
  // Bundled CommonJS packages call require() for Node's own modules.
  banner: { js: 'import{createRequire as requireFrom}from"node:module";const require=requireFrom(import.meta.url);' },
  metafile: true,
  logLevel: "warning",
});

await Promise.all([
  copyReaderApk("dist"),
  cp(`${FONTS}/ttf/DejaVuSans.ttf`, "dist/fonts/DejaVuSans.ttf"),
  cp(`${FONTS}/LICENSE`, "dist/fonts/LICENSE"),
  writeLicences(metafile),
]);

async function writeLicences({ inputs }: Metafile): Promise<void> {
  const folders = new Set(
    Object.keys(inputs).flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  const notices = [...folders].sort().map(async (folder) => {
    const { name, version, license } = JSON.parse(await readFile(`${folder}/package.json`, "utf8"));
    const file = (await readdir(folder)).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? await readFile(`${folder}/${file}`, "utf8") : ""}`;
  });
  await writeFile("dist/THIRD-PARTY-LICENSES.txt", (await Promise.all(notices)).join(`\n${"-".repeat(80)}\n\n`));
}
