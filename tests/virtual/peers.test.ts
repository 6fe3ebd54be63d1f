import { tmpdir } from "node:os";
import { join } from "node:path";
import sharp from "sharp";
import { expect, onTestFinished, test } from "vitest";
import { describeWith, uvx } from "../support/components.ts";
import { node24, startAgentDevice, startPhoneHarness } from "../support/peers.ts";
import { describePhone } from "./rig.ts";

describePhone("clients that others wrote", (rig) => {
  const target = () => ({ serial: rig.phone.address, env: rig.server.env });

  describeWith(node24, "agent-device", () => {
    test("installs its reader, fills a form, scrolls to a row and takes a screenshot", async () => {
      const { phone } = rig;
      phone.reset({ reader: false, timing: { hold: 20, slide: 40 } });
      const peer = await startAgentDevice(target());
      onTestFinished(() => peer.stop());

      await peer.call("apps.open", { app: "com.example.shipping" });
      await peer.call("interactions.fill", { selector: 'id="com.example.shipping:id/city"', text: "Zürich 好" });
      await peer.call("interactions.press", { selector: 'label="Submit"', settle: true });
      expect(phone.value("form.city")).toBe("Zürich 好");
      expect(phone.screen().id).toBe("form/done");

      await peer.call("apps.open", { app: "com.android.settings" });
      await peer.call("interactions.scroll", { direction: "down", until: 'label="About phone"' });
      await peer.call("interactions.press", { selector: 'label="About phone"', settle: true });
      const { nodes } = await peer.call("capture.snapshot");
      expect(nodes.map((node) => node.label)).toContain(phone.serial);

      const path = join(tmpdir(), "about.png");
      await peer.call("capture.screenshot", { path });
      expect(await sharp(path).metadata()).toMatchObject({ width: 1080, height: 2400 });
      // It falls back to slower routes without a word, so check that the session served it.
      expect(phone.log.verbs).toEqual(expect.arrayContaining(["input", "gesture", "screenshot", "focus"]));

      await peer.call("sessions.close");
      expect(phone.readerRunning).toBe(false);
      // An answer that it cannot make sense of would be asked for on every call, and slow it unfairly.
      expect(phone.log.commands.filter((words) => words[1] === "clipboard").length).toBeLessThan(3);
    });
  });

  describeWith(uvx, "the Phone Harness package", () => {
    test("opens apps, types, scrolls to a row and reads it", { timeout: 180_000 }, async () => {
      const { phone } = rig;
      const peer = await startPhoneHarness(target());
      onTestFinished(() => peer.stop());

      const { stdout } = await peer.run(
        [
          "ensure_device()",
          'open_app("Notes")',
          'tap_text("Write a note")',
          'type_text("salt & pepper")',
          'tap_text("Save")',
          'open_app("Settings")',
          "wait_stable()",
          'scroll("down", 0.7)',
          'tap_text("About phone")',
          'print(current_app(), [o["text"] for o in screen()])',
        ].join("\n"),
      );
      expect(phone.value("notes.saved")).toMatch(/\nsalt & pepper$/);
      expect(stdout).toMatch(/^com\.android\.settings .*'Android version', '14'/);
    });
  });
});
