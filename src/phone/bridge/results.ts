import * as z from "zod/mini";
import type { OpResult, PublicOps, UiNode } from "../phone.ts";

const text = z.catch(z.string(), "");
const flag = z.catch(z.boolean(), false);
const rectangle = { x: z.number(), y: z.number(), w: z.number(), h: z.number() };
const convert = <From, To>(schema: z.ZodMiniType<From>, change: (value: From) => To): z.ZodMiniType<To> =>
  z.pipe(schema, z.transform(change));

const nothing = convert(z.unknown(), () => undefined);
const bounds = z.object({ ...rectangle, id: z.catch(z.union([z.string(), z.number()]), "") });
const boxes = z.array(
  z.object({
    text: z.string(),
    confidence: z.catch(z.number(), 1),
    source: z.catch(z.enum(["tree", "pixels"]), "pixels"),
    ...rectangle,
  }),
);

// The package promises only text, desc, id, class, clickable and the rectangle. A host may say more.
const reportedNode = z.object({
  text,
  desc: text,
  hint: text,
  id: text,
  class: text,
  package: text,
  depth: z.catch(z.number(), 0),
  clickable: flag,
  checkable: flag,
  checked: flag,
  editable: flag,
  enabled: z.catch(z.boolean(), true),
  focused: flag,
  selected: flag,
  scrollable: flag,
  password: flag,
  ...rectangle,
});
const node = convert(
  reportedNode,
  (reported): UiNode => ({
    ...reported,
    editable: reported.editable || /(EditText|TextField|SearchField)$/.test(reported.class),
    password: reported.password || reported.class.endsWith("SecureTextField"),
  }),
);

/** Every op that the bridge can carry, and how the package's answer becomes our result. */
export const RESULTS: { [Name in keyof PublicOps]: z.ZodMiniType<OpResult<Name>> } = {
  "screen.capture": z.object({ png: convert(z.string(), (png) => Buffer.from(png, "base64")), bounds }),
  "screen.bounds": z.nullable(bounds),
  "screen.require": bounds,
  "screen.text": boxes,
  "screen.text_pixels": boxes,
  "input.tap": nothing,
  "input.press": nothing,
  "input.drag": nothing,
  "input.scroll": nothing,
  "input.keys": nothing,
  "input.text": nothing,
  "input.reset": z.unknown(),
  "nav.home": nothing,
  "nav.back": nothing,
  "nav.recents": nothing,
  "apps.launch": z.string(),
  "apps.current": z.nullable(z.string()),
  "apps.list": z.array(z.string()),
  "device.wake": z.unknown(),
  "device.rotate": z.unknown(),
  "url.open": z.catch(z.nullable(z.string()), null),
  "session.state": z.string(),
  "session.require": bounds,
  "session.refocus": nothing,
  "session.detail": z.string(),
  "focus.probe": z.array(z.unknown()),
  "focus.diff": z.object({ raised: z.boolean(), stole_focus: z.boolean() }),
  tree: z.array(node),
  raw: convert(z.string(), (output) => Buffer.from(output)),
};
