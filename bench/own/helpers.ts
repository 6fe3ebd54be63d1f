import { setTimeout as sleep } from "node:timers/promises";
import { HELPERS } from "../../src/helpers/table.ts";
import { packagePath } from "../../src/package-path.ts";
import { markdownTable } from "../figures.ts";
import { commandFrontEnd, type FrontEnd, mcpFrontEnd, pluginFrontEnd } from "./front-ends.ts";
import { inWorld, medianMs, shownMs } from "./world.ts";

const ROUNDS = 3;
const BETWEEN_CALLS_MS = 100;
/** Each has this title, which does nothing when it is tapped. */
const SCREENS = { settings: "Settings", seats: "Seat map" };

/** The arguments of the helpers that need some. TITLE stands for the screen's title. */
const ARGUMENTS: Record<string, string> = {
  ...Object.fromEntries(
    ["find_text", "tap_text", "tap_ui", "scroll_to", "wait_for_text", "open_app"].map((name) => [name, '"TITLE"']),
  ),
  ...Object.fromEntries(["tap", "image_point", "tap_image_point"].map((name) => [name, "9, 9"])),
  tap_node: "(9, 9)",
  tap_icon: '"Settings"',
  long_press: "9, 9, 0",
  drag: "9, 900, 9, 800, 0",
  swipe: '"up"',
  fill: '"Write a note", "text"',
  type_text: '"text"',
  press: '"tab"',
  scroll_until: "lambda boxes: True",
  scroll_screen: "settle=0",
  scroll_collect: "max_scrolls=1, settle=0",
  open_url: '"https://example.com"',
  wait_for_app: "current_app()",
  wait: "0",
  interruption: "[True], [True]",
  supports: '"tree"',
  send: '"tree"',
  shell: '"echo"',
  push_file: JSON.stringify(packagePath("LICENSE")),
};
/** These need a screen of their own, so they have no large size. */
const OWN_SCREEN: Record<string, string> = { fill: "notes", tap_icon: "launcher" };
/** Only a cloud iPhone rotates. */
const LEFT_OUT = ["rotate"];

/** A one-call script for each helper, through each front end, on a usual screen and on one of 5,000 nodes. */
export function measureHelpers(): Promise<void> {
  return inWorld(async (world) => {
    const phone = await world.plug();
    const calls = HELPERS.filter(({ name }) => !LEFT_OUT.includes(name)).map(({ name }) => ({
      name,
      code: `${name}(${ARGUMENTS[name] ?? ""})`,
    }));
    const scripts = [{ name: "(a no-op)", code: "pass" }, ...calls];
    const rows = scripts.map(({ name }) => [name]);
    const heading = ["ms: usual / large"];

    const time = async (frontEnd: FrontEnd, code: string, screen: string): Promise<string> => {
      const prepare = (): Promise<void> => {
        phone.reset();
        phone.show(screen);
        return sleep(BETWEEN_CALLS_MS);
      };
      return shownMs(await medianMs(ROUNDS, () => frontEnd.run(code), prepare));
    };
    for (const [title, open] of Object.entries({
      Plugin: pluginFrontEnd,
      MCP: mcpFrontEnd,
      Command: commandFrontEnd,
    })) {
      const frontEnd = await open();
      if (!frontEnd) continue;
      heading.push(title);
      try {
        for (const [index, { name, code }] of scripts.entries()) {
          const own = OWN_SCREEN[name];
          const times: string[] = [];
          for (const [screen, label] of own ? [[own, ""] as const] : Object.entries(SCREENS)) {
            times.push(await time(frontEnd, code.replace("TITLE", label), screen));
          }
          rows[index]?.push(times.join(" / "));
        }
      } finally {
        await frontEnd.close();
      }
    }
    console.log(markdownTable(heading, rows));
  });
}
