import type { Device } from "../device.ts";

export type Headers = Record<string, string | number | boolean>;

export interface Reply {
  headers: Headers;
  body?: string;
}

/** The running reader, as its verbs see it. */
export interface Session {
  readonly device: Device;
  readonly optionalVerbs: string[];
  readonly alive: boolean;
  /** One of the numbers that it was started with. */
  setting(name: string, fallback: number): number;
  kill(): void;
}

/** A Java exception that the reader reports before it has injected anything. */
export class Refusal extends Error {
  constructor(
    readonly type: "IllegalArgumentException" | "IllegalStateException",
    message: string,
  ) {
    super(message);
  }
}

export function errorHeaders(errorType: string, message: string): Headers {
  return { ok: false, errorType, message };
}

/** A failure after part of an input has been injected. */
export class LateRefusal extends Refusal {}
