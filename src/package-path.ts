import { fileURLToPath } from "node:url";

/** A file shipped with the package. This module is one folder below the root both as source and bundled in dist/. */
export function packagePath(relative: string): string {
  return fileURLToPath(new URL(`../${relative}`, import.meta.url));
}
