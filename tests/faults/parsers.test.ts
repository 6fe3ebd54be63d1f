import { execa } from "execa";
import fc from "fast-check";
import { expect, test } from "vitest";
import { cleanSource } from "../../src/gate/inspect/source.ts";
import { linesOf } from "../../src/helpers/tesseract.ts";
import { parseAddress } from "../../src/phone/android/adb-address.ts";
import { parseVisiblePackages } from "../../src/phone/android/foreground.ts";
import { parseLaunchers } from "../../src/phone/android/packages.ts";
import { parseFrames } from "../../src/phone/android/shell.ts";
import { parseWindowState, parseWmSize } from "../../src/phone/android/window-state.ts";
import { parsePs } from "../../src/processes/macos.ts";
import { parseCim } from "../../src/processes/windows.ts";
import { findPython } from "../../src/script/python.ts";

const forAll = (...parts) => fc.assert(fc.property(...parts));
const lineEnd = fc.constantFrom("\n", "\r\n");
const packageId = fc.stringMatching(/^[a-z]{2,5}(\.[a-z][a-z0-9_]{0,8}){1,3}$/);
const size = fc.record({ w: fc.integer({ min: 1, max: 9999 }), h: fc.integer({ min: 1, max: 9999 }) });
const pid = fc.integer({ min: 1, max: 99_999 });

test("however a script is saved, Python reads the same program on the same lines", async () => {
  const statement = fc.constantFrom(
    "home()",
    "if a:\n\tb()",
    "# note",
    "",
    "f(1,\n  2)",
    's = """\n```\n  x"""',
    "x = '```'",
  );
  const saving = fc.record({
    bom: fc.boolean(),
    end: lineEnd,
    margin: fc.constantFrom("", "  ", "\t"),
    fenced: fc.boolean(),
  });
  const pairs = fc
    .sample(fc.tuple(fc.array(statement), saving), 300)
    .map(([statements, { bom, end, margin, fenced }]) => {
      const code = ["pass", ...statements].join("\n");
      const indented = code.replace(/^/gm, margin);
      const saved = (fenced ? `\`\`\`python\n${indented}\n\`\`\`` : indented).replaceAll("\n", end);
      return [fenced ? `\n${code}` : code, cleanSource(bom ? `\ufeff${saved}` : saved)];
    });
  const compare = `import ast, json, sys
read = lambda code: ast.dump(ast.parse(code), include_attributes=True)
print(json.dumps([pair for pair in json.load(sys.stdin) if read(pair[0]) != read(pair[1])]))`;
  const { stdout } = await execa(await findPython(), ["-c", compare], { input: JSON.stringify(pairs) });
  expect(JSON.parse(stdout)).toEqual([]);
});

test("shell frames give back any bytes, and output that is cut anywhere is an error", () => {
  const frame = (id, data) => Buffer.concat([Buffer.of(id), Buffer.from(Uint32Array.of(data.length).buffer), data]);
  forAll(fc.array(fc.tuple(fc.constantFrom(1, 2), fc.uint8Array())), fc.nat(255), fc.nat(), (chunks, exitCode, cut) => {
    const bytes = Buffer.concat([...chunks.map(([id, data]) => frame(id, data)), frame(3, Buffer.of(exitCode))]);
    const stdout = Buffer.concat(chunks.flatMap(([id, data]) => (id === 1 ? [data] : [])));
    expect(parseFrames(bytes)).toMatchObject({ stdout, exitCode });
    expect(() => parseFrames(bytes.subarray(0, cut % bytes.length))).toThrow("closed before");
  });
});

test("the window state is the live one, whatever an earlier hang left above it", () => {
  const state = fc.record({ locked: fc.boolean(), awake: fc.boolean(), size, app: packageId });
  const dump = ({ locked, awake, size: { w, h }, app }) => [
    "WINDOW MANAGER POLICY STATE (dumpsys window policy)",
    `      showing=${locked}`,
    "  Display: mDisplayId=0",
    `    init=${w}x${h} 420dpi cur=${w}x${h}`,
    `  mFocusedApp=ActivityRecord{a9 u0 ${app}/.Main t8}`,
    `    mAwake=${awake}`,
  ];
  forAll(state, state, lineEnd, (old, live, end) => {
    expect(parseWindowState(["34", ...dump(old), ...dump(live)].join(end))).toMatchObject({ ...live, sdk: 34 });
  });
});

test("an overridden size wins over the physical one", () => {
  const line = (kind, { w, h }) => `${kind} size: ${w}x${h}`;
  forAll(size, fc.option(size), lineEnd, (physical, override, end) => {
    const output = [line("Physical", physical), override && line("Override", override)].join(end);
    expect(parseWmSize(output)).toEqual(override ?? physical);
  });
});

test("exactly the windows that are shown count as visible", () => {
  forAll(fc.array(fc.tuple(packageId, fc.boolean())), lineEnd, (windows, end) => {
    const lines = windows.flatMap(([id, shown], at) => [
      `  Window #${at} Window{1 u0 x}:`,
      `    mOwnerUid=1 package=${id} appop=NONE`,
      `    isReadyForDisplay()=${shown}`,
    ]);
    expect(parseVisiblePackages(lines.join(end))).toEqual(windows.flatMap(([id, shown]) => (shown ? [id] : [])));
  });
});

test("every app is listed with its own launcher activity first", () => {
  forAll(fc.uniqueArray(packageId), lineEnd, (ids, end) => {
    const lines = ids.flatMap((id) => ["  priority=0", `    ${id}/Library.Debug`, `    ${id}/.Main`]);
    expect([...parseLaunchers(lines.join(end))]).toEqual(ids.map((id) => [id, [`${id}/.Main`, `${id}/Library.Debug`]]));
  });
});

test("an address gives back its host and port, and a port out of range is refused", () => {
  const host = fc.oneof(
    fc.domain(),
    fc.ipV4(),
    fc.ipV6().map((address) => `[${address}]`),
  );
  forAll(host, fc.nat(70_000), (name, port) => {
    const parse = () => parseAddress(`${name}:${port}`);
    if (port < 1 || port > 65_535) expect(parse).toThrow("host:port");
    else expect(parse()).toEqual({ host: name.replace(/[[\]]/g, ""), port });
  });
});

test("no command line changes what a process table says of a process", () => {
  const processes = fc.uniqueArray(fc.record({ pid, parent: pid, command: fc.string() }), {
    minLength: 1,
    selector: (row) => row.pid,
  });
  forAll(processes, (rows) => {
    const listing = rows.map((row) => ` ${row.pid} ${row.parent} 7 Ss   Sat Jan  2 10:00:00 2027 ${row.command}`);
    expect(parsePs(listing.join("\n"))).toMatchObject(rows.map(({ pid, parent }) => ({ pid, parent, group: 7 })));

    const objects = rows.map((row) => ({
      ProcessId: row.pid,
      ParentProcessId: rows[0].pid,
      Started: "1",
      CommandLine: row.command,
    }));
    expect(parseCim(`\ufeff${JSON.stringify(objects)}\r\n`)).toMatchObject(
      rows.map(({ pid }) => ({ pid, parent: rows[0].pid })),
    );
  });
});

test("recognised words stay in their lines", () => {
  const words = fc.array(fc.stringMatching(/^[!-~]{1,9}$/), { minLength: 1 });
  forAll(fc.array(words), lineEnd, (lines, end) => {
    const rows = lines.flatMap((line, at) => line.map((word) => [5, 1, 1, 1, at, 1, 0, 0, 9, 9, 90, word].join("\t")));
    expect(linesOf(["level\tpage_num", ...rows].join(end)).map((line) => line.map(({ text }) => text))).toEqual(lines);
  });
});
