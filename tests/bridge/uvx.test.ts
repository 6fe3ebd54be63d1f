import { mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { packagePath } from "../../src/package-path.ts";
import { PHONE_HARNESS_VERSION } from "../../src/phone/bridge/pin.ts";
import { packageCommand } from "../../src/phone/bridge/uvx.ts";
import { describeWith, uvx } from "../support/components.ts";
import { setEnv } from "../support/home.ts";
import { never, serveJson } from "../support/http.ts";
import { freePort } from "../support/net.ts";

test("every doc names the pinned release", () => {
  const pages = [
    ...readdirSync(packagePath(".")),
    ...["docs", "skills"].flatMap((folder) =>
      readdirSync(packagePath(folder), { recursive: true }).map((name) => join(folder, name)),
    ),
  ].filter((name) => name.endsWith(".md"));
  const named = pages.flatMap((page) =>
    [...readFileSync(packagePath(page), "utf8").matchAll(/(?:phone-harness==|Phone Harness )(\d+(?:\.\d+)+)/g)].map(
      ([, version]) => ({ page, version }),
    ),
  );
  expect(named).not.toEqual([]);
  expect(named.filter(({ version }) => version !== PHONE_HARNESS_VERSION)).toEqual([]);
});

test("without uv, the error says how to get it", async () => {
  setEnv({ PATH: "" });
  await expect(packageCommand(["python"], {})).rejects.toThrow(/need uv.*doctor --fix/);
});

function useIndex(url) {
  setEnv({ UV_DEFAULT_INDEX: url, UV_NO_CONFIG: "1", UV_HTTP_RETRIES: "0", no_proxy: "127.0.0.1" });
}

function emptyCache() {
  const folder = mkdtempSync(join(tmpdir(), "uv-"));
  setEnv({ UV_CACHE_DIR: folder, UV_TOOL_DIR: join(folder, "tools"), UV_PYTHON_DOWNLOADS: "never" });
}

describeWith(uvx, "the first fetch", () => {
  test("happens once", async () => {
    await packageCommand(["python"], {});
    const notice = vi.fn();
    const [, args] = await packageCommand(["python"], { notice });
    expect(notice).not.toHaveBeenCalled();
    expect(args).toContain("--offline");
  });

  test("says that it needs the network when there is none", async () => {
    emptyCache();
    useIndex(`http://127.0.0.1:${await freePort()}/simple`);
    await expect(packageCommand(["python"], {})).rejects.toThrow(/could not fetch.*network connection/);
  });

  test("is announced, and gives up with advice when it is slow", async () => {
    const index = await serveJson(() => never);
    onTestFinished(index.close);
    emptyCache();
    useIndex(index.url);
    const notice = vi.fn();
    await expect(packageCommand(["python"], { notice, timeout: 300 })).rejects.toThrow(/is slow.*in a terminal/);
    expect(notice).toHaveBeenCalledWith(expect.stringContaining("happens once"));
  });
});
