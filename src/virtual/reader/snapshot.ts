import { pause } from "../conditions.ts";
import type { Ui } from "../ui/ui.ts";
import { formatRect, resourceId, type View, WEB_VIEW } from "../ui/view.ts";
import { windowsOf } from "../ui/windows.ts";
import { Refusal, type Reply, type Session } from "./protocol.ts";

const ROOT_RETRY_MS = 500;
const ESCAPES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;" };

/** An attribute with no value is left out. */
type Attributes = Record<string, string | number | boolean | undefined>;

export async function snapshot(session: Session, idleTimeout: number): Promise<Reply> {
  const { ui, conditions } = session.device;
  const start = performance.now();
  await waitForIdle(ui, Math.min(session.setting("waitForIdleQuietMs", 100), idleTimeout), start + idleTimeout);
  if (conditions.strikes("readerCrashOnRead")) session.kill();
  if (ui.asleep || conditions.strikes("nullRoot")) {
    await pause(ROOT_RETRY_MS * conditions.duration("motion"));
    throw new Refusal("IllegalStateException", "Android accessibility capture remained incomplete after 500 ms");
  }

  const maxNodes = session.setting("maxNodes", 5000);
  const maxDepth = session.setting("maxDepth", 128);
  let nodeCount = 0;
  let truncated = false;
  const nodeXml = (view: View, index: number, depth: number, name: string, extra?: Attributes): string => {
    if (nodeCount >= maxNodes || depth > maxDepth) {
      truncated = true;
      return "";
    }
    nodeCount++;
    const children = view.class === WEB_VIEW && conditions.faults.readerMissesWebContent ? [] : view.children;
    const inner = children.map((child, at) => nodeXml(child, at, depth + 1, name)).join("");
    const tag = `<node${format({ index, ...extra, ...attributesOf(view, index, name) })}`;
    return inner ? `${tag}>${inner}</node>` : `${tag} />`;
  };
  const windows = windowsOf(ui);
  const roots = windows.map(({ root, type, focused, package: name }, index) =>
    nodeXml(root, index, 0, name, {
      "window-index": index,
      "window-type": type,
      "window-layer": windows.length - 1 - index,
      "window-active": focused,
      "window-focused": focused,
      "window-bounds": formatRect(root.frame),
    }),
  );
  const display = { pixelDensity: 2.625, displayWidth: ui.size.width, displayHeight: ui.size.height };
  // The tree is as it was when the walk began, so a slow read is also an old one.
  await conditions.spend("readerPerNode", nodeCount);
  return {
    headers: {
      waitForIdleTimeoutMs: idleTimeout,
      maxDepth,
      maxNodes,
      ...display,
      rootPresent: true,
      cacheInvalidated: true,
      captureMode: "interactive-windows",
      windowCount: windows.length,
      nodeCount,
      truncated,
      elapsedMs: Math.round(performance.now() - start),
    },
    body: `<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation="0">${roots.join("")}</hierarchy>`,
  };
}

/** UiAutomation.waitForIdle counts from the last event, so it returns at once while an app is slow to react. */
async function waitForIdle(ui: Ui, quiet: number, deadline: number): Promise<void> {
  const left = (): number => Math.min(ui.lastEventAt + quiet, deadline) - performance.now();
  while (left() >= 1) await pause(left());
}

function attributesOf(view: View, index: number, packageName: string): Attributes {
  const { field, scroll, selection } = view;
  const clickable = Boolean(view.tap || field);
  return {
    text: view.text || undefined,
    "resource-id": resourceId(view, packageName) || undefined,
    class: view.class,
    package: packageName,
    "content-desc": view.desc,
    "visible-to-user": view.visible,
    "drawing-order": index,
    clickable: clickable || undefined,
    enabled: !view.disabled,
    focusable: clickable || scroll ? true : undefined,
    focused: selection && true,
    checked: view.checked,
    selected: false,
    password: field?.password ?? false,
    editable: field !== undefined,
    hint: field?.hint,
    "hint-showing": field && view.showsHint,
    "selection-start": selection?.start,
    "selection-end": selection?.end,
    scrollable: scroll && true,
    "can-scroll-forward": scroll?.forward,
    "can-scroll-backward": scroll?.backward,
    bounds: formatRect(view.bounds),
  };
}

/** Control characters other than tab, CR and LF go out as they are, although XML forbids them. */
function format(attributes: Attributes): string {
  let text = "";
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined) continue;
    text += ` ${name}="${String(value).replace(/[&<>"'\t\r\n]/g, (mark) => ESCAPES[mark] ?? `&#${mark.charCodeAt(0)};`)}"`;
  }
  return text;
}
