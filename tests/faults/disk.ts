import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { execa, execaSync } from "execa";
import { expect, onTestFinished } from "vitest";
import { CLI } from "../support/cli.ts";

const PRIVATE = ["--map-root-user", "--mount"];
const DISK_BYTES = 2 ** 21;

export const privateMounts = {
  name: "mount namespaces",
  present: !execaSync("unshare", [...PRIVATE, "mount", "-t", "tmpfs", "disk", tmpdir()], { reject: false }).failed,
  enable: "Linux with util-linux, and unprivileged user namespaces allowed",
};

/** A small disk that holds the home and the temporary folder of the commands run on it, and that only they see. */
export async function smallDisk() {
  const mountPoint = mkdtempSync(join(tmpdir(), "d-"));
  const mountAndWait = `mount -t tmpfs -o size=${DISK_BYTES} disk "$0" && mkdir "$0/tmp" && echo && exec cat`;
  const holder = execa("unshare", [...PRIVATE, "sh", "-c", mountAndWait, mountPoint]);
  onTestFinished(() => void holder.stdin.end());
  await Promise.race([holder, once(holder.stdout, "data")]);

  const enter = ["--target", String(holder.pid), "--user", "--mount", "--preserve-credentials"];
  const command = [...enter, process.execPath, CLI];
  const env = { ...process.env, PHONE_HARNESS_HOME: mountPoint, TMPDIR: join(mountPoint, "tmp") };
  /** Where the test finds a file of the disk. */
  const path = (name) => join(`/proc/${holder.pid}/root`, mountPoint, name);
  const cli = (args, input = "") => execa("nsenter", [...command, ...args], { env, input, reject: false });

  return {
    path,
    cli,
    json: async (args, input) => JSON.parse((await cli([...args, "--json"], input)).stdout),
    /** Leaves so many bytes free. */
    fill(free = 0) {
      writeFileSync(path("spare"), Buffer.alloc(free));
      expect(() => writeFileSync(path("filler"), Buffer.alloc(DISK_BYTES))).toThrow("ENOSPC");
      rmSync(path("spare"));
    },
    clear: () => rmSync(path("filler")),
    makeReadOnly: () => execa("nsenter", [...enter, "mount", "-o", "remount,bind,ro", mountPoint]),

    /** An agent behind `phone-harness mcp`. Its prompts stay open until a command answers them. */
    async agent() {
      const client = new Client({ name: "agent", version: "1" }, { capabilities: { elicitation: {} } });
      client.setRequestHandler(ElicitRequestSchema, () => new Promise(() => {}));
      const transport = new StdioClientTransport({
        command: "nsenter",
        args: [...command, "mcp"],
        env,
        stderr: "pipe",
      });
      await client.connect(transport);
      onTestFinished(() => client.close());
      const exec = async (code) =>
        (await client.callTool({ name: "phone_exec", arguments: { code, phone: "virtual" } })).content[0].text;
      return { exec, pid: transport.pid };
    },
  };
}
