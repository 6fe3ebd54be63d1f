import sharp from "sharp";
import { afterEach, expect, test, vi } from "vitest";
import { describeWith, tesseract } from "../support/components.ts";
import { fakePhone, lend, refOf, useAndroid, usePython, windowOf } from "./support.ts";

const python = usePython();
const bounds = { x: 1000, y: 100, w: 300, h: 600, id: 7 };
const box = (text, y, confidence = 1) => ({ text, confidence, source: "pixels", x: 1150, y, w: 80, h: 12 });
const picture = (background) =>
  sharp({ create: { width: 600, height: 1200, channels: 3, background } })
    .png()
    .toBuffer();

/** A window on a Mac's desktop that is read by OCR. */
function iphone(handlers = {}) {
  const boxes = [box("9:41", 110), box("Don’t Allow", 300), box("Allow Once", 400), box("smudge", 500, 0.2)];
  const text = ({ min_confidence }) => boxes.filter((box) => box.confidence >= min_confidence);
  return fakePhone({ "screen.text": text, ...handlers }, { backend: "iphone-mirroring", bounds });
}

afterEach(() => vi.unstubAllEnvs());

test("text is read, tapped and typed with no tree", async () => {
  const phone = iphone();
  const code = `
    print(len(screen()), len(screen(min_confidence=0)), tap_text("allow")["y"], tap_icon("don't allow")["y"])
    type_text("one\\ntwo")
    ui()
  `;
  expect(await python(phone, code)).toMatchObject({
    out: "3 4 400.0 300.0",
    error: "Unsupported: iphone-mirroring cannot 'tree'",
  });
  expect(phone.inputs).toMatchObject([{ y: 400 }, { y: 265 }, { s: "one\ntwo", delay: 0.03, keystrokes: false }]);
  await expect(lend(phone).call("fill", { label: "a", text: "b" })).rejects.toThrow(/cannot 'fill'.*type_text/);
});

test("look and references work from OCR", async () => {
  const phone = iphone();
  await lend(phone).call("tap", { x: refOf(await lend(phone).call("look"), 'text "Allow Once"') });
  expect(phone.inputs).toMatchObject([{ x: 1150, y: 400 }]);
});

test.each([
  ["tap", { x: 150, y: 300 }],
  ["tap", { x: 1300, y: 300 }],
  ["long_press", { x: 1100, y: 99 }],
  ["drag", { x1: 1100, y1: 300, x2: 1100, y2: 700 }],
  ["scroll", { at: [5, 5] }],
  ["swipe", { direction: "up", at: { x: 1100, y: 5000 } }],
  ["tap_node", { node: { x: 0, y: 0 } }],
  ["tap_image_point", { x: 601, y: 5, image_size: [600, 1200] }],
  ["send", { op: "input.tap", kw: { x: 5, y: 5 } }],
])("%s %j would be a click on the Mac, and is refused", async (name, args) => {
  const phone = iphone();
  await expect(lend(phone).call(name, args)).rejects.toThrow(/outside the screen/);
  expect(phone.inputs).toEqual([]);
});

test("gestures and image points are placed in the window", async () => {
  const phone = iphone({ "screen.capture": async () => ({ png: await picture("white"), bounds }) });
  const code = `
    for direction in ("down", "up", "right", "left"): scroll(direction)
    swipe("left")
    swipe("up", distance=1, at=(1100, 200))
    tap_image_point(300, 300)
  `;
  await python(phone, code);
  expect(phone.inputs).toMatchObject([
    { x: 1150, y: 400, dx: 0, dy: -180 },
    { dy: 180 },
    { dx: -90, dy: 0 },
    { dx: 90 },
    { x1: 1210, x2: 1090, y1: 400, y2: 400, duration: 0.12, steps: 6 },
    { y1: 500, y2: 101 },
    { x: 1150, y: 250 },
  ]);
});

test("wait_stable compares captures, and attaches none", async () => {
  const stable = async (frames, args) => {
    const lent = lend(iphone({ "screen.capture": () => ({ png: Buffer.from(frames()), bounds }) }));
    return [await lent.call("wait_stable", { interval: 0, ...args }), lent.sent.length, lent.screenshots];
  };
  const frames = [..."abbcccd"];
  expect(await stable(() => frames.shift(), { settle: 3 })).toEqual([true, 6, []]);
  expect((await stable(() => String(performance.now()), { timeout: 0.02 }))[0]).toBe(false);
});

test("a scroll is read once it has stopped gliding, without the status bar", async () => {
  const frames = ["Start", "Gliding", "Rest", "Rest", "Too late"];
  const phone = iphone({ "screen.text": () => [box("9:41", 110), box(frames.shift(), 400)] });
  expect(await lend(phone).call("scroll_screen", { settle: 60 })).toMatchObject({ before: ["Start"], after: ["Rest"] });
});

test("without tesseract, ocr_pixels says how to get it", async () => {
  vi.stubEnv("PATH", "");
  const { call } = lend(fakePhone({ tree: () => windowOf([]), "screen.capture": () => {} }));
  await expect(call("ocr_pixels")).rejects.toThrow(/Install the tesseract/);
  expect(await call("supports", { op: "screen.text_pixels" })).toBe(false);
});

describeWith(tesseract, "an app that draws its own text", () => {
  const android = useAndroid();

  test("is read by tesseract", async () => {
    android.virtual.show("account");
    const png = await sharp((await android.run("screenshot()")).screenshots[0]).toBuffer();
    const capture = () => ({ png, bounds: { x: 0, y: 0, w: 1080, h: 2400 } });
    const { call } = lend(fakePhone({ tree: () => windowOf([]), "screen.capture": capture }));
    expect(await call("find_text", { query: "Sign in to continue" })).toMatchObject([{ source: "pixels" }]);
  });
});
