import type { HelperCall, RunFacts } from "../contracts/state.ts";
import { messageOf } from "../errors.ts";

const OUTPUT_KEPT = 16_000;
const CALLS_KEPT = 500;
const TEXT_KEPT = 200;

/** What one request has done so far, bounded in size, for the panel and history. */
export class RunLog {
  readonly notes = new Set<string>();

  constructor(
    readonly facts: RunFacts,
    private readonly onChange: () => void,
  ) {}

  print(text: string): void {
    this.facts.output = (this.facts.output + text.slice(-OUTPUT_KEPT)).slice(-OUTPUT_KEPT);
    this.onChange();
  }

  async timeCall<Result>(name: string, args: unknown, perform: () => Promise<Result>): Promise<Result> {
    const call: HelperCall = { name: clip(name), args: clip(describeArguments(args)), at: Date.now() };
    if (this.facts.calls.push(call) > CALLS_KEPT) this.facts.calls.shift();
    this.onChange();
    const start = performance.now();
    try {
      return await perform();
    } catch (error) {
      call.error = clip(messageOf(error));
      throw error;
    } finally {
      call.ms = Math.round(performance.now() - start);
      this.onChange();
    }
  }
}

function describeArguments(args: unknown): string {
  return Object.entries(args ?? {})
    .filter(([, value]) => value !== null)
    .map(([key, value]) => `${key}=${value === true ? "True" : value === false ? "False" : JSON.stringify(value)}`)
    .join(", ");
}

// A copy, because V8 would keep the whole of a huge string alive behind a slice of it.
const clip = (text: string): string =>
  text.length > TEXT_KEPT ? `${Buffer.from(text.slice(0, TEXT_KEPT)).toString()}…` : text;
