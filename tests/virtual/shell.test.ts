import { execa } from "execa";
import fc from "fast-check";
import { expect, test } from "vitest";
import { describePhone } from "./rig.ts";

describePhone("the shell", (rig) => {
  test.each([
    `echo 'a  b' "c  d" e\\ \\ f '' "it's" 'say "x"' 'a'\\''b' # comment`,
    "false; echo $?; true && echo yes || echo no; false && echo yes || echo no; ! true",
    `x='a  b'; echo $x "$x" '$x' "\\$x" $missing. "$(echo in; echo side)" \`echo old\``,
    "{ echo one; echo two >&2; echo three; } 2>&1 | grep -m2 -e one -e t",
    "(echo gone >&2; exit 3) 2>/dev/null; echo $?; exit 4; echo never",
    "echo cur=1080x2400 app=1x2 | grep -oE '[0-9]+x[0-9]+' | head -1",
    "printf 'a|b\\nb\\nc\\n' | grep 'a|b'; printf 'a\\nb\\nc\\n' | grep -c 'a\\|b'; echo a | grep -q b",
    "{ sleep 0.2; echo late; } & echo early; wait; echo done",
    "(exit 7) & wait $!",
    `if false; then echo a; elif [ "$(echo b)" = b ]; then echo b; else echo c; fi`,
    "echo salt&pepper 2>/dev/null; s=$?; wait; exit $s",
    "sh -c 'echo \"$?\"; exit 2' ||\necho next line",
  ])("agrees with this computer's sh on %j", async (script) => {
    const [theirs, ours] = await Promise.all([execa("sh", ["-c", script], { reject: false }), rig.shell(script)]);
    expect([ours.stdout, ours.exitCode]).toEqual([theirs.stdout, theirs.exitCode]);
  });

  test("passes any single-quoted word through whole", async () => {
    const words = fc.sample(fc.string({ unit: fc.constantFrom(..."ab $`\\\"';&|<>(){}#*\n好👍") }), 60);
    await rig.shell(`true ${words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ")}`);
    expect(rig.phone.log.commands).toEqual([["true", ...words]]);
  });

  test.each(["echo 'open", 'echo "open', "echo a(b", "echo a | | cat", "echo >", "if true; then echo"])(
    "runs nothing of a line with a syntax error: %s",
    async (script) => {
      const { stderr, exitCode } = await rig.shell(`input keyevent 3; ${script}`);
      expect([stderr, exitCode]).toEqual([expect.stringContaining("syntax error"), 1]);
      expect(rig.phone.log.commands).toEqual([]);
    },
  );

  test("reports an unknown program as Android does", async () => {
    expect(await rig.shell("constructor")).toMatchObject({
      stderr: "/system/bin/sh: constructor: inaccessible or not found",
      exitCode: 127,
    });
  });

  test("keeps files in memory, only where the shell user may write", async () => {
    expect(await rig.out("echo a >/sdcard/f; echo b >>/sdcard/f; cat /sdcard/f; rm /sdcard/f; ls /sdcard/f")).toBe(
      "a\nb",
    );
    expect((await rig.shell("echo a >/system/f")).stderr).toContain("Read-only file system");
    expect(rig.phone.device.files.size).toBe(0);
  });

  test("after a hang-up, runs its trap and nothing else", async () => {
    const { log } = rig.phone;
    const running = rig.adb("shell", "trap 'input keyevent BACK' HUP; sleep 600; input keyevent HOME");
    await expect.poll(() => log.commands).toContainEqual(["sleep", "600"]);
    running.kill();
    await expect.poll(() => log.inputs).toMatchObject([{ key: "BACK" }]);
    expect(log.commands).not.toContainEqual(["input", "keyevent", "HOME"]);
  });
});
