import type { Device } from "../device.ts";
import { instrument } from "../reader/server.ts";
import { Failure, type Process, type Program, print, readOptions } from "../shell/process.ts";
import { type Activity, componentOf, describeIntent, LAUNCHER, MAIN, matchActivities, readIntent } from "./intent.ts";

/** Android's ActivityManagerShellCommand. */
export const am: Program = async ([command, ...args], process) => {
  const { device } = process;
  if (command === "instrument") return instrument(args, process);
  await device.conditions.spend("command");
  switch (command) {
    case "start":
    case "start-activity":
      return start(args, process);
    case "force-stop":
      device.forceStop(readOptions(args, { "--user": 1 }).operands[0] ?? "");
      return 0;
    case "broadcast":
      return print(process, `Broadcasting: ${describeIntent(readIntent(args))}`, "Broadcast completed: result=0");
    case "get-current-user":
      return print(process, "0");
    default:
      throw new Failure(`Unknown command: ${command}`, 255);
  }
};

export const monkey: Program = async (args, process) => {
  const { device } = process;
  // Monkey starts a runtime of its own, as uiautomator does.
  await device.conditions.spend("dumpStart", 0.5);
  process.stderr(`${args.map((word) => `  bash arg: ${word}\n`).join("")}args: [${args.join(", ")}]\n`);
  // It chooses at random, so the second of two launcher activities is as likely as the first.
  const target = matchActivities({ ...readIntent(args), action: MAIN, categories: [LAUNCHER] }).at(-1);
  if (!target) {
    print(process, "** No activities found to run, monkey aborted.");
    return 252;
  }
  void bringToFront(device, target);
  return print(process, "Events injected: 1");
};

async function start(args: string[], process: Process): Promise<number> {
  const { device } = process;
  const intent = readIntent(args);
  print(process, `Starting: ${describeIntent(intent)}`);
  const [target] = matchActivities(intent);
  if (!target && intent.component) {
    throw new Failure(`Error type 3\nError: Activity class {${intent.component}} does not exist.`);
  }
  if (!target) throw new Failure(`Error: Activity not started, unable to resolve ${describeIntent(intent)}`);
  if (intent.options.has("-S") || intent.options.has("--activity-clear-task")) device.forceStop(target.app.package);

  const task = device.ui.taskOf(target.screen);
  const waits = intent.options.has("-W");
  if (task && !intent.data) {
    const reason =
      task === device.ui.task
        ? "intent has been delivered to currently running top-most instance."
        : "its current task has been brought to the front";
    (waits ? process.stdout : process.stderr)(`Warning: Activity not started, ${reason}\n`);
  }
  const began = performance.now();
  const drawn = bringToFront(device, target, intent.data);
  if (!waits) return 0;
  // The wait ends with the first frame, while the opening animation still runs.
  await drawn;
  const took = Math.round(performance.now() - began);
  const state = [`LaunchState: ${task ? "HOT" : "COLD"}`, `Activity: ${componentOf(task?.at(-1) ?? target)}`];
  return print(process, "Status: ok", ...state, `TotalTime: ${took}`, `WaitTime: ${took}`, "Complete");
}

async function bringToFront({ ui, conditions }: Device, { app, screen }: Activity, url?: string): Promise<void> {
  if (conditions.strikes("launchIgnored")) return;
  const change = (): void => {
    ui.launch(screen);
    if (!url || !app.opensLinks) return;
    ui.values.set(app.opensLinks.value, url);
    ui.open(app.opensLinks.screen);
  };
  await ui.react(change, ui.taskOf(screen) ? "hold" : "launch");
}
