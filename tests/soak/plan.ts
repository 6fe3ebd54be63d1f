import fc from "fast-check";

export const SESSIONS = 20;
export const PHONES = 5;
export const TAPS = 3;
const ROW = 1000;

/** Every tap of every script has a point of its own, so a phone's log says who sent what. */
const pointOf = (number, tap) => `${number % ROW}, ${Math.floor(number / ROW) * TAPS + tap}`;
export const senderOf = ({ x, y }) => ({ number: Math.floor(y / TAPS) * ROW + x, tap: y % TAPS });
export const numberIn = (text) => Number(/script (\d+)/.exec(text)?.[1]);

const weighted = (weights) =>
  fc.noBias(fc.constantFrom(...Object.entries(weights).flatMap(([name, weight]) => Array(weight).fill(name))));

const SCRIPT = fc.record({
  body: weighted({ taps: 22, reads: 4, host: 8, family: 3, crashes: 2, screenshot: 1 }),
  /** A script that does not finish by itself waits before its last tap. */
  end: weighted({ finishes: 22, timeout: 1, kill: 2 }),
  answer: weighted({ "allow-once": 14, "allow-always": 2, deny: 4 }),
  /** In a race, chat denies while the panel allows. A script too long for chat is asked in the panel alone. */
  route: weighted({ chat: 12, panel: 5, race: 2, "too long": 1 }),
  /** Mostly a session keeps to one phone, so that its grant gets used. */
  phoneShift: fc.noBias(fc.constantFrom(0, 0, 0, 0, 0, 0, 1, 2, 3, 4)),
  delayMs: fc.noBias(fc.nat(150)),
});

export const planScripts = (count, seed) =>
  fc.sample(SCRIPT, { numRuns: count, seed }).map((script, number) => ({ ...script, number }));

export const shuffled = (items, seed) =>
  fc.sample(fc.shuffledSubarray(items, { minLength: items.length }), { numRuns: 1, seed })[0];

/** A script that is not phone-only signs `witness` first, which shows that it ran even if no tap follows. */
export function codeOf({ number, body, end, route }, witness) {
  const sign = `open(${JSON.stringify(witness)}, "a").write("${number}\\n")`;
  const opening = {
    reads: "screen()",
    host: sign,
    family: `${sign}\nimport os\nos.system("setsid sleep 600 &")`,
    screenshot: "screenshot()",
  };
  const lines = [
    `print("script ${number}")`,
    opening[body],
    `tap(${pointOf(number, 0)})`,
    "wait(0.02)",
    `tap(${pointOf(number, 1)})`,
    end !== "finishes" && "wait(60)",
    `tap(${pointOf(number, 2)})`,
    body === "crashes" && "1 / 0",
    route === "too long" && `# ${"long ".repeat(100)}`,
  ];
  return lines.filter(Boolean).join("\n");
}
