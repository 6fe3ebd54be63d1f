import { MODEL } from "../device.ts";
import { writeFile } from "../files.ts";
import { READER } from "../reader/package.ts";
import { Failure, type Program, print, readOptions } from "../shell/process.ts";
import { APPS } from "../ui/apps.ts";
import { screenshot } from "../ui/screenshot.ts";
import type { Size } from "../ui/ui.ts";

const DISPLAY_WARNING = [
  "[Warning] Multiple displays were found, but no display id was specified! Defaulting to the first display found,",
  " however this default is not guaranteed to be consistent across captures. A display id should be specified.\n",
  "A display ID can be specified with the [-d display-id] option.\n",
  'See "dumpsys SurfaceFlinger --display-id" for valid display IDs.\n',
].join("");

export const formatSize = ({ width, height }: Size): string => `${width}x${height}`;

export const getprop: Program = ([name, fallback = ""], process) => {
  const properties = new Map([
    ["ro.build.characteristics", "default"],
    ["ro.build.version.release", "14"],
    ["ro.build.version.sdk", "34"],
    ["ro.product.cpu.abi", "arm64-v8a"],
    ["ro.product.device", MODEL.device],
    ["ro.product.manufacturer", "Virtual"],
    ["ro.product.model", MODEL.model],
    ["ro.product.name", MODEL.name],
    ["ro.serialno", process.device.serial],
    ["sys.boot_completed", "1"],
  ]);
  if (name) return print(process, properties.get(name) ?? fallback);
  return print(process, ...[...properties].map(([key, value]) => `[${key}]: [${value}]`));
};

export const pidof: Program = ([name], process) => {
  const { reader, ui } = process.device;
  if (name === READER.package && reader) return print(process, String(reader.pid));
  const app = ui.recentApps().find((running) => running.package === name);
  return app ? print(process, String(2000 + APPS.indexOf(app))) : 1;
};

export const screencap: Program = async (args, { device, stdout, stderr }) => {
  const { options, operands } = readOptions(args, { "-d": 1 });
  const [path] = operands;
  if (device.conditions.faults.screencapWarning && !options.has("-d")) stderr(DISPLAY_WARNING);
  const image = await screenshot(device.ui, options.has("-p") || path?.endsWith(".png") ? "png" : "raw");
  if (!path) stdout(image);
  else if (!writeFile(device, path, image)) throw new Failure(`Error opening file: ${path} (Read-only file system)`);
  return 0;
};

export const settings: Program = async (args, process) => {
  const [verb, namespace, name, value = ""] = readOptions(args, { "--user": 1 }).operands;
  const { settings: table, ui, conditions } = process.device;
  const key = `${namespace}/${name}`;
  await conditions.spend("command");
  if (verb === "get") return print(process, table.get(key) ?? "null");
  if (verb === "delete") return print(process, `Deleted ${Number(table.delete(key))} rows`);
  if (verb !== "put") throw new Failure(`Invalid command: ${verb}`, 255);
  table.set(key, value);
  if (key.endsWith("_rotation") && table.get("system/accelerometer_rotation") === "0") {
    await ui.react(() => {
      ui.rotation = Number(table.get("system/user_rotation")) & 3;
    });
  }
  return 0;
};

export const wm: Program = async ([command, ...args], process) => {
  const { ui, conditions } = process.device;
  if (command === "user-rotation" && args[0]) {
    if (args[1]) await settings(["put", "system", "user_rotation", args[1]], process);
    return settings(["put", "system", "accelerometer_rotation", args[0] === "lock" ? "0" : "1"], process);
  }
  await conditions.spend("command");
  if (command === "density") return print(process, "Physical density: 420");
  // It cannot get past a PIN, which is the only lock here.
  if (command === "dismiss-keyguard") return 0;
  if (command !== "size") throw new Failure(`Unknown command: ${command}`, 255);
  if (args[0]) {
    const [, width, height] = /^(\d{3,4})x(\d{3,4})$/.exec(args[0]) ?? [];
    if (!width && args[0] !== "reset") throw new Failure(`Error: bad size ${args[0]}`, 255);
    ui.sizeOverride = width ? { width: Number(width), height: Number(height) } : undefined;
    return 0;
  }
  const { physical, override } = ui.display;
  print(process, `Physical size: ${formatSize(physical)}`);
  return override ? print(process, `Override size: ${formatSize(override)}`) : 0;
};
