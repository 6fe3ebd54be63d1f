import { pause } from "../conditions.ts";
import { writeFile } from "../files.ts";
import { Failure, type Process, type Program, print, readOptions } from "../shell/process.ts";
import type { Ui } from "../ui/ui.ts";
import { flatten, formatRect, intersect, type Rect, rect, resourceId, type View } from "../ui/view.ts";
import { focusedWindow } from "../ui/windows.ts";

/** The silence that a real dump waits for. A change that comes sooner is waited for on every profile. */
const IDLE_MS = 1000;
const ESCAPES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

/** Android's DumpCommand. It reports its errors and still exits with 0. */
export const uiautomator: Program = async ([command, ...args], process) => {
  if (command !== "dump") throw new Failure("Usage: uiautomator <subcommand> [options]");
  const { device, hangUp } = process;
  await pause(device.conditions.duration("dumpStart"), hangUp);
  const disconnect = device.connectAutomation();
  if (!disconnect) throw new Failure("Killed", 137);
  try {
    return await dump(readOptions(args).operands[0] ?? "/sdcard/window_dump.xml", process);
  } finally {
    disconnect();
  }
};

async function dump(path: string, process: Process): Promise<number> {
  const { device, stderr, tty, hangUp } = process;
  const { ui, conditions } = device;
  if (!(await becomesIdle(ui, hangUp))) {
    stderr("ERROR: could not get idle state.\n");
    return 0;
  }
  if (ui.asleep || conditions.strikes("nullRoot")) {
    stderr("ERROR: null root node returned by UiTestAutomationBridge.\n");
    return 0;
  }
  const { root, package: packageName } = focusedWindow(ui);
  const nodes = nodeXml(root, 0, packageName, rect(0, 0, ui.size.width, ui.size.height), !ui.conditions.faults.noHints);
  const xml = `<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation="${ui.rotation}">${nodes}</hierarchy>`;
  await conditions.spend("dumpPerNode", flatten(root).length);
  // A write that fails, as to a terminal that is not there, goes unreported.
  if (path === "/dev/tty") tty?.(xml);
  else if (path === "/dev/stdout" && tty) process.stdout(xml);
  else writeFile(device, path, Buffer.from(xml));
  return print(process, `UI hierchary dumped to: ${path}`);
}

async function becomesIdle(ui: Ui, hangUp: AbortSignal): Promise<boolean> {
  const start = performance.now();
  const quiet = ui.conditions.duration("dumpQuiet");
  const giveUpAt = start + ui.conditions.duration("dumpGiveUp");
  const stuck = ui.conditions.strikes("dumpNotIdle");
  for (;;) {
    const now = performance.now();
    const quietSince = Math.max(start, ui.lastEventAt);
    const changing = ui.moving || ui.nextChangeAt < quietSince + IDLE_MS;
    if (stuck || ui.ticking) {
      if (now >= giveUpAt && !changing) return false;
    } else if (!changing && now >= quietSince + quiet) {
      return true;
    }
    await pause(Math.max(2, Math.min(quietSince + quiet, giveUpAt) - now), hangUp);
  }
}

/** AccessibilityNodeInfoDumper: every attribute on every visible node, with bounds cut to the display. */
function nodeXml(view: View, index: number, packageName: string, display: Rect, hints: boolean): string {
  const clickable = Boolean(view.tap || view.field);
  const unlabelled = clickable && !view.disabled && !flatten(view).some(({ text, desc }) => text || desc);
  const attributes = {
    ...(unlabelled && { NAF: true }),
    index,
    text: view.text ?? "",
    "resource-id": resourceId(view, packageName),
    class: view.class,
    package: packageName,
    "content-desc": view.desc ?? "",
    checkable: view.checked !== undefined,
    checked: view.checked ?? false,
    clickable,
    enabled: !view.disabled,
    focusable: clickable || view.scroll !== undefined,
    focused: view.selection !== undefined,
    scrollable: view.scroll !== undefined,
    "long-clickable": Boolean(view.longPress || view.field),
    password: view.field?.password ?? false,
    selected: false,
    bounds: formatRect(intersect(view.bounds, display)),
    "drawing-order": index,
    ...(hints && { hint: view.field?.hint ?? "" }),
  };
  const tag = Object.entries(attributes).map(([name, value]) => `${name}=${quote(String(value))}`);
  const children = view.children.map((child, at) =>
    child.visible ? nodeXml(child, at, packageName, display, hints) : "",
  );
  const inner = children.join("");
  return inner ? `<node ${tag.join(" ")}>${inner}</node>` : `<node ${tag.join(" ")} />`;
}

/** KXmlSerializer: single quotes around a value with double ones, and numbers for line breaks and emoji. */
function quote(value: string): string {
  const mark = value.includes('"') ? "'" : '"';
  const escaped = value
    .replace(/[&<>]/g, (character) => ESCAPES[character] ?? character)
    .replace(/[\t\n\r\u{10000}-\u{10ffff}]/gu, (character) => `&#${character.codePointAt(0)};`)
    .replace(/\p{Cc}/gu, ".")
    .replaceAll("'", mark === "'" ? "&apos;" : "'");
  return mark + escaped + mark;
}
