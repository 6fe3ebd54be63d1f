import { HarnessError } from "../../errors.ts";
import type { OpName, Phone, Point, UiNode } from "../../phone/phone.ts";
import type { RunContext } from "../context.ts";
import { contains } from "../geometry.ts";
import { comparable, quoted } from "../matching.ts";
import { pressesKey, type Request, type Send } from "./requests.ts";

const PACKAGE_ID = /^\w+(\.[\w-]+)+$/;
const LAUNCHER = /launcher|\.home$|^com\.android\.systemui$/;
/** The views in which launchers and the system show pictures of recent apps. */
const RECENTS_VIEW = /:id\/(overview_panel|recents_view|recents_container|snapshot|task_view\w*|task_thumbnail)$/;
const GO_HOME = "Use home() or open another app.";
const IN_FRONT = `is on the screen. ${GO_HOME}`;
const NOT_OPENED = "may not be opened.";

/** Keeps a script away from the apps that the owner listed. With none listed it sends nothing to the phone. */
export class BlockedApps {
  private readonly packageByName = new Map<string, string | undefined>();

  constructor(
    private readonly phone: Pick<Phone, "id" | "ops">,
    private readonly context: RunContext,
    private readonly send: Send,
  ) {}

  async checkBefore(request: Request): Promise<void> {
    if (this.listed().length === 0 || pressesKey(request, "home")) return;
    const { op, args } = request;
    if (op === "nav.recents" || pressesKey(request, "recents")) refuseRecents();
    if (op === "apps.launch") await this.checkName(args.name);
    if (op === "url.open" && this.phone.ops.has("url.resolve")) {
      await this.refuseAny([await this.send("url.resolve", args)], "would open this address.");
    }
    if (op === "nav.back" || readsPixels(op)) await this.checkVisible();
    if (!op.startsWith("input.")) return;
    const atLauncher = (await this.checkVisible()).some((app) => LAUNCHER.test(app));
    if (atLauncher) await this.checkLauncher(op === "input.tap" || op === "input.press" ? args : undefined);
  }

  /** An app can come to the front while a picture is taken, and a launch can end up in another app. */
  async checkAfter({ op }: Request, result: unknown): Promise<void> {
    if (this.listed().length === 0) return;
    if ((op === "apps.launch" || op === "url.open") && typeof result === "string") {
      await this.refuseAny([result], `came to the front. ${GO_HOME}`);
    }
    if (!readsPixels(op)) return;
    const atLauncher = (await this.checkVisible()).some((app) => LAUNCHER.test(app));
    if (atLauncher) await this.refuseAny(packagesOf(await this.checkLauncher()), "has a widget here. Use look().");
  }

  /** Refuses a tree that holds a blocked app's window, and leaves out its widgets in other apps' windows. */
  async hideIn(nodes: UiNode[]): Promise<UiNode[]> {
    if (this.listed().length === 0) return nodes;
    const windows = packagesOf(nodes.filter((node) => node.depth === 0));
    await this.refuseAny(windows, IN_FRONT);
    // A tree that names no package, as an iPhone's, says nothing about whose it is.
    if (!windows.some(Boolean)) await this.checkVisible();
    const hidden = packagesOf(nodes).filter(await this.blocked());
    return nodes.filter((node) => !hidden.includes(node.package));
  }

  private async checkName(name: string): Promise<void> {
    await this.refuseAny([name], NOT_OPENED);
    if (this.phone.ops.has("apps.resolve"))
      await this.refuseAny([await this.send("apps.resolve", { name })], NOT_OPENED);
  }

  private async checkVisible(): Promise<string[]> {
    const apps = await this.visibleApps();
    await this.refuseAny(apps, IN_FRONT);
    return apps;
  }

  private async visibleApps(): Promise<string[]> {
    if (this.phone.ops.has("apps.visible")) return this.send("apps.visible", {});
    const app = this.phone.ops.has("apps.current") && (await this.send("apps.current", {}));
    return app ? [app] : [];
  }

  /** A launcher shows other apps in its own window: as icons, as widgets and among the recent apps. */
  private async checkLauncher(touch?: Point): Promise<UiNode[]> {
    const nodes = this.phone.ops.has("tree") ? await this.send("tree", {}) : [];
    if (nodes.some((node) => RECENTS_VIEW.test(node.id))) refuseRecents();
    const touched = nodes.filter((node) => touch && contains(node, touch));
    await this.refuseAny(packagesOf(touched), "has a widget there.");
    const icon = touched.findLast((node) => node.text || node.desc);
    const label = icon?.text || icon?.desc;
    if (label) await this.refuseAny([label, await this.packageOf(label)], NOT_OPENED);
    return nodes;
  }

  private async refuseAny(apps: (string | null | undefined)[], what: string): Promise<void> {
    const isBlocked = await this.blocked();
    const app = apps.find((app) => app && isBlocked(app));
    if (app) throw new HarnessError(`${quoted(app)}, which the owner has blocked, ${what}`, "PermissionError");
  }

  /** A test for an app's name or package against the list as it stands. */
  private async blocked(): Promise<(app: string) => boolean> {
    const exact = new Set<string>();
    const vague: string[] = [];
    for (const entry of this.listed()) {
      const isNew = !this.packageByName.has(entry);
      const id = PACKAGE_ID.test(entry) ? entry : await this.packageOf(entry);
      exact.add(comparable(entry)).add(comparable(id ?? entry));
      if (id) continue;
      // A name that fits several apps blocks them all, unless it is as short as "X", which fits far too many.
      if (lettersOf(entry).length > 2) vague.push(lettersOf(entry));
      if (isNew && this.phone.ops.has("apps.resolve")) {
        this.context.note(`The blocked app ${quoted(entry)} names no one app here. The owner should list its package.`);
      }
    }
    return (app) => exact.has(comparable(app).trim()) || vague.some((name) => lettersOf(app).includes(name));
  }

  private async packageOf(name: string): Promise<string | undefined> {
    if (this.phone.ops.has("apps.resolve") && !this.packageByName.has(name)) {
      const unknown = (error: unknown) => (error instanceof HarnessError ? undefined : Promise.reject(error));
      this.packageByName.set(name, await this.send("apps.resolve", { name }).catch(unknown));
    }
    return this.packageByName.get(name);
  }

  private listed(): string[] {
    return this.context.rules(this.phone.id).blockedApps.map((entry) => entry.trim());
  }
}

function readsPixels(op: OpName): boolean {
  return op === "screen.capture" || op === "screen.text" || op === "screen.text_pixels";
}

function lettersOf(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\d]/gu, "");
}

function packagesOf(nodes: UiNode[]): string[] {
  return [...new Set(nodes.map((node) => node.package))];
}

function refuseRecents(): never {
  throw new HarnessError(`The recent apps could show an app that the owner has blocked. ${GO_HOME}`, "PermissionError");
}
