import satisfies from "semver/functions/satisfies.js";
import manifest from "../../../package.json" with { type: "json" };
import { PLUGIN_ID } from "../../contracts/openclaw.ts";
import { type Check, type Finding, irrelevant, pass, skip } from "../check.ts";
import { byRunning } from "../commands.ts";
import { onPath } from "../host-facts.ts";
import { probe, versionIn } from "../probe.ts";
import { usesAdb } from "./adb.ts";

// Nothing here is a `fail`: `run` and `mcp` work without OpenClaw.

export const NO_CONFIG = irrelevant("This user has no OpenClaw configuration.");

export const openclaw: Check = {
  id: "openclaw",
  async run(scene): Promise<Finding> {
    const command = onPath("openclaw");
    const config = await scene.openClawConfig();
    if (!command && !config) return skip("OpenClaw was not found. `run` and `mcp` work without it.");
    // The command refuses to start on a Node that is too old for it, which this terminal's may be.
    const said = command && (await probe(command, ["--version"]).catch(() => undefined));
    const version = versionIn(said ?? config?.meta?.lastTouchedVersion ?? "");
    if (version === "unknown") {
      return {
        status: "warn",
        detail: "Could not tell OpenClaw's version.",
        fix: "Make `openclaw --version` work here.",
      };
    }
    const wanted = manifest.openclaw.install.minHostVersion;
    const found = `OpenClaw ${version}${said ? "" : " (which last wrote its configuration)"}`;
    if (satisfies(version, wanted)) return pass(found, version);
    const detail = `${found} is too old for the plugin, which needs ${wanted}.`;
    return { status: "warn", detail, fix: "openclaw update", shareable: version };
  },
};

export const plugin: Check = {
  id: "openclaw-plugin",
  async run(scene): Promise<Finding> {
    const gateway = await scene.gateway();
    if (gateway) return pass(`Loaded in the Gateway with process id ${gateway.core.pid}`, "loaded");
    const config = await scene.openClawConfig();
    if (!config) return NO_CONFIG;
    const { enabled, allow = [], deny = [], entries } = config.plugins ?? {};
    const entry = entries?.[PLUGIN_ID];
    const off = (cause: string, mend: Partial<Finding>): Finding => {
      return { status: "warn", detail: `The plugin is not loaded: ${cause}.`, shareable: cause, ...mend };
    };
    if (enabled === false) return off("plugins.enabled is false", { fix: "openclaw config set plugins.enabled true" });
    if (deny.includes(PLUGIN_ID)) return off("plugins.deny lists it", { fix: `Take ${PLUGIN_ID} out of that list.` });
    if (!entry) {
      const fix = `openclaw plugins install npm-pack:./${manifest.name}-${manifest.version}.tgz (see install.md)`;
      return off("it is not installed", { fix });
    }
    if (allow.length > 0 && !allow.includes(PLUGIN_ID)) {
      return off("plugins.allow leaves it out", { fix: `Add ${PLUGIN_ID} to that list.` });
    }
    if (entry.enabled === false) return off("it is disabled", byOpenClaw(["plugins", "enable", PLUGIN_ID]));
    return off("it is enabled, but no running Gateway shows it", {
      fix:
        "Start the Gateway. If it runs, run the doctor as its user and with its PHONE_HARNESS_HOME, " +
        `and see \`openclaw plugins inspect ${PLUGIN_ID}\`.`,
    });
  },
};

/** A service often has a shorter PATH than a terminal. */
export const gatewayPath: Check = {
  id: "gateway-path",
  async run(scene): Promise<Finding> {
    if (!(await scene.gateway())) return irrelevant("No Gateway is running.");
    const { uid, found } = await scene.host();
    const needed = { python: true, adb: usesAdb(scene), uv: scene.kind === "ios" || scene.kind === "cloud" };
    const missing = (["python", "adb", "uv"] as const).filter((name) => needed[name] && !found[name]).join(", ");
    if (!missing) {
      if (uid === process.getuid?.()) return pass("The Gateway runs as this user, and finds every program it needs");
      const detail = `The Gateway runs as another user (id ${uid}), for whom these checks may not hold.`;
      return { status: "warn", detail, fix: "Run the doctor as that user.", shareable: "another user" };
    }
    return {
      status: "warn",
      detail: `The Gateway does not find ${missing}. Its PATH can differ from this terminal's.`,
      fix: "Add the folder to the PATH that the Gateway starts with, and restart it.",
      shareable: `lacks ${missing}`,
    };
  },
};

/** What an agent may do is the owner's decision, so these never run unattended. */
export function byOpenClaw(args: string[]): Pick<Finding, "fix" | "remedy"> {
  const { fix, remedy } = byRunning([{ words: ["openclaw", ...args] }], true);
  return onPath("openclaw") ? { fix, remedy } : { fix };
}
