import { describe, expect, test } from "vitest";
import { fakePhone, lend, refOf, useAndroid, windowOf } from "./support.ts";

const field = (fields) => ({ editable: true, clickable: true, ...fields });

describe.each([
  ["the resident reader", true],
  ["stock commands", false],
])("with %s", (_, resident) => {
  const android = useAndroid({ resident });
  const { run, attempt } = android;

  test("fill finds fields by hint, caption and reference, and replaces their text", async () => {
    android.virtual.show("form");
    const { out } = await run("print(look())");
    await run(`
      assert fill("street", "1 Old Rd")["text"] == "1 Old Rd"
      fill("${refOf(out, '"City"')}", "salt&pepper 100%sure")
      fill("Instructions", "")
    `);
    const values = ["street", "city", "instructions", "company"].map((name) => android.virtual.value(`form.${name}`));
    expect(values).toEqual(["1 Old Rd", "salt&pepper 100%sure", "", ""]);
    expect(android.virtual.readerRunning).toBe(resident);
  });

  test("fill fails when the field does not keep the text, or is not there", async () => {
    android.virtual.show("form");
    expect((await attempt(`fill("Postcode", "1234567890")`)).error).toMatch(/not hold exactly.*= "12345678"/s);
    expect((await attempt(`fill("Stret", "x")`)).error).toMatch(/no such field\. Nearest: "Street".*Fields:/s);
  });

  test("no way of typing reaches a password field", async () => {
    android.virtual.show("account");
    const { out } = await run(`
      def refused(act):
          try: act()
          except PermissionError: return True
      tap_text("Email")
      print(refused(lambda: type_text("me\\nsecret")), refused(lambda: type_text("me\\tsecret")))
      type_text("me")
      print(refused(lambda: fill("Password", "secret")))
      tap_text("Password")
      print(refused(lambda: type_text("secret")), refused(lambda: phone.send("input.text", s="secret")))
      print(refused(lambda: press("a")), refused(lambda: press("space")), refused(lambda: press("delete")))
    `);
    expect(out).toBe("True True\nTrue\nTrue True\nTrue True None");
    expect([android.virtual.value("account.email"), android.virtual.value("account.password")]).toEqual(["me", ""]);
  });

  test("the owner can allow passwords", async () => {
    android.virtual.show("account");
    await run(`fill("Password", "sec"); type_text("ret")`, { allowPasswords: true });
    expect(android.virtual.value("account.password")).toBe("secret");
  });

  test("several lines arrive in a field that takes them", async () => {
    android.virtual.show("notes");
    await run(`tap_text("Write a note"); type_text("one\\ntwo\\nthree")`);
    expect(android.virtual.value("notes.draft")).toBe("one\ntwo\nthree");
  });
});

describe("on a phone whose dump has no hints", () => {
  const android = useAndroid({ resident: false });

  test("fill types a text that equals the placeholder, and empties a field", async () => {
    android.virtual.show("form", { "form.street": "1 Old Rd" });
    android.virtual.faults.noHints = true;
    await android.run(`fill("City", "City"); fill("1 Old Rd", "")`);
    expect(["city", "street"].map((name) => android.virtual.value(`form.${name}`))).toEqual(["City", ""]);
  });
});

describe("fill in one step", () => {
  const android = useAndroid();
  const inputs = () => android.virtual.log.inputs.map(({ kind }) => kind);

  test("is one request to the reader for each field", async () => {
    android.virtual.reset({ keepReader: true, timing: { hold: 200 } });
    android.virtual.show("form");
    await android.run(`fill("Instructions", "Zürich\\nback door"); fill("Company", "Acme")`);
    expect(["instructions", "company"].map((name) => android.virtual.value(`form.${name}`))).toEqual([
      "Zürich\nback door",
      "Acme",
    ]);
    expect(android.virtual.log.verbs.filter((verb) => verb === "input")).toHaveLength(2);
  });

  test("gives way to a tap and typing when the reader declines", async () => {
    android.virtual.show("form");
    android.virtual.faults.readerRefusesInput = true;
    await android.run(`fill("City", "Leeds")`);
    expect([android.virtual.value("form.city"), inputs()]).toEqual(["Leeds", ["tap", "text"]]);
  });

  test("gives way to keys in a field whose text cannot be set", async () => {
    android.virtual.show("form", { "form.city": "York" });
    android.virtual.faults.setTextRefused = true;
    await android.run(`fill("City", "Leeds")`);
    expect((await android.attempt(`fill("City", "Zürich")`)).error).toMatch(/does not let its text be set/);
    expect(android.virtual.value("form.city")).toBe("Leeds");
  });

  test("is not repeated when its outcome is unknown", async () => {
    android.virtual.show("form");
    android.virtual.faults.readerCrashAfterInput = 1;
    expect((await android.attempt(`fill("City", "Leeds")`)).error).toMatch(/unknown whether the input arrived/);
    expect(inputs()).toEqual(["tap", "fill"]);
  });

  test("cannot be sent by a script, which could aim it at a password field", async () => {
    android.virtual.show("account");
    const { error } = await android.attempt(`send("input.fill", field=find_nodes("Password")[0], s="secret")`);
    expect([error, inputs()]).toEqual([expect.stringMatching(/input\.fill/), []]);
  });
});

test("a password that the app exposes is never returned", async () => {
  const tree = () => windowOf([field({ text: "hunter2", hint: "Password", password: true })]);
  const { call } = lend(fakePhone({ tree, "input.replace": () => {} }), { allowPasswords: true });
  const said = [
    ...["screen", "ui", "look", "find_nodes"].map((name) => call(name)),
    call("send", { op: "tree" }),
    call("tap_text", { query: "nothing" }).catch(String),
    call("fill", { label: "nothing", text: "" }).catch(String),
  ];
  for (const result of await Promise.all(said)) expect(JSON.stringify(result)).toContain("•••••••");
  expect(await call("find_text", { query: "hunter" })).toEqual([]);
});

test("text after an Enter that leads to a password page is held back", async () => {
  const page = () => windowOf([field({ focused: true, password: phone.inputs.length > 0 })]);
  const phone = fakePhone({ tree: page });
  await expect(lend(phone).call("type_text", { text: "me\nsecret" })).rejects.toThrow(/Only the first part/);
  expect(phone.inputs).toMatchObject([{ s: "me\n" }]);
});

test("typing straight after a tap on an ordinary field needs no second read", { retry: 3 }, async () => {
  const { call, sent } = lend(fakePhone({ tree: () => windowOf([field({ hint: "Name" })]) }));
  await call("tap_text", { query: "Name" });
  await call("type_text", { text: "x" });
  expect(sent.filter((op) => op === "tree")).toHaveLength(1);
});

describe("fill erases nothing", () => {
  const attempt = async (fields, label) => {
    const phone = fakePhone({ tree: () => windowOf(fields.map(field)), "input.replace": () => {} });
    const error = await lend(phone).call("fill", { label, text: "x" }).catch(String);
    expect(phone.inputs.map(({ op }) => op)).not.toContain("input.replace");
    return error;
  };

  test("when the focus stays in another field", async () => {
    expect(await attempt([{ hint: "To", text: "kept", focused: true }, { hint: "Body" }], "Body")).toMatch(
      /not take the focus/,
    );
  });

  test("when the label fits several fields", async () => {
    expect(await attempt([{ hint: "First name" }, { hint: "Last name" }], "name")).toMatch(
      /several.*"First name".*"Last name"/s,
    );
  });

  test("in a disabled field", async () => {
    expect(await attempt([{ hint: "To", enabled: false }], "To")).toMatch(/disabled/);
  });
});

test("fill erases nothing when its tap lands on a key of the keyboard, among fields with no id", async () => {
  let draft = "long draft";
  const phone = fakePhone({
    tree: () => windowOf([field({ text: draft, hint: "Message", focused: true }), field({ hint: "City" })]),
    "input.tap": () => (draft += "g"),
    "input.replace": () => {},
  });
  await expect(lend(phone).call("fill", { label: "City", text: "Oslo" })).rejects.toThrow(/did not take the focus/);
  expect(phone.inputs.map(({ op }) => op)).toEqual(["input.tap"]);
});

test("fill takes a field with no id that shows a prefix once it has the focus", async () => {
  let state = {};
  const phone = fakePhone({
    tree: () => windowOf([field({ hint: "Name" }), field({ hint: "Phone", ...state })]),
    "input.tap": () => (state = { focused: true, text: "+1 " }),
    "input.replace": ({ s }) => (state.text = s),
  });
  expect(await lend(phone).call("fill", { label: "Phone", text: "555" })).toMatchObject({ hint: "Phone", text: "555" });
});
