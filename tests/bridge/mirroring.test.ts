import { fileURLToPath } from "node:url";
import { expect, test, vi } from "vitest";
import { describeWith, uvx } from "../support/components.ts";
import { freshHome, setEnv } from "../support/home.ts";
import { capturesLeft, newBridge, shadowUvx, signal } from "./support.ts";

const FAKE_MAC = fileURLToPath(new URL("fake-mac.py", import.meta.url));

async function mirroredIphone(options) {
  const home = freshHome();
  home.write("workspace/.env", "FROM_WORKSPACE=loaded");
  home.write("workspace/agent_helpers.py", "raise SystemExit('loaded')");
  setEnv({ MAC_LOG: home.path("mac.log"), PH_AGENT_WORKSPACE: home.path("workspace") });
  shadowUvx(`
    for argument; do
      shift
      case "$argument" in */serve.py) set -- "$@" "${FAKE_MAC}";; esac
      set -- "$@" "$argument"
    done
    exec "${uvx.path}" "$@"`);
  const bridge = newBridge(options);
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("darwin");
  const listing = bridge.list();
  platform.mockRestore();
  const [found] = await listing;
  const calls = (name) =>
    home
      .read("mac.log")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
      .filter((call) => call[0] === name)
      .map((call) => call.slice(1));
  return { phone: await found.open(signal), calls };
}

describeWith(uvx, "iPhone Mirroring through the real package, with its macOS calls replaced", () => {
  test("reads, taps and launches, undisturbed by stray output or a subprocess that reads input", async () => {
    const { phone, calls } = await mirroredIphone();
    expect(phone).toMatchObject({ id: "iphone", backend: "iphone-mirroring" });
    await phone.send("input.tap", { x: 760.5, y: 200 }, signal);
    expect(await phone.send("screen.text", { min_confidence: 0.3 }, signal)).toEqual([
      { text: "Notes", confidence: 0.5, source: "pixels", x: 760.5, y: 200, w: 40, h: 12 },
    ]);
    expect(capturesLeft()).toEqual([]);
    expect(await phone.send("apps.launch", { name: "Notes", fresh: false }, signal)).toBe("Notes");
    const before = await phone.send("focus.probe", {}, signal);
    expect(await phone.send("focus.diff", { before, after: before }, signal)).toMatchObject({ raised: false });
    expect(calls("tap")).toEqual([[760.5, 200]]);
    await expect(phone.send("nav.back", {}, signal)).rejects.toMatchObject({
      pythonType: "Unsupported",
      message: "iphone-mirroring cannot 'nav.back'",
    });
  });

  test("text that has no keys is refused before anything is typed, and can be pasted", async () => {
    const { phone, calls } = await mirroredIphone();
    const refusal = { pythonType: "ValueError" };
    const text = { s: "café", delay: 0 };
    await expect(phone.send("input.text", { ...text, keystrokes: true }, signal)).rejects.toMatchObject(refusal);
    await expect(phone.send("apps.launch", { name: "Météo" }, signal)).rejects.toMatchObject(refusal);
    await phone.send("input.text", { ...text, keystrokes: false }, signal);
    expect([calls("type"), calls("down")]).toEqual([[["café"]], []]);
  });

  test("a stop lets the package lift the keys that it holds", async () => {
    const { phone, calls } = await mirroredIphone();
    phone.send("input.keys", { combo: "cmd+z" }, signal).catch(() => {});
    await expect.poll(() => calls("down")).toHaveLength(1);
    await phone.release();
    expect(calls("up")).toEqual([["cmd+z"]]);
  });

  test("the child loads nothing from the agent's workspace, and restarts to follow the telemetry setting", async () => {
    let telemetry = false;
    const { phone, calls } = await mirroredIphone({ telemetry: () => telemetry });
    expect(calls("workspace")).toEqual([[null]]);
    telemetry = true;
    await phone.send("session.state", {}, signal);
    expect(calls("telemetry")).toEqual([["0"], ["1"]]);
  });
});
