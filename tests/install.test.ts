import { readdirSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { packagePath } from "../src/package-path.ts";
import { describeWith } from "./support/components.ts";
import { scratch } from "./support/home.ts";
import { node24, node24Path } from "./support/peers.ts";
import { openTerminal } from "./support/terminal.ts";

const root = packagePath("");

const SOURCES = {
  async tarball(folder) {
    const { stdout } = await execa("npm", ["pack", "--ignore-scripts", "--pack-destination", folder], { cwd: root });
    return join(folder, stdout);
  },
  // The last commit, built by npm as it would be for a user.
  "git URL": async () => `git+${pathToFileURL(root)}`,
};
const NODES = { "this Node": process.execPath, "Node 24": node24Path };

describeWith(node24, "installed outside the checkout", () => {
  describe.each(Object.keys(SOURCES).flatMap((source) => Object.keys(NODES).map((node) => [source, node])))(
    "from a %s, on %s",
    (source, node) => {
      const folder = scratch();
      const command = join(folder, "node_modules/.bin/phone-harness");
      const env = { PATH: dirname(NODES[node]) + delimiter + process.env.PATH };
      const run = (file, ...args) => execa(file, args, { cwd: folder, env, input: "" });

      beforeAll(
        async () => run("npm", "install", "--prefix", folder, "--no-audit", await SOURCES[source](folder)),
        600_000,
      );

      test("it holds only what users need, and brings neither OpenClaw nor a build tool", () => {
        const files = readdirSync(join(folder, "node_modules/phone-harness"), { recursive: true });
        expect(files).toEqual(
          expect.arrayContaining(["LICENSE", "dist/THIRD-PARTY-LICENSES.txt", "dist/reader/LICENSE"]),
        );
        expect(files.filter((name) => /\.(tsx?|map|pyc)$|^(tests|bench|fixtures)/.test(name))).toEqual([]);
        expect(readdirSync(join(folder, "node_modules")).filter((name) => /openclaw|esbuild|^tsx/.test(name))).toEqual(
          [],
        );
      });

      test("the demo runs", async () => {
        expect((await run(command, "demo", "--yes")).stdout).toMatch(/Network & internet.*\[the image\]/s);
      });

      test("the doctor ends with a screenshot", async () => {
        const { checks } = JSON.parse((await run(command, "doctor", "--phone", "virtual", "--json")).stdout);
        expect(checks.at(-1)).toMatchObject({ id: "screenshot", status: "pass" });
      });

      test("the panel opens", async () => {
        const panel = openTerminal(command, ["panel"], { env });
        onTestFinished(() => panel.close());
        await panel.waitFor("q quit");
        panel.press("q");
        expect(await panel.exited).toMatchObject({ exitCode: 0 });
      });
    },
  );
});
