import { HarnessError } from "../errors.ts";
import { visibleLine } from "../visible-text.ts";
import type { Inspection } from "./inspection.ts";

export const MAX_SCRIPT_BYTES = 100_000;

export function cleanSource(code: string): string {
  if (!code.trim()) throw new HarnessError("The script is empty.");
  return code;
}

/** With no classifier, no script is phone-only. */
export class Inspector {
  constructor(readonly options: unknown) {}
  warm(): void {}
  async close(): Promise<void> {}
  async inspect(code: string, _agentHelpers?: string): Promise<Inspection> {
    return { problems: [], reasons: [{ line: 0, text: "was not classified" }], shown: visibleLine(code) };
  }
}
