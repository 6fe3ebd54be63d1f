import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { drawPicture } from "../../tui/picture.ts";
import { show } from "./show.ts";
import { busy, entry, idle, run, shot } from "./states.ts";

const folder = mkdtempSync(join(tmpdir(), "s"));
async function plain(name, background) {
  const path = join(folder, `${name}.png`);
  await sharp({ create: { width: 108, height: 240, channels: 3, background } })
    .png()
    .toFile(path);
  return path;
}
const [red, blue] = [await plain("red", "#ff0000"), await plain("blue", "#0000ff")];
const withShots = () =>
  busy({
    runs: [run({ screenshots: [shot(red)] })],
    history: [entry({ screenshots: [shot(blue, Date.now() - 200_000)] })],
  });

/** How many cells are half blocks of this colour. */
function blocks(panel, rgb) {
  const buffer = panel.screen.buffer.active;
  const cells = panel
    .lines()
    .flatMap((_, row) => Array.from({ length: panel.screen.cols }, (_, x) => buffer.getLine(row).getCell(x)));
  return cells.filter((cell) => cell.getChars() === "▀" && cell.getFgColor() === rgb && cell.getBgColor() === rgb)
    .length;
}

describe("screenshots", () => {
  test("the latest shows with its path and age, and earlier ones are a key away", async ({ onTestFinished }) => {
    const panel = await show(onTestFinished, withShots(), { columns: 200, rows: 50 });
    await expect.poll(() => blocks(panel, 0xff0000)).toBeGreaterThan(1000);
    expect(panel.text()).toMatch(/(just now|\d0s ago) · work.*red.png.*2 of 2/s);
    panel.press("[");
    await expect.poll(() => blocks(panel, 0x0000ff)).toBeGreaterThan(1000);
    expect(blocks(panel, 0xff0000)).toBe(0);
    await panel.waitFor(/3m ago · work.*blue.png/s);
  });

  test("the picture survives changes beside it and a resize, and gives way to a question", async ({
    onTestFinished,
  }) => {
    const panel = await show(onTestFinished, withShots());
    await panel.waitFor("▀");
    panel.update({ ...withShots(), blockedApps: ["one.more"] });
    await panel.waitFor("one.more");
    const whole = blocks(panel, 0xff0000);
    expect(whole).toBe(31 * 34);
    panel.resize(161, 48);
    await expect.poll(() => panel.lines()[1]?.length).toBe(161);
    await expect.poll(() => blocks(panel, 0xff0000)).toBe(whole);
    panel.press("x");
    await panel.waitForGone("▀");
    panel.press("Esc");
    await expect.poll(() => blocks(panel, 0xff0000)).toBe(whole);
  });

  test("a selected history entry shows its own", async ({ onTestFinished }) => {
    const panel = await show(onTestFinished, withShots());
    panel.press("6");
    await expect.poll(() => blocks(panel, 0x0000ff)).toBeGreaterThan(0);
  });

  test("one key enlarges it, even in a small window, and one takes a fresh one", async ({ onTestFinished }) => {
    const panel = await show(onTestFinished, withShots(), { columns: 60, rows: 20 });
    panel.press("v");
    await panel.waitFor(/▀.*red.png/s);
    panel.press("s");
    await expect.poll(() => panel.commands).toEqual([{ type: "screenshot", phone: "pixel-7" }]);
  });

  test.runIf(process.platform === "linux")(
    "one key hands the file to the system's viewer",
    async ({ onTestFinished }) => {
      const opened = join(folder, "opened");
      writeFileSync(join(folder, "xdg-open"), `#!/bin/sh\necho "$1" > ${opened}\n`, { mode: 0o755 });
      const panel = await show(onTestFinished, withShots(), { env: { PATH: folder } });
      panel.press("o");
      await expect.poll(() => readFileSync(opened, "utf8")).toBe(`${red}\n`);
    },
  );

  test.runIf(process.platform === "linux")("having no viewer is said", async ({ onTestFinished }) => {
    const panel = await show(onTestFinished, withShots(), { env: { PATH: join(folder, "none") } });
    panel.press("o");
    await panel.waitFor("No program here opens");
  });

  test("a missing file and one that is no image are said to be so", async ({ onTestFinished }) => {
    const showing = (path) => idle({ history: [entry({ screenshots: [shot(path)] })] });
    const panel = await show(onTestFinished, showing(join(folder, "gone.png")));
    await panel.waitFor("The file is gone.");
    writeFileSync(join(folder, "text.png"), "not an image");
    panel.update(showing(join(folder, "text.png")));
    await panel.waitFor("Cannot draw it");
  });

  test("kitty gets the image once, and is told to delete it at the end", async ({ onTestFinished }) => {
    const panel = await show(onTestFinished, withShots(), { env: { TERM: "xterm-kitty" } });
    let written = "";
    await expect.poll(() => (written += panel.takeWritten())).toContain("\x1b_Ga=T,f=100");
    panel.update({ ...withShots(), blockedApps: ["one.more"] });
    await panel.waitFor("one.more");
    panel.press("q");
    await panel.exited;
    expect((written + panel.takeWritten()).match(/_Ga=[Td]/g)).toEqual(["_Ga=T", "_Ga=d"]);
  });
});

describe("the way a picture is drawn", () => {
  const drawn = async (env, path = red) => (await drawPicture(path, { width: 20, height: 20 }, env)).rows.join("");

  test("kitty's chunks join up into the image", async () => {
    const noisy = join(folder, "noise.png");
    const noise = { type: "gaussian", mean: 128, sigma: 40 };
    await sharp({ create: { width: 108, height: 240, channels: 3, background: "#000", noise } })
      .png()
      .toFile(noisy);
    const chunks = [...(await drawn({ TERM: "xterm-kitty" }, noisy)).matchAll(/m=([01]);([\w+/=]+)/g)];
    expect(chunks.map(([, more]) => more).join("")).toMatch(/^1+0$/);
    expect(Math.max(...chunks.map(([, , data]) => data.length))).toBe(4096);
    const sent = Buffer.from(chunks.map(([, , data]) => data).join(""), "base64");
    expect(await sharp(sent).raw().toBuffer()).toEqual(await sharp(noisy).raw().toBuffer());
  });

  test.for([
    [{ TERM_PROGRAM: "iTerm.app" }, /\]1337;File=inline=1;size=\d+;width=18;height=20:iVBOR/],
    [{ TERM_PROGRAM: "iTerm.app", TMUX: "1", COLORTERM: "truecolor" }, /38;2;255;0;0;48;2;255;0;0m▀/],
    [{ TERM: "xterm-256color" }, /38;5;196;48;5;196m▀/],
  ])("suits %o", async ([env, expected]) => {
    expect(await drawn(env)).toMatch(expected);
  });
});
