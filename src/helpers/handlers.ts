import { openApp, openUrl } from "./apps.ts";
import type { ArgumentsOf } from "./arguments.ts";
import { scroll, swipe, withSaneSteps } from "./gestures.ts";
import type { GuardedPhone } from "./guard/guarded-phone.ts";
import { shell, supportedOps } from "./ops.ts";
import { look } from "./outline.ts";
import { imagePoint, saveCapture, screenInfo } from "./pictures.ts";
import { findNodes, findText, readBoxes, readPixels } from "./reading.ts";
import { scrollScreen, scrollTo } from "./scrolling.ts";
import type { HELPER_TABLE } from "./table.ts";
import { tap, tapIcon, tapImagePoint, tapText, tapUi } from "./tapping.ts";
import { fill, typeText } from "./typing.ts";
import { waitForApp, waitForText, waitStable } from "./waiting.ts";

/** The others need more than one phone, or less (session.ts), or take a callback (python/helpers.py). */
export type PhoneHelper = Exclude<
  (typeof HELPER_TABLE)[number]["name"],
  "wait" | "connect" | "send" | "scroll_until" | "scroll_collect"
>;

export const HANDLERS: { [Name in PhoneHelper]: (phone: GuardedPhone, args: ArgumentsOf<Name>) => Promise<unknown> } = {
  ensure_device: (phone) => phone.send("session.require", {}),
  look,
  screen: (phone, args) => readBoxes(phone, args.min_confidence),
  find_text: findText,
  ui: (phone) => phone.send("tree", {}),
  find_nodes: findNodes,
  screenshot: async (phone, { path }) => (await saveCapture(phone, path))[0],
  ocr_pixels: (phone, args) => readPixels(phone, args.min_confidence),

  tap,
  tap_text: tapText,
  tap_ui: tapUi,
  tap_node: (phone, { node }) => phone.send("input.tap", node),
  tap_icon: tapIcon,
  long_press: (phone, args) => phone.send("input.press", args),
  fill,
  type_text: (phone, { text, ...options }) => typeText(phone, { s: text, ...options }),
  press: (phone, args) => phone.send("input.keys", args),

  scroll_to: scrollTo,
  scroll,
  scroll_screen: scrollScreen,
  swipe,
  drag: (phone, args) => phone.send("input.drag", withSaneSteps(args)),

  open_app: (phone, { name }) => openApp(phone, name),
  open_url: openUrl,
  home: (phone) => phone.send("nav.home", {}),
  back: (phone) => phone.send("nav.back", {}),
  app_switcher: (phone) => phone.send("nav.recents", {}),
  current_app: (phone) => phone.send("apps.current", {}),
  list_apps: (phone, args) => phone.send("apps.list", args),

  wait_stable: waitStable,
  wait_for_text: waitForText,
  wait_for_app: waitForApp,

  screen_info: screenInfo,
  image_point: imagePoint,
  tap_image_point: tapImagePoint,
  wake: (phone) => phone.send("device.wake", {}),
  rotate: (phone, args) => phone.send("device.rotate", args),
  connection_state: (phone) => phone.send("session.state", {}),
  connection_detail: (phone) => phone.send("session.detail", {}),
  find_window: (phone) => phone.send("screen.bounds", {}),
  activate: (phone) => phone.send("session.refocus", {}),
  focus_probe: (phone) => phone.send("focus.probe", {}),
  interruption: (phone, args) => phone.send("focus.diff", args),
  supports: async (phone, { op }) => (await supportedOps(phone)).includes(op),
  ops: supportedOps,

  shell,
  push_file: (phone, args) => phone.send("file.push", args),
};
