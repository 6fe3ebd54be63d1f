import { existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { runCloudCommand } from "../../phone/bridge/cloud-command.ts";
import { packageCommand, packageEnvironment } from "../../phone/bridge/uvx.ts";
import { configFolder } from "../../settings/folders.ts";
import { type Check, type Finding, irrelevant, pass, type Remedy, skip } from "../check.ts";
import { onPath } from "../host-facts.ts";

const LOGIN = "phone-harness cloud login";
const FETCH_MS = 90_000;
const ANSWER_MS = 20_000;

const signIn: Remedy = {
  plan: [LOGIN],
  question: "Sign in, in a browser?",
  attended: true,
  apply: async () => void (await runCloudCommand(["login"], false)),
};

export const cloudSignIn: Check = {
  id: "cloud-sign-in",
  needs: ["uv"],
  seconds: 120,
  async run({ kind, subject }): Promise<Finding> {
    const needed = kind === "cloud";
    if (!needed && (subject.target || subject.phone)) return irrelevant("Only for cloud phones.");
    const signedOut = {
      status: needed ? "fail" : "warn",
      fix: LOGIN,
      remedy: signIn,
      shareable: "signed out",
    } as const;
    if (!process.env.PHONE_HARNESS_API_KEY && !existsSync(join(configFolder(), "auth.json"))) {
      return needed ? { ...signedOut, detail: "Not signed in." } : skip(`Not signed in. For cloud phones: ${LOGIN}`);
    }
    if (!onPath("uvx")) return skip("Needs uv first.");

    const command = await packageCommand(["phone-harness", "cloud", "whoami"], { timeout: FETCH_MS });
    // Its output names the account, so none of it is passed on.
    const { failed, timedOut, stderr } = await execa(...command, {
      env: packageEnvironment(false),
      stdin: "ignore",
      timeout: ANSWER_MS,
      reject: false,
    });
    if (!failed) return pass("Signed in to Phone Harness Cloud");
    if (stderr.includes("cloud login")) return { ...signedOut, detail: "The cloud no longer accepts this sign-in." };
    if (timedOut || stderr.includes("Could not reach")) {
      const detail = "Offline: the cloud cannot be reached, so the sign-in was not checked.";
      return { status: "warn", detail, fix: "Check the network connection.", shareable: "offline" };
    }
    return { status: "warn", detail: "The cloud answered with an error.", fix: "phone-harness cloud whoami" };
  },
};
