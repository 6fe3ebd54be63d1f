import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import sharp from "sharp";
import { expect, test } from "vitest";
import { packagePath } from "../../src/package-path.ts";
import { describeWith, tesseract } from "../support/components.ts";
import { describePhone } from "./rig.ts";

describeWith(tesseract, "on a machine with no fonts", () => {
  test("a screenshot is legible", async () => {
    const noFonts = join(tmpdir(), "fonts.conf");
    await writeFile(noFonts, "<fontconfig></fontconfig>");
    const script = `
      import { startVirtualPhone } from "./src/virtual/serve.ts";
      import { screenshot } from "./src/virtual/ui/screenshot.ts";
      const phone = await startVirtualPhone();
      phone.show("settings");
      process.stdout.write(await screenshot(phone.device.ui, "png"));
      await phone.close();`;
    const { stdout } = await execa(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script], {
      cwd: packagePath("."),
      env: { FONTCONFIG_FILE: noFonts },
    }).pipe(tesseract.path, ["-", "-"], { env: { OMP_THREAD_LIMIT: "1" } });
    for (const label of ["Network & internet", "Bluetooth, pairing", "Accessibility"]) expect(stdout).toContain(label);
  });
});

describePhone("screencap", (rig) => {
  const png = () => rig.bytes("exec-out", "screencap -p");

  test("the raw format holds the same pixels as the PNG, turned with the phone", async () => {
    rig.phone.rotate(1);
    const raw = await rig.bytes("exec-out", "screencap");
    expect([0, 4, 8].map((offset) => raw.readUInt32LE(offset))).toEqual([2400, 1080, 1]);
    const pixels = await sharp(await png())
      .ensureAlpha()
      .raw()
      .toBuffer();
    expect(raw.subarray(16).equals(pixels)).toBe(true);
  });

  test("changes only when the screen does, whatever the text", async () => {
    const first = await png();
    expect((await png()).equals(first)).toBe(true);
    rig.phone.show("notes", { "notes.draft": "</text> & \u0001 \ud800 👍" });
    const second = await png();
    expect(second.equals(first)).toBe(false);
    expect((await sharp(second).metadata()).width).toBe(1080);
  });

  test("a protected window is black while its tree can be read", async () => {
    rig.phone.show("bank");
    const { channels } = await sharp(await png()).stats();
    expect(channels.slice(0, 3).map((channel) => channel.max)).toEqual([0, 0, 0]);
    expect(await rig.dump()).toContain("Balance: 1,250.00");
  });

  test("can be preceded by a warning, cut short, or mangled by the shell channel", async () => {
    const good = await png();
    rig.phone.reset({ faults: { screencapWarning: true } });
    const warned = await png();
    expect(warned.toString("latin1", 0, 27)).toBe("[Warning] Multiple displays");
    expect(warned.subarray(-good.length).equals(good)).toBe(true);

    rig.phone.reset({ faults: { damagedScreenshot: 1, crlfShell: true } });
    expect((await png()).length).toBeLessThan(good.length);
    expect((await rig.bytes("shell", "screencap -p")).toString("latin1", 1, 7)).toBe("PNG\r\r\n");
    expect((await png()).equals(good)).toBe(true);
  });
});
