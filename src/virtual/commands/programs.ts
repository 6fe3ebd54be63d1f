import { Failure, type Program } from "../shell/process.ts";
import { am, monkey } from "./am.ts";
import { dumpsys } from "./dumpsys.ts";
import { input } from "./input.ts";
import { pm } from "./pm.ts";
import { getprop, pidof, screencap, settings, wm } from "./system.ts";
import { TOYBOX } from "./toybox.ts";
import { uiautomator } from "./uiautomator.ts";

/** Binder's answer for a service that takes no commands. agent-device asks again on every call until it hears this. */
const clipboard: Program = () => {
  throw new Failure("No shell command implementation.", 0);
};

const SERVICES = new Map(Object.entries({ activity: am, clipboard, input, package: pm, settings, window: wm }));

const cmd: Program = ([name = "", ...args], process) => {
  const service = SERVICES.get(name);
  if (!service) throw new Failure(`cmd: Can't find service: ${name}`, 20);
  return service(args, process);
};

export const PROGRAMS: ReadonlyMap<string, Program> = new Map(
  Object.entries({
    ...TOYBOX,
    am,
    cmd,
    dumpsys,
    getprop,
    input,
    monkey,
    pidof,
    pm,
    screencap,
    settings,
    uiautomator,
    wm,
  }),
);
