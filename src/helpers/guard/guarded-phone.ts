import { setTimeout as delay } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { HarnessError } from "../../errors.ts";
import type { OpArgs, OpName, OpResult, Phone, Point, UiNode } from "../../phone/phone.ts";
import { unsupported } from "../../phone/phone.ts";
import type { RunContext } from "../context.ts";
import { areaOf, contains } from "../geometry.ts";
import { BlockedApps } from "./blocked-apps.ts";
import { focusesPlainField, maskPasswords, refusePasswordTyping } from "./passwords.ts";
import { RecentReads } from "./recent-reads.ts";
import { isAimed, leavesScreenAlone, orients, pointsOf, type Request, typedBy } from "./requests.ts";

/** The owner used the phone between a read and the input that was aimed by it. */
class ScreenChanged extends HarnessError {
  constructor() {
    super("The screen may have changed while the owner had the phone paused, so nothing was sent. Read it again.");
  }
}

/** The only way from a script to a phone: every op meets the pause, the screen's edges and the owner's rules here. */
export class GuardedPhone {
  private readonly recent = new RecentReads();
  private readonly blocked: BlockedApps;
  private pauses = 0;
  /** How many pauses there had been when the script last saw the screen, or opened one of its own choosing. */
  private pausesKnown = 0;
  /** The script's latest read of the screen, until it acts. */
  private basis?: { request: Request; result: unknown };

  constructor(
    private readonly phone: Phone,
    readonly context: RunContext,
  ) {
    this.blocked = new BlockedApps(phone, context, (op, args) => this.deliver(op, args));
  }

  get id(): string {
    return this.phone.id;
  }

  get backend(): string {
    return this.phone.backend;
  }

  /** Whether typing is checked: only a tree marks password fields. */
  get guardsPasswords(): boolean {
    return this.offers("tree") && !this.context.rules(this.id).allowPasswords;
  }

  offers(op: OpName): boolean {
    return this.phone.ops.has(op);
  }

  unsupported(ability: string, advice?: string): HarnessError {
    return unsupported(this.phone.backend, ability, advice);
  }

  /** `unseen` marks a read of which the script learns too little to know what is on the screen. */
  async send<Name extends OpName>(op: Name, args: OpArgs<Name>, { unseen = false } = {}): Promise<OpResult<Name>> {
    if (!this.offers(op)) throw this.unsupported(op);
    const request = { op, args } as Request;
    await this.hold();
    let pauses: number;
    do {
      pauses = this.pauses;
      await this.check(request);
      await this.hold();
    } while (pauses !== this.pauses);

    const focusing = request.op === "input.tap" && focusesPlainField(this.recent.tree() ?? [], request.args);
    const result = await this.exchange(op, args);
    if (focusing) this.recent.notePlainFocus();
    await this.blocked.checkAfter(request, result);
    if (orients(op) && !unseen) {
      this.pausesKnown = pauses;
      this.basis = op === "tree" || op === "screen.text" ? { request, result } : undefined;
    }
    if (op !== "tree" && op !== "screen.settle") return result;
    return (result && maskPasswords(await this.blocked.hideIn(result as UiNode[]))) as OpResult<Name>;
  }

  /** Runs steps that read the screen and then act on it, from the start again if a pause outdated the read. */
  async readThenAct<Result>(steps: () => Promise<Result>): Promise<Result> {
    try {
      return await steps();
    } catch (error) {
      if (error instanceof ScreenChanged) return this.readThenAct(steps);
      throw error;
    }
  }

  /** The tree for a check of ours. Nothing in it may reach the script. */
  peek(): Promise<UiNode[]> {
    return this.deliver("tree", {});
  }

  async sleep(seconds: number): Promise<void> {
    this.forgetReads();
    await delay(seconds * 1000, undefined, { signal: this.context.signal });
  }

  forgetReads(): void {
    this.recent.clear();
  }

  private async check(request: Request): Promise<void> {
    await this.blocked.checkBefore(request);
    if (isAimed(request)) await this.confirmBasis();
    await this.requireOnScreen(pointsOf(request));
    const typed = typedBy(request);
    if (typed !== undefined && this.guardsPasswords && !this.recent.plainFocusSuffices(typed)) {
      refusePasswordTyping(await this.peek(), typed);
    }
  }

  private async confirmBasis(): Promise<void> {
    const { basis, pauses } = this;
    if (this.pausesKnown === pauses) return;
    const unchanged =
      basis && isDeepStrictEqual(basis.result, await this.deliver(basis.request.op, basis.request.args));
    if (!unchanged) throw new ScreenChanged();
    this.pausesKnown = pauses;
  }

  private async requireOnScreen(points: Point[]): Promise<void> {
    if (points.length === 0) return;
    const bounds = await this.deliver("screen.require", {});
    const outside = points.find((point) => !contains(areaOf(bounds), point));
    if (!outside) return;
    const { x, y, w, h } = bounds;
    throw new HarnessError(
      `The point (${outside.x}, ${outside.y}) is outside the screen, which is ${w}x${h} from (${x}, ${y}). ` +
        "Nothing was sent. For a point in a screenshot, use tap_image_point().",
      "ValueError",
    );
  }

  /** For the guards' own reads, which the script never sees. */
  private async deliver<Name extends OpName>(op: Name, args: OpArgs<Name>): Promise<OpResult<Name>> {
    await this.hold();
    return this.exchange(op, args);
  }

  private async exchange<Name extends OpName>(op: Name, args: OpArgs<Name>): Promise<OpResult<Name>> {
    this.context.signal.throwIfAborted();
    if (!leavesScreenAlone(op)) {
      this.forgetReads();
      this.basis = undefined;
    }
    return this.recent.serve(op, args, () => this.phone.send(op, args, this.context.signal));
  }

  private async hold(): Promise<void> {
    if (!(await this.context.holdWhilePaused(this.id))) return;
    this.pauses += 1;
    this.forgetReads();
  }
}
