import { createHash, randomBytes } from "node:crypto";

// Short enough to type after `approve` or `kill`.
const LENGTH = 10;

export const randomId = (): string => randomBytes(LENGTH / 2).toString("hex");

/** The same id for the same parts, in every process. */
export const idOf = (...parts: string[]): string => digestOf(...parts).slice(0, LENGTH);

/** For where a forged collision would matter. */
export const digestOf = (...parts: string[]): string =>
  createHash("sha256").update(JSON.stringify(parts)).digest("hex");
