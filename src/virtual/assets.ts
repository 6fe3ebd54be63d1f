import { cp } from "node:fs/promises";
import { join } from "node:path";
import { packagePath } from "../package-path.ts";

export const FONT = packagePath("dist/fonts/DejaVuSans.ttf");

/** For the build: screenshots must be legible on a machine that has no fonts. */
export async function copyVirtualAssets(outdir: string): Promise<void> {
  const source = packagePath("node_modules/dejavu-fonts-ttf");
  await cp(join(source, "ttf/DejaVuSans.ttf"), join(outdir, "fonts/DejaVuSans.ttf"));
  await cp(join(source, "LICENSE"), join(outdir, "fonts/LICENSE"));
}
