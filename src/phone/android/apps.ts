import { escapeArg } from "@yume-chan/adb";
import { HarnessError } from "../../errors.ts";
import { visibleLine } from "../../visible-text.ts";
import { UnknownApp } from "../phone.ts";
import { findIcons } from "./app-drawer.ts";
import { nameKey, nearestNames, packagesNamed } from "./app-names.ts";
import type { Call } from "./call.ts";
import { awaitForeground } from "./foreground.ts";
import { runUnlockedAtOnce } from "./inject.ts";
import { LAUNCHER_INTENT, listLaunchers } from "./packages.ts";
import { excerpt } from "./shell.ts";
import { tap } from "./touch.ts";

const LIST_TRUST_MS = 60_000;
/** NEW_TASK and RESET_TASK_IF_NEEDED, as a launcher sets them: a running app is resumed, not stacked on itself. */
const LAUNCHER_FLAGS = "0x10200000";
/** An app that asks for a permission as it starts has this on top of it. */
const PERMISSION_PROMPT = /^com\.(google\.)?android\.(permissioncontroller|packageinstaller)$/;
const PACKAGE_ID = /^[a-z]\w*(\.\w+){2,}$|^(com|org|net|io)\.\w+$/;

/** Finds apps by package or name, and opens them. */
export class Apps {
  #launchers = new Map<string, string[]>();
  #listedAt = Number.NEGATIVE_INFINITY;
  /** Packages by the label whose icon opened them. */
  readonly #labelled = new Map<string, string>();

  async resolve(call: Call, name: string): Promise<string> {
    const found = await this.#find(call, name);
    if (found) return found.id;
    throw this.#unknown(name, []);
  }

  async launch(call: Call, name: string, fresh: boolean): Promise<string> {
    const found = await this.#find(call, name);
    const id = found ? await this.#start(call, found, fresh) : await this.#tapIcon(call, name);
    call.screen.expectApp(id);
    return id;
  }

  async #find(call: Call, name: string): Promise<{ id: string; component: string } | undefined> {
    if (!nameKey(name)) throw new HarnessError("Give the app's name or its package.", "ValueError");
    const matches = () => {
      const labelled = this.#labelled.get(nameKey(name));
      return packagesNamed(labelled ?? name.trim(), [...this.#launchers.keys()]);
    };
    if (performance.now() - this.#listedAt > LIST_TRUST_MS || matches().length !== 1) {
      this.#launchers = await listLaunchers(call);
      this.#listedAt = performance.now();
    }
    const [id = "", ...others] = matches();
    if (others.length > 0) throw ambiguous(name, [id, ...others].join(", "));
    const component = this.#launchers.get(id)?.[0];
    return component ? { id, component } : undefined;
  }

  async #start(call: Call, { id, component }: { id: string; component: string }, fresh: boolean): Promise<string> {
    // Forgotten for the time being, so that a failure has the next call list the apps anew.
    const listedAt = this.#listedAt;
    this.#listedAt = Number.NEGATIVE_INFINITY;
    await startActivity(
      call,
      `${fresh ? "-S " : ""}${LAUNCHER_INTENT} -f ${LAUNCHER_FLAGS} -n ${escapeArg(component)}`,
    );
    const arrived = (app: string) => app === id || PERMISSION_PROMPT.test(app);
    const front = await awaitForeground(call, arrived);
    if (!front || !arrived(front)) throw notInFront(id, front);
    this.#listedAt = listedAt;
    return id;
  }

  async #tapIcon(call: Call, name: string): Promise<string> {
    if (PACKAGE_ID.test(name)) throw this.#unknown(name, []);
    const { icons, labels } = await findIcons(call, name);
    const [icon] = icons;
    if (!icon) throw this.#unknown(name, labels);
    if (icons.length > 1)
      throw ambiguous(name, `${icons.length} icons in the app list; list_apps() has their packages`);
    await tap(call, icon);
    const arrived = (app: string) => app !== icon.package && !PERMISSION_PROMPT.test(app);
    const front = await awaitForeground(call, arrived);
    if (!front || !arrived(front)) throw notInFront(`"${visibleLine(name)}"`, front);
    // A package's second icon opens something else than the package does.
    if (this.#launchers.get(front)?.length === 1) this.#labelled.set(nameKey(name), front);
    return front;
  }

  #unknown(name: string, labels: string[]): HarnessError {
    const nearest = nearestNames(name, [...labels, ...this.#launchers.keys()]);
    return new UnknownApp(
      `No app called "${visibleLine(name)}" was found, so nothing was started. ` +
        `The nearest are: ${visibleLine(nearest.join(", "))}. list_apps() has every package.`,
    );
  }
}

/** `am start` reports most failures in its output alone. */
export async function startActivity(call: Call, intent: string): Promise<void> {
  const { output, exitCode } = await call.screen.acting(() => runUnlockedAtOnce(call, `am start -W ${intent}`));
  const complaint = /^(Error|.*Exception[: ]).*/ms.exec(output.replace(/^Starting: .*/m, ""))?.[0];
  if (exitCode === 0 && !complaint) return;
  throw new HarnessError(
    `The phone could not open it (${excerpt(complaint ?? output)}). Check that the app is installed and enabled.`,
  );
}

function ambiguous(name: string, candidates: string): HarnessError {
  return new UnknownApp(
    `"${visibleLine(name)}" fits several apps, so nothing was started. Give a package: ${candidates}.`,
  );
}

function notInFront(app: string, front: string | null): HarnessError {
  return new HarnessError(
    `${app} was started but did not come to the front, where ${front ?? "no app"} is. Look at the screen.`,
  );
}
