import type { OpArgs, OpName, OpResult, UiNode } from "../../phone/phone.ts";
import { movesFocus } from "./passwords.ts";

const FRESH_MS = 100;
const REUSABLE: ReadonlySet<OpName> = new Set(["tree", "screen.settle", "screen.text", "screen.require"]);
const PLAIN_FOCUS = "plain focus";

/** Lets one read serve the calls that follow it at once. Its owner clears it on any input, wait or pause. */
export class RecentReads {
  private readonly reads = new Map<string, { result: unknown; at: number }>();

  async serve<Name extends OpName>(
    op: Name,
    args: OpArgs<Name>,
    read: () => Promise<OpResult<Name>>,
  ): Promise<OpResult<Name>> {
    if (!REUSABLE.has(op)) return read();
    const key = op === "screen.text" ? op + JSON.stringify(args) : op;
    const known = this.get(key);
    if (known) return known as OpResult<Name>;
    const result = await read();
    this.put(key, result);
    if (op === "screen.settle") this.put("tree", result);
    return result;
  }

  tree(): UiNode[] | undefined {
    return this.get("tree") as UiNode[] | undefined;
  }

  /** A tap has just given the focus to a field that is not a password field. */
  notePlainFocus(): void {
    this.put(PLAIN_FOCUS, true);
  }

  /** Whether this text is sure to stay in that field, which saves the read that typing otherwise needs. */
  plainFocusSuffices(typed: string): boolean {
    return this.get(PLAIN_FOCUS) === true && !movesFocus(typed);
  }

  clear(): void {
    this.reads.clear();
  }

  private get(key: string): unknown {
    const read = this.reads.get(key);
    return read && performance.now() - read.at <= FRESH_MS ? read.result : undefined;
  }

  private put(key: string, result: unknown): void {
    this.reads.set(key, { result, at: performance.now() });
  }
}
