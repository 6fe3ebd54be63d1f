import { type Options, readOptions } from "../shell/process.ts";
import { APPS, type App, LAUNCHERS } from "../ui/apps.ts";

export const MAIN = "android.intent.action.MAIN";
export const LAUNCHER = "android.intent.category.LAUNCHER";
const HOME = "android.intent.category.HOME";
const VIEW = "android.intent.action.VIEW";
const VALUE_COUNTS = {
  "-a": 1,
  "-c": 1,
  "-d": 1,
  "-f": 1,
  "-n": 1,
  "-p": 1,
  "-t": 1,
  "--user": 1,
  "-e": 2,
  "--es": 2,
  "--ei": 2,
  "--ez": 2,
};

export interface Intent {
  action?: string;
  categories: string[];
  data?: string;
  package?: string;
  component?: string;
}

export interface Activity {
  app: App;
  activity: string;
  /** The first screen of its task. */
  screen: string;
}

const ACTIVITIES: Activity[] = APPS.flatMap((app) =>
  app.screens.launcher ? [{ app, activity: ".Launcher", screen: "launcher" }] : [],
).concat(LAUNCHERS);

/** Intent.parseCommandArgs: a bare last word is a URI, a component or a package. */
export function readIntent(args: string[]): Intent & Options {
  const { options, operands } = readOptions(args, VALUE_COUNTS);
  const [bare] = operands;
  const kind = bare?.includes(":") ? "-d" : bare?.includes("/") ? "-n" : "-p";
  const value = (option: string): string | undefined =>
    options.get(option)?.[0] ?? (kind === option ? bare : undefined);
  const launches = bare !== undefined && kind !== "-d";
  return {
    action: value("-a") ?? (launches ? MAIN : bare && VIEW),
    categories: options.get("-c") ?? (launches ? [LAUNCHER] : []),
    data: value("-d"),
    package: value("-p"),
    component: value("-n"),
    options,
    operands,
  };
}

export function matchActivities(intent: Intent): Activity[] {
  return ACTIVITIES.filter((candidate) => {
    const { app, screen } = candidate;
    if (intent.component) return intent.component.replace(`/${app.package}.`, "/.") === componentOf(candidate);
    if (intent.package && intent.package !== app.package) return false;
    if (intent.action === VIEW) return app.opensLinks?.schemes.includes(intent.data?.split(":")[0] ?? "");
    if (intent.action === "android.settings.SETTINGS") return screen === "settings";
    return intent.action === MAIN && intent.categories.includes(screen === "launcher" ? HOME : LAUNCHER);
  });
}

export function componentOf({ app, activity }: Pick<Activity, "app" | "activity">): string {
  return `${app.package}/${activity}`;
}

export function describeIntent({ action, categories, data, package: name, component }: Intent): string {
  const fields = { act: action, cat: categories.length > 0 && `[${categories}]`, dat: data, pkg: name, cmp: component };
  const given = Object.entries(fields).filter(([, value]) => value);
  return `Intent { ${given.map((field) => field.join("=")).join(" ")} }`;
}
