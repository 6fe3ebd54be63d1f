import pLimit from "p-limit";
import type { Bounds, OpArgs, OpName, OpResult, Phone } from "../phone.ts";
import { unsupported } from "../phone.ts";
import { Apps } from "./apps.ts";
import type { Call } from "./call.ts";
import { capture } from "./capture.ts";
import { Display } from "./display.ts";
import { foregroundApp, visibleApps } from "./foreground.ts";
import { pressKey } from "./keys.ts";
import { type Link, LinkError } from "./link.ts";
import { homePackage, listPackages } from "./packages.ts";
import { pushFile } from "./push-file.ts";
import { runRaw } from "./raw.ts";
import { Reader } from "./resident/reader.ts";
import { Screen } from "./screen.ts";
import { drag, scroll, tap } from "./touch.ts";
import { fillField, replaceText, typeText } from "./typing.ts";
import { openUrl, resolveUrl } from "./urls.ts";
import type { Size } from "./window-state.ts";

export interface DeviceOptions {
  link: Link;
  readerWanted(): boolean;
  /** How long the reader outlives a run. */
  readerIdleMs?: number;
  /** What adb lists. */
  describe(): Promise<string>;
  /** Why the phone does not answer: `unauthorized`, `offline` or `no-device`. */
  adbState(): Promise<string>;
}

type Handlers = { [Name in OpName]?: (call: Call, args: OpArgs<Name>) => Promise<OpResult<Name>> };

/** One Android phone. It outlives runs, so that the next one finds the reader warm and the last input remembered. */
export class AndroidDevice {
  readonly #parts: Omit<Call, "signal">;
  readonly #handlers: Handlers;

  constructor(options: DeviceOptions) {
    const { link } = options;
    const reader = new Reader(link, options.readerWanted, options.readerIdleMs);
    const display = new Display(reader.shells);
    this.#parts = { link, display, reader, screen: new Screen(link, display, reader) };
    this.#handlers = handlers(options, new Apps());
  }

  /** Sends nothing to the phone. */
  open(): Phone {
    const { display, link, reader, screen } = this.#parts;
    display.forget();
    screen.forget();
    reader.hold();
    const inTurn = pLimit(1);
    const ops = new Set(Object.keys(this.#handlers) as OpName[]);
    if (!reader.usable) ops.delete("input.fill");
    return {
      id: link.id,
      backend: "android",
      ops,
      send: (op, args, signal) =>
        inTurn(() => {
          signal.throwIfAborted();
          const handler = this.#handlers[op];
          if (!handler) throw unsupported("android", op);
          return handler({ ...this.#parts, signal }, args);
        }),
      release: () => inTurn(() => reader.release()),
    };
  }

  close(): Promise<void> {
    return this.#parts.reader.close();
  }
}

function handlers({ link, describe, adbState }: DeviceOptions, apps: Apps): Handlers {
  const bounds = (size: Size): Bounds => ({ x: 0, y: 0, ...size, id: link.id });
  const screenBounds = async ({ display, signal }: Call) => bounds(await display.size(signal));
  return {
    "screen.capture": afterInput(capture),
    "screen.bounds": screenBounds,
    "screen.require": screenBounds,
    "screen.settle": ({ screen, signal }, { timeout }) => screen.settle(timeout, signal),
    "screen.room": async ({ screen }, frame) => screen.roomOf(frame),
    "input.tap": tap,
    "input.press": (call, { duration, ...at }) => drag(call, at, at, duration),
    "input.drag": (call, { x1, y1, x2, y2, duration }) => drag(call, { x: x1, y: y1 }, { x: x2, y: y2 }, duration),
    "input.scroll": scroll,
    "input.keys": (call, { combo }) => pressKey(call, combo),
    "input.text": (call, { s }) => typeText(call, s),
    "input.replace": (call, { field, s }) => replaceText(call, field, s),
    "input.fill": (call, { field, s }) => fillField(call, field, s),
    "nav.home": (call) => pressKey(call, "home"),
    "nav.back": (call) => pressKey(call, "back"),
    "nav.recents": (call) => pressKey(call, "recents"),
    "apps.launch": (call, { name, fresh = false }) => {
      call.reader.warm();
      return apps.launch(call, name, fresh);
    },
    "apps.resolve": (call, { name }) => apps.resolve(call, name),
    "apps.current": afterInput(foregroundApp),
    "apps.visible": afterInput(visibleApps),
    "apps.home": homePackage,
    "apps.list": (call, { include_system }) => listPackages(call, include_system),
    "device.wake": ({ display, screen, signal }) => screen.acting(() => display.wake(signal), 0),
    "url.open": (call, { url }) => openUrl(call, url),
    "url.resolve": (call, { url }) => resolveUrl(call, url),
    "file.push": (call, { path }) => pushFile(call, path),
    "session.state": ({ display, signal }) =>
      display.read(signal).then(
        ({ locked }) => (locked ? "locked" : "ready"),
        (error) => (error instanceof LinkError ? adbState() : Promise.reject(error)),
      ),
    "session.require": async ({ display, reader, signal }) => {
      const { size } = await display.ready(signal, { fresh: true });
      reader.warm();
      return bounds(size);
    },
    "session.refocus": async () => {},
    "session.detail": describe,
    "focus.probe": async () => [true],
    "focus.diff": async () => ({ raised: false, stole_focus: false }),
    tree: ({ screen, signal }) => screen.tree(signal),
    raw: (call, { cmd, timeout }) => runRaw(call, cmd, timeout),
  };
}

function afterInput<Result>(read: (call: Call) => Promise<Result>): (call: Call) => Promise<Result> {
  return async (call) => {
    await call.screen.catchUp(call.signal);
    return read(call);
  };
}
