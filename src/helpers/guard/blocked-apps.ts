import { HarnessError } from "../../errors.ts";
import { DOMAIN_ENDING, isPackageId } from "../../phone/app-id.ts";
import { type OpName, type Phone, type Point, type UiNode, UnknownApp } from "../../phone/phone.ts";
import type { RunContext } from "../context.ts";
import { contains } from "../geometry.ts";
import { comparable, quoted } from "../matching.ts";
import { pressesKey, type Request, type Send } from "./requests.ts";

const IPHONE_ONLY = /^ios:\s*/i;
/** A finger that moves less than this may be tapping. */
const SLOP = 100;
/** Besides the launcher in use, the one that came with the phone may show the recent apps. */
const LAUNCHER = /launcher|\.home$|^com\.android\.systemui$/i;
/** The views in which launchers and the system show pictures of recent apps. */
const RECENTS_VIEW = /:id\/(overview_panel|recents_view|recents_container|snapshot|task_view\w*|task_thumbnail)$/;
const GO_HOME = "Use home() or open another app.";
const IN_FRONT = `is on the screen. ${GO_HOME}`;
const NOT_OPENED = "may not be opened.";

/** Keeps a script away from the apps that the owner listed. With none listed it sends nothing to the phone. */
export class BlockedApps {
  private readonly packageByName = new Map<string, string | undefined>();
  private installed?: string[];
  private home?: string;

  constructor(
    private readonly phone: Pick<Phone, "id" | "ops" | "backend">,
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
    if (await this.isLauncher(await this.checkVisible())) await this.checkLauncher(touchOf(request));
  }

  /** An app can come to the front while a picture is taken, and a launch can end up in another app. */
  async checkAfter({ op }: Request, result: unknown): Promise<void> {
    if (this.listed().length === 0) return;
    if ((op === "apps.launch" || op === "url.open") && typeof result === "string") {
      await this.refuseAny([result], `came to the front. ${GO_HOME}`);
    }
    if (!readsPixels(op)) return;
    if (await this.isLauncher(await this.checkVisible()))
      await this.refuseAny(packagesOf(await this.checkLauncher()), "has a widget here. Use look().");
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
    if (!this.phone.ops.has("apps.resolve")) return;
    const id = await this.send("apps.resolve", { name }).catch((error: unknown) => {
      if (!(error instanceof UnknownApp)) throw error;
      throw new HarnessError(
        `While any app is blocked, icons' labels are not searched: give a package. ${error.message}`,
      );
    });
    await this.refuseAny([id], NOT_OPENED);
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

  /** Only the app in front counts: the system's bars are on every screen. */
  private async isLauncher([front = ""]: string[]): Promise<boolean> {
    if (LAUNCHER.test(front)) return true;
    if (this.phone.ops.has("apps.home")) this.home ??= await this.send("apps.home", {});
    return front === this.home;
  }

  /** A launcher shows other apps in its own window: as icons, as widgets and among the recent apps. */
  private async checkLauncher(touch?: Point): Promise<UiNode[]> {
    const nodes = this.phone.ops.has("tree") ? await this.send("tree", {}) : [];
    if (nodes.some((node) => RECENTS_VIEW.test(node.id))) refuseRecents();
    const touched = nodes.filter((node) => touch && contains(node, touch));
    await this.refuseAny(packagesOf(touched), "has a widget there.");
    // Some launchers lay a labelled view over all their icons.
    for (const label of touched.map((node) => node.text || node.desc).filter(lettersOf)) {
      await this.refuseAny([label, await this.packageOf(label)], NOT_OPENED);
    }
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
      const id = isPackageId(entry) ? entry : await this.packageOf(entry);
      exact.add(comparable(entry)).add(comparable(id ?? entry));
      if (id) continue;
      // A name that fits several apps blocks them all, unless it is as short as "X", which fits far too many.
      const letters = lettersOf(entry.replace(DOMAIN_ENDING, ""));
      if (letters.length > 2) vague.push(letters);
      if (this.phone.ops.has("apps.resolve")) await this.requireLikeness(entry, letters);
    }
    return (app) => exact.has(comparable(app).trim()) || vague.some((name) => lettersOf(app).includes(name));
  }

  /** Many packages do not spell their app's name, and a rule that binds nothing must not pass for one that holds. */
  private async requireLikeness(entry: string, letters: string): Promise<void> {
    this.installed ??= await this.send("apps.list", { include_system: true });
    const advice = "The owner should list its package id in blockedApps.";
    if (letters.length > 2 && this.installed.some((id) => lettersOf(id).includes(letters))) {
      return this.context.note(`The blocked app ${quoted(entry)} names no one app here, so all like it are. ${advice}`);
    }
    throw new HarnessError(
      `The owner has blocked ${quoted(entry)}, but no package on this phone is called that, so any app may be the one. ${advice}`,
      "PermissionError",
    );
  }

  private async packageOf(name: string): Promise<string | undefined> {
    if (this.phone.ops.has("apps.resolve") && !this.packageByName.has(name)) {
      const unknown = (error: unknown) => (error instanceof UnknownApp ? undefined : Promise.reject(error));
      this.packageByName.set(name, await this.send("apps.resolve", { name }).catch(unknown));
    }
    return this.packageByName.get(name);
  }

  private listed(): string[] {
    const entries = this.context.rules(this.phone.id).blockedApps.map((entry) => entry.trim());
    const here = entries.filter((entry) => this.phone.backend !== "android" || !IPHONE_ONLY.test(entry));
    return here.map((entry) => entry.replace(IPHONE_ONLY, "")).filter(Boolean);
  }
}

function touchOf({ op, args }: Request): Point | undefined {
  if (op === "input.tap" || op === "input.press") return args;
  const staysPut = op === "input.drag" && Math.hypot(args.x2 - args.x1, args.y2 - args.y1) < SLOP;
  return staysPut ? { x: args.x1, y: args.y1 } : undefined;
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
