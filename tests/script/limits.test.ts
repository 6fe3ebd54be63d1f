import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { CALL_LIMIT_BYTES, OUTPUT_LIMIT_BYTES, STDERR_LIMIT_BYTES } from "../../src/script/limits.ts";
import { KeptOutput } from "../../src/script/output.ts";
import { isLinux, run, start } from "./support.ts";

describe("output", () => {
  it("past the limit keeps its start and its end, and the script runs on", async () => {
    const end = await run("print('first')\nfor _ in range(30): print('é' * 50_000)\nprint(echo('last'))");
    expect(end.exitCode).toBe(0);
    expect(end.stdout).toMatch(/^first\n[é\n]+\[\.\.\. \d+ bytes left out \.\.\.\]\n[é\n]+last\n$/);
    expect(Buffer.byteLength(end.stdout)).toBeLessThanOrEqual(OUTPUT_LIMIT_BYTES);
    expect(Buffer.byteLength(end.stdout)).toBeGreaterThan(OUTPUT_LIMIT_BYTES - 100);
  });

  it("on stderr keeps the tail, which has the exception", async () => {
    const { stderr } = await run("import sys\nprint('first', 'x' * 100_000, file=sys.stderr)\n1 / 0");
    expect(stderr).toMatch(/^\[\.\.\. \d+ bytes left out \.\.\.\]\nx+\n.*ZeroDivisionError: division by zero\n$/s);
    expect(stderr.length).toBeLessThanOrEqual(STDERR_LIMIT_BYTES);
  });

  it("joins a character that is split across writes, and marks bytes that are not text", async () => {
    const live = start(
      "import os\nfor byte in '📱'.encode() + bytes([255]):\n    os.write(1, bytes([byte]))\n    echo(0)",
    );
    expect((await live.end).stdout).toBe("📱\uFFFD");
    expect(live.stdout).toBe("📱\uFFFD");
  });

  it("without end leaves the host free to run other scripts and to stop it", async () => {
    let seen = 0;
    const onOutput = (_, text) => {
      seen += text.length;
    };
    const flood = start("while True: print('x' * 100_000)", { onOutput });
    await expect.poll(() => seen).toBeGreaterThan(5 * OUTPUT_LIMIT_BYTES);
    expect((await run("print(echo(1))")).stdout).toBe("1\n");
    flood.abort();
    const end = await flood.end;
    expect(end.stopConfirmed).toBe(true);
    expect(end.stdout.length).toBeLessThanOrEqual(OUTPUT_LIMIT_BYTES);
  });

  it("is whole within the limit, and otherwise accounts for every byte", () => {
    fc.assert(
      fc.property(fc.array(fc.string({ unit: "binary", maxLength: 60 }), { maxLength: 40, size: "max" }), (chunks) => {
        const kept = new KeptOutput(200);
        for (const chunk of chunks) kept.add(chunk);
        const whole = chunks.join("");
        if (Buffer.byteLength(whole) <= 200) return void expect(kept.text()).toBe(whole);
        const [first, missing, last] = kept.text().split(/\n\[\.\.\. (\d+) bytes left out \.\.\.\]\n/);
        expect(whole.startsWith(first) && whole.endsWith(last)).toBe(true);
        expect(Buffer.byteLength(first + last) + Number(missing)).toBe(Buffer.byteLength(whole));
        expect(Buffer.byteLength(kept.text())).toBeLessThanOrEqual(200);
      }),
    );
  });
});

describe("a call", () => {
  it("past the limit raises in the script and never reaches the host", async () => {
    const call = vi.fn(async (_, { value }) => value.length);
    const end = await run(`print(echo('x' * ${CALL_LIMIT_BYTES - 100}))\necho('x' * ${CALL_LIMIT_BYTES})`, { call });
    expect(end.stdout).toBe(`${CALL_LIMIT_BYTES - 100}\n`);
    expect(end.stderr).toContain(`the limit is ${CALL_LIMIT_BYTES}`);
    expect(call).toHaveBeenCalledOnce();
  });

  it("still works after the script has written rubbish to the pipe", async () => {
    const code =
      "import os\nfor junk in b'{\\n\\xff\\nnull\\n', b'x' * 5_000_000: os.write(3, junk)\nprint(echo('fine'))";
    expect((await run(code)).stdout).toBe("fine\n");
  });
});

describe.runIf(isLinux)("memory", () => {
  it("past the limit is a MemoryError on the script's line, at once or bit by bit", async () => {
    for (const code of ["bytes(3 << 30)", "held = [bytes(1 << 26) for _ in range(100)]"]) {
      const { exitCode, stderr } = await run(code);
      expect(exitCode).toBe(1);
      expect(stderr).toContain(code);
      expect(stderr).toMatch(/MemoryError\n$/);
    }
  });

  it("is not so limited that a program which reserves a lot cannot start", async () => {
    const node = JSON.stringify([process.execPath, "-p", "new WebAssembly.Memory({initial: 1}).buffer.byteLength"]);
    expect((await run(`import subprocess; subprocess.run(${node})`)).stdout).toContain("65536");
  });
});
