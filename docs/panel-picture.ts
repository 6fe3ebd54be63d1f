// Makes docs/panel.png from the real panel: `npm run build && npx tsx docs/panel-picture.ts`.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DEMO_STEPS } from "../src/cli/demo-steps.ts";
import { Core } from "../src/core/core.ts";
import { packagePath } from "../src/package-path.ts";
import { answerRequest, letGo, openTerminal } from "../tests/support/terminal.ts";
import { followImages, terminalSvg } from "./panel-drawing.ts";

const ANSWERS = { allowing: "allowOnce", denying: "deny", killing: "allowAlways" } as const;
const SECOND_AGENTS_SCRIPT = `open_app("Orders")
wait_stable()
orders = [row["text"] for row in screen()]
# Keep a copy for the monthly report
print(orders, file=open("orders.txt", "w"))
print(len(orders), "rows saved")
`;

const home = mkdtempSync(join(tmpdir(), "ph-"));
const fonts = join(home, "fonts.conf");
const fontFolder = packagePath("node_modules/dejavu-fonts-ttf/ttf");
writeFileSync(fonts, `<fontconfig><dir>${fontFolder}</dir><cachedir>${home}</cachedir></fontconfig>`);
Object.assign(process.env, { PHONE_HARNESS_HOME: home, FONTCONFIG_FILE: fonts });

const panel = openTerminal(process.execPath, [packagePath("dist/cli.js"), "demo"], {
  columns: 150,
  rows: 40,
  env: { TERM_PROGRAM: "iTerm.app" },
});
const latestImage = followImages(panel.screen);
let secondAgent: Core | undefined;
try {
  for (const { worth } of DEMO_STEPS) await answerRequest(panel, ANSWERS[worth]);
  await panel.waitFor(/(│ Still looking.*){3}/s);

  // The demo's own agent asks for one thing at a time, and the picture should have a request waiting during a run.
  secondAgent = await Core.start({ client: "mcp" });
  const caller = { standing: "owner", label: "bookkeeping agent", session: "picture" } as const;
  await secondAgent.admit({ code: SECOND_AGENTS_SCRIPT, phone: "virtual", caller, chat: { limit: 500 } });
  await panel.waitFor("rows saved");
  await letGo();

  const { default: sharp } = await import("sharp");
  const svg = Buffer.from(terminalSvg(panel.screen, latestImage()));
  await sharp(svg, { density: 108 })
    .png({ palette: true, quality: 60, dither: 0 })
    .toFile(packagePath("docs/panel.png"));
} finally {
  await secondAgent?.close();
  await panel.close();
  rmSync(home, { recursive: true, force: true });
}
