import { HarnessError } from "../../errors.ts";
import type { OpArgs, OpName, OpResult, UiNode } from "../../phone/phone.ts";
import { comparable, quoted } from "../matching.ts";
import { pressesKey, type Request } from "./requests.ts";

const PACKAGE_ID = /^\w+(\.[\w-]+)+$/;
/** The views in which launchers and the system show pictures of recent apps. */
const RECENTS_VIEW = /:id\/(overview_panel|recents_view|recents_container|snapshot|task_view\w*|task_thumbnail)$/;
const GO_HOME = "Use home() or open another app.";

interface Line {
  offers(op: OpName): boolean;
  send<Name extends OpName>(op: Name, args: OpArgs<Name>): Promise<OpResult<Name>>;
}

/** Keeps a script away from the apps that the owner listed. With none listed it sends nothing to the phone. */
export class BlockedApps {
  private readonly packageByName = new Map<string, string | undefined>();

  constructor(
    private readonly phone: Line,
    private readonly listed: () => readonly string[],
  ) {}

  async checkBefore(request: Request): Promise<void> {
    if (this.listed().length === 0 || pressesKey(request, "home")) return;
    const { op, args } = request;
    if (op === "nav.recents" || pressesKey(request, "recents")) refuseRecents();
    if (op === "apps.launch") await this.checkName(args.name);
    if (op === "url.open" && this.phone.offers("url.resolve")) {
      await this.refuseAny([await this.phone.send("url.resolve", args)], "would open this address");
    }
    if (op.startsWith("input.") || op === "nav.back" || readsPixels(op)) await this.checkVisible();
  }

  /** An app can come to the front while a picture is taken, and a launch can end up in another app. */
  async checkAfter({ op }: Request, result: unknown): Promise<void> {
    if (this.listed().length === 0) return;
    if ((op === "apps.launch" || op === "url.open") && typeof result === "string") {
      await this.refuseAny([result], `came to the front. ${GO_HOME}`);
    }
    if (!readsPixels(op)) return;
    await this.checkVisible();
    if (!this.phone.offers("tree")) return;
    const nodes = await this.phone.send("tree", {});
    if (nodes.some((node) => RECENTS_VIEW.test(node.id))) refuseRecents();
    await this.refuseAny(packagesOf(nodes), "shows on this screen. Read it with look() or screen() instead");
  }

  /** Refuses a tree that holds a blocked app's window, and leaves out its widgets in other apps' windows. */
  async hideIn(nodes: UiNode[]): Promise<UiNode[]> {
    if (this.listed().length === 0) return nodes;
    const windows = packagesOf(nodes.filter((node) => node.depth === 0));
    await this.refuseAny(windows, `is on the screen. ${GO_HOME}`);
    // A tree that names no package, as an iPhone's, says nothing about whose it is.
    if (!windows.some(Boolean)) await this.checkVisible();
    const blocked = await this.blocked();
    return nodes.filter((node) => !blocked.has(comparable(node.package)));
  }

  private async checkName(name: string): Promise<void> {
    await this.refuseAny([name], "cannot be opened");
    if (!this.phone.offers("apps.resolve")) return;
    await this.refuseAny([await this.phone.send("apps.resolve", { name })], "cannot be opened");
  }

  private async checkVisible(): Promise<void> {
    await this.refuseAny(await this.visibleApps(), `is on the screen. ${GO_HOME}`);
  }

  private async visibleApps(): Promise<(string | null)[]> {
    if (this.phone.offers("apps.visible")) return this.phone.send("apps.visible", {});
    return this.phone.offers("apps.current") ? [await this.phone.send("apps.current", {})] : [];
  }

  private async refuseAny(apps: (string | null)[], what: string): Promise<void> {
    const blocked = await this.blocked();
    const app = apps.find((app) => app && blocked.has(comparable(app).trim()));
    if (!app) return;
    const sentence = what.endsWith(".") ? what : `${what}.`;
    throw new HarnessError(`${quoted(app)}, which the owner has blocked, ${sentence}`, "PermissionError");
  }

  /** The list, with the package of each app that it gives by name. */
  private async blocked(): Promise<Set<string>> {
    const entries = this.listed().map((entry) => entry.trim());
    for (const entry of entries) {
      if (!this.packageByName.has(entry)) this.packageByName.set(entry, await this.packageOf(entry));
    }
    return new Set(entries.flatMap((entry) => [entry, this.packageByName.get(entry) ?? entry]).map(comparable));
  }

  private async packageOf(name: string): Promise<string | undefined> {
    if (PACKAGE_ID.test(name) || !this.phone.offers("apps.resolve")) return undefined;
    try {
      return await this.phone.send("apps.resolve", { name });
    } catch (error) {
      // The list serves every phone, so a name may be unknown on this one.
      if (error instanceof HarnessError) return undefined;
      throw error;
    }
  }
}

function readsPixels(op: OpName): boolean {
  return op === "screen.capture" || op === "screen.text" || op === "screen.text_pixels";
}

function packagesOf(nodes: UiNode[]): string[] {
  return [...new Set(nodes.map((node) => node.package))];
}

function refuseRecents(): never {
  throw new HarnessError(`The recent apps could show an app that the owner has blocked. ${GO_HOME}`, "PermissionError");
}
