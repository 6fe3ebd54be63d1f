import type { PublicOps } from "../phone/phone.ts";

export type ParamType =
  | "str"
  | "int"
  | "float"
  | "bool"
  /** A length of time, never negative. */
  | "seconds"
  | "direction"
  | "orientation"
  /** A file on this computer. */
  | "path"
  /** An `(x, y)` pair, a box or a node. */
  | "point"
  /** A `(width, height)` pair. */
  | "size"
  /** An x coordinate, or a reference from `look()`. */
  | "target"
  | "list"
  | "callable";

export interface ParamSpec {
  readonly name: string;
  readonly type: ParamType;
  /** Absent for a required parameter; `null` is Python's None. */
  readonly default?: string | number | boolean | null;
  /** Giving this parameter, as anything but None, reaches past the phone. */
  readonly reachesHost?: boolean;
}

export interface OpSpec {
  readonly name: string;
  readonly params: readonly ParamSpec[];
  /** Whether every call reaches past the phone: to adb shell, another phone or this computer's files. */
  readonly reachesHost: boolean;
}

export interface HelperSpec extends OpSpec {
  readonly aliases: readonly string[];
  /** Also takes `**kw`: those of the op for `send`. */
  readonly keywords: boolean;
  readonly help: string;
}

/** A pre-imported name that is not a helper. */
export interface NameSpec {
  readonly name: string;
  /** A module or a path of this computer. */
  readonly reachesHost: boolean;
}

export const DIRECTIONS = ["up", "down", "left", "right"] as const;
export const ORIENTATIONS = ["portrait", "landscape_left", "landscape_right"] as const;

export const DEFAULT_CONFIDENCE = 0.3;
export const DEFAULT_SETTLE = { timeout: 6, interval: 0.5, settle: 2 };
/** Pre-imported beside the helpers. */
export const PHONE_NAMES = ["phone", "Unsupported", "ORIENTATIONS"];

const x = required("x", "float");
const y = required("y", "float");
const query = required("query", "str");
const exact = optional("exact", "bool", false);
const index = optional("index", "int", null);
const at = optional("at", "point", null);
const down = optional("direction", "direction", "down");
const amount = optional("amount", "float", 0.6);
const settle = optional("settle", "seconds", 2.5);
const confidence = optional("min_confidence", "float", DEFAULT_CONFIDENCE);
const clickableOnly = optional("clickable_only", "bool", false);
const imageSize = optional("image_size", "size", null);
const copyTo = { ...optional("path", "path", null), reachesHost: true } as const;
const hold = [x, y, optional("duration", "seconds", 0.8)] as const;
const stroke = [
  required("x1", "float"),
  required("y1", "float"),
  required("x2", "float"),
  required("y2", "float"),
  optional("duration", "seconds", 0.35),
  optional("steps", "int", 14),
] as const;
const typing = [optional("delay", "seconds", 0.03), optional("keystrokes", "bool", false)] as const;
const command = [
  required("cmd", "str"),
  optional("binary", "bool", false),
  optional("timeout", "seconds", 60),
] as const;
const probes = [required("before", "list"), required("after", "list")] as const;
const includeSystem = optional("include_system", "bool", false);

// biome-ignore format: one row per helper
export const HELPER_TABLE = [
  helper("ensure_device", [], "Checks that the phone is ready and returns its bounds, or says what a person must do.", { aliases: ["ensure_mirroring"] }),
  helper("look", [optional("changes", "bool", false)], "An outline of the screen to print, with a reference for each element; or only what changed since the last look."),
  helper("screen", [confidence], "Every piece of text as a box, `{text, x, y, w, h, ...}`; `x, y` is its centre.", { aliases: ["ocr"] }),
  helper("find_text", [query, exact], "The boxes that contain `query`, in any case, in screen order."),
  helper("ui", [], "Every node of the accessibility tree, with its id, class and state."),
  helper("find_nodes", [optional("query", "str", null), exact, clickableOnly, optional("nodes", "list", null)], "The nodes whose text, description or id contains `query`."),
  helper("screenshot", [copyTo], "Attaches a picture of the screen and returns its file; `path` also saves a copy there."),
  helper("ocr_pixels", [confidence], "Boxes read from the pixels, for text that the tree lacks."),

  helper("tap", [required("x", "target"), optional("y", "float", null)], "Taps a point, or with one argument a reference from `look()`."),
  helper("tap_text", [query, index, exact], "Taps a label, preferring an exact one, and returns its box; `index` counts matches in screen order."),
  helper("tap_ui", [query, index, exact, clickableOnly], "As `tap_text`, over nodes and their ids."),
  helper("tap_node", [required("node", "point")], "Taps the centre of a node or box and returns it."),
  helper("tap_icon", [required("label", "str"), index], "Taps the home screen icon that has this label."),
  helper("long_press", hold, "Holds a point for `duration` seconds."),
  helper("fill", [required("label", "str"), required("text", "str")], "Finds a field by label or reference, replaces its text and reads it back."),
  helper("type_text", [required("text", "str"), ...typing], "Types into the focused field; a line break presses Enter."),
  helper("press", [required("combo", "str")], "Presses a key: `enter`, `tab`, `delete`, `escape`, an arrow, a letter, ..."),

  helper("scroll_to", [required("text", "str"), optional("direction", "direction", null), exact, optional("max_scrolls", "int", 60), at], "Scrolls down, then up, until the text is in view, and returns its box."),
  helper("scroll", [down, optional("amount", "float", 0.3), at], "Brings into view the content that lies in `direction`; `amount` is a share of the screen."),
  helper("scroll_screen", [down, amount, settle, optional("moved_thresh", "float", null), at], "Scrolls once and returns `{before, after, boxes}`."),
  helper("scroll_until", [required("done", "callable"), down, amount, optional("max_scrolls", "int", 60), settle, at], "Scrolls until `done(boxes)` is true and returns that value; None at the end."),
  helper("scroll_collect", [optional("extract", "callable", null), optional("key", "callable", null), down, amount, optional("max_scrolls", "int", 400), optional("end_after", "int", 3), settle, optional("on_progress", "callable", null), at], "Reads a whole list without repeats: `{items, stop, scrolls}`."),
  helper("swipe", [required("direction", "direction"), optional("distance", "float", 0.4), at], "A quick flick; `direction` is where the finger goes."),
  helper("drag", stroke, "Puts a finger down, moves it and lifts it."),

  helper("open_app", [required("name", "str")], "Opens an app by name or package, where it was left, waits for it and returns its id."),
  helper("open_url", [required("url", "str")], "Opens an https address and returns the id of the app that took it."),
  helper("home", [], "Goes to the home screen."),
  helper("back", [], "Goes back. Android only: on an iPhone, tap the app's back arrow."),
  helper("app_switcher", [], "Shows the recent apps."),
  helper("current_app", [], "The id of the app in front, or None."),
  helper("list_apps", [includeSystem], "The ids of the installed apps, sorted."),

  helper("wait_stable", [optional("timeout", "seconds", DEFAULT_SETTLE.timeout), optional("interval", "seconds", DEFAULT_SETTLE.interval), optional("settle", "int", DEFAULT_SETTLE.settle)], "Waits until the screen is at rest; False if it never is."),
  helper("wait_for_text", [query, optional("timeout", "seconds", 10), exact, optional("interval", "seconds", 0.5)], "Waits for text to show and returns its box, or None."),
  helper("wait_for_app", [required("app_id", "str"), optional("timeout", "seconds", 10), optional("interval", "seconds", 0.3)], "Waits for the app with this id, or on Android this name, to come to the front; False if it does not."),
  helper("wait", [optional("seconds", "seconds", 1)], "Sleeps."),

  helper("screen_info", [], "`{window, frontmost, img_px}`: the bounds, and the size of a screenshot."),
  helper("image_point", [x, y, imageSize], "Converts a point in a screenshot of `image_size` to a point on the screen."),
  helper("tap_image_point", [x, y, imageSize], "Converts as `image_point` does, then taps."),
  helper("wake", [], "Turns the screen on. It enters no passcode."),
  helper("rotate", [required("to", "orientation")], "Turns a cloud iPhone to one of `ORIENTATIONS`."),
  helper("connection_state", [], "`ready`, or why not: `locked`, `offline`, ..."),
  helper("connection_detail", [], "What the connection reports, as text."),
  helper("find_window", [], "The bounds `{x, y, w, h, id}`, or None with no phone."),
  helper("activate", [], "Brings the iPhone Mirroring window to the front."),
  helper("focus_probe", [], "A token for `interruption`."),
  helper("interruption", probes, "Whether the Mac's focus moved between two probes: `{raised, stole_focus}`."),
  helper("supports", [required("op", "str")], "Whether this phone can do an op."),
  helper("ops", [], "The ops that this phone can do."),
  helper("send", [required("op", "str")], "Sends one op by name.", { keywords: true }),

  helper("shell", command, "Runs an adb shell command and returns its output.", { reachesHost: true }),
  helper("push_file", [required("path", "path")], "Copies a file from this computer to the phone.", { reachesHost: true }),
  helper("connect", [optional("platform", "str", null), optional("serial", "str", null)], "Another phone, as an object like `phone`, with `name`, `send`, `supports` and `ops`.", { reachesHost: true }),
] as const;

export const OP_TABLE = [
  op("screen.capture", [copyTo]),
  op("screen.bounds", []),
  op("screen.require", []),
  op("screen.text", [confidence]),
  op("screen.text_pixels", [confidence]),
  op("input.tap", [x, y]),
  op("input.press", hold),
  op("input.drag", stroke),
  op("input.scroll", [x, y, required("dy", "float"), optional("dx", "float", 0), optional("steps", "int", 6)]),
  op("input.keys", [required("combo", "str")]),
  op("input.text", [required("s", "str"), ...typing]),
  op("nav.home", []),
  op("nav.recents", []),
  op("nav.back", []),
  op("apps.launch", [required("name", "str"), optional("fresh", "bool", false)]),
  op("apps.current", []),
  op("apps.list", [includeSystem]),
  op("device.wake", []),
  op("device.rotate", [required("to", "orientation")]),
  op("url.open", [required("url", "str")]),
  op("input.reset", []),
  op("session.state", []),
  op("session.require", []),
  op("session.refocus", []),
  op("session.detail", []),
  op("focus.probe", []),
  op("focus.diff", probes),
  op("tree", []),
  op("raw", command, true),
] as const;

/** What the Python side asks for on its own account: `phone.name`, and the steps of the loops that take callbacks. */
export const INNER_CALLS = [
  helper("phone_name", [], ""),
  helper("scroll_start", [], ""),
  helper("scroll_on", [down, amount, settle, at, required("patience", "seconds")], ""),
] as const;

/** Every helper, in the order of the reference. */
export const HELPERS: readonly HelperSpec[] = HELPER_TABLE;

/** The ops that `send` takes, in vocabulary order. */
export const OPS: readonly OpSpec[] = OP_TABLE;

export const OTHER_NAMES: readonly NameSpec[] = [
  ...PHONE_NAMES.map((name) => ({ name, reachesHost: false })),
  ...["time", "hashlib", "importlib", "Path", "transport", "CORE_DIR", "REPO_ROOT", "AGENT_WORKSPACE"].map((name) => ({
    name,
    reachesHost: true,
  })),
];

/** The public attributes of `phone`. The three methods take what the helpers of the same names take. */
export const PHONE_ATTRIBUTES = ["name", "send", "supports", "ops"] as const;

function required<const Name extends string, const Type extends ParamType>(name: Name, type: Type) {
  return { name, type };
}

function optional<const Name extends string, const Type extends ParamType, const Default extends ParamSpec["default"]>(
  name: Name,
  type: Type,
  value: Default,
) {
  return { name, type, default: value };
}

function op<const Name extends keyof PublicOps, const Params extends readonly ParamSpec[]>(
  name: Name,
  params: Params,
  reachesHost = false,
) {
  return { name, params, reachesHost };
}

function helper<const Name extends string, const Params extends readonly ParamSpec[]>(
  name: Name,
  params: Params,
  help: string,
  more: Partial<Pick<HelperSpec, "aliases" | "keywords" | "reachesHost">> = {},
) {
  return { name, params, help, aliases: [], keywords: false, reachesHost: false, ...more };
}
