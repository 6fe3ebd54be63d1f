import fc from "fast-check";
import { expect, test } from "vitest";
import { extractHierarchy, parseHierarchy } from "../../src/phone/android/hierarchy.ts";

const SCREEN = { w: 1080, h: 2400 };
const escaped = (text) => String(text).replace(/[&<>"\n\r\t]|[^\0-\uFFFF]/gu, (c) => `&#${c.codePointAt(0)};`);
const node = (attributes, ...children) =>
  `<node ${Object.entries(attributes)
    .map(([name, value]) => `${name}="${escaped(value)}"`)
    .join(" ")}>${children.join("")}</node>`;
const dump = (...roots) => `<hierarchy rotation="0">${roots.join("")}</hierarchy>`;
const parse = (...roots) => parseHierarchy(dump(...roots), SCREEN).nodes;
const window = (type, layer, bounds, active, ...children) =>
  node(
    { "window-type": type, "window-layer": layer, "window-bounds": bounds, "window-active": active, bounds },
    ...children,
  );

test("any label comes back as it was, control characters and markup included", () => {
  fc.assert(
    fc.property(fc.oneof(fc.string({ unit: "binary" }), fc.string({ unit: "binary-ascii" })), (text) => {
      const xml = extractHierarchy(
        `noise\n${dump(node({ text, bounds: "[0,0][9,9]" }))}UI hierchary dumped to: /dev/tty`,
      );
      expect(parseHierarchy(xml).nodes.map((found) => found.text)).toEqual([text]);
    }),
  );
});

test("a centre is always inside both the element and the screen", () => {
  const edge = fc.integer({ min: -3000, max: 3000 });
  fc.assert(
    fc.property(edge, edge, edge, edge, (left, top, right, bottom) => {
      const nodes = parse(node({ bounds: `[${left},${top}][${right},${bottom}]` }));
      const inside = (value, from, to, size) => value >= Math.max(from, 0) && value < Math.min(to, size);
      const overlaps =
        inside(Math.max(left, 0), left, right, SCREEN.w) && inside(Math.max(top, 0), top, bottom, SCREEN.h);
      expect(nodes.map(({ x, y }) => inside(x, left, right, SCREEN.w) && inside(y, top, bottom, SCREEN.h))).toEqual(
        overlaps ? [true] : [],
      );
    }),
    { numRuns: 500 },
  );
});

test("a dump that is cut short is no dump", () => {
  const xml = dump(node({ text: "</hierarchy>", bounds: "[0,0][9,9]" }));
  for (let length = 0; length < xml.length; length++) expect(extractHierarchy(xml.slice(0, length))).toBeUndefined();
});

test("hidden nodes are left out, and a row is cut to the list that scrolls it", () => {
  const nodes = parse(
    node(
      { scrollable: true, bounds: "[0,300][1080,2000]" },
      node({ text: "half under the toolbar", bounds: "[0,100][1080,400]" }),
      node({ text: "under the toolbar", bounds: "[0,0][1080,100]" }),
      node(
        { text: "hidden", "visible-to-user": false, bounds: "[0,400][1080,500]" },
        node({ text: "child", bounds: "[0,400][9,500]" }),
      ),
    ),
  );
  expect(nodes.map(({ text, y, depth }) => [text, y, depth])).toEqual([
    ["", 1150, 0],
    ["half under the toolbar", 350, 1],
    ["child", 450, 1],
  ]);
});

test("bars and keys are left out, popups are kept, and nothing is aimed at through a window above it", () => {
  const label = (text, bounds) => node({ text, bounds });
  const nodes = parse(
    window(3, 9, "[0,0][1080,100]", false, label("12:00", "[0,0][99,99]")),
    window(2, 8, "[0,1500][1080,2400]", false, label("q", "[0,1500][99,1600]")),
    window(1, 2, "[0,200][500,300]", false, label("Suggestion", "[0,200][500,300]")),
    window(
      1,
      1,
      "[0,0][1080,2400]",
      true,
      label("Send", "[0,1400][1080,1700]"),
      label("Delete", "[0,1800][1080,1900]"),
    ),
  );
  expect(nodes.filter(({ text }) => text).map(({ text, y }) => [text, y])).toEqual([
    ["Suggestion", 250],
    ["Send", 1450],
  ]);
});

test("both dialects give the same states, and a hint is not a field's text", () => {
  const bounds = "[0,0][9,9]";
  const [stockField, readerField, typedHint, stockSwitch, readerSwitch] = parse(
    node({ class: "android.widget.EditText", text: "Name", hint: "Name", bounds }),
    node({ class: "android.widget.EditText", text: "Name", editable: true, "hint-showing": true, bounds }),
    node({ text: "Name", hint: "Name", editable: true, "hint-showing": false, bounds }),
    node({ checkable: true, checked: false, enabled: true, clickable: false, bounds }),
    node({ checked: false, enabled: true, bounds }),
  );
  expect(stockField).toMatchObject({ text: "", hint: "Name", editable: true, checkable: false });
  expect(readerField).toEqual(stockField);
  expect(typedHint.text).toBe("Name");
  expect(stockSwitch).toMatchObject({ checkable: true, checked: false });
  expect(readerSwitch).toEqual(stockSwitch);
});
