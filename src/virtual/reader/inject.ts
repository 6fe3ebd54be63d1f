import * as z from "zod/mini";
import { pause } from "../conditions.ts";
import { keyName, pressKeys, setText } from "../ui/keys.ts";
import { tap, trace } from "../ui/touch.ts";
import type { Ui } from "../ui/ui.ts";
import { contains, flatten } from "../ui/view.ts";
import { focusedWindow } from "../ui/windows.ts";
import { type Headers, LateRefusal, Refusal, type Session } from "./protocol.ts";

const MAX_KEY_CODE = 316;
const MAX_GESTURE_MS = 120_000;

const point = { x: z.number(), y: z.number() };
const Input = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("tap"), ...point }),
  z.object({ kind: z.literal("key"), keyCode: z.int() }),
  z.object({ kind: z.literal("fill"), ...point, text: z.string() }),
]);
const Pointer = z.object({ pointerId: z.int(), samples: z.array(z.object({ offsetMs: z.int(), ...point })) });
const Plan = z.object({
  protocol: z.literal("android-touch-plan-v1"),
  kind: z.literal("swipe"),
  durationMs: z.int(),
  pointers: z.tuple([Pointer]),
});

export async function input(session: Session, payload: unknown): Promise<Headers> {
  const { ui, conditions } = session.device;
  const inject = prepare(ui, Input.parse(payload));
  if (conditions.strikes("readerRefusesInput"))
    throw new Refusal("IllegalStateException", "UiAutomation not connected");
  await conditions.spend("readerCall");
  // UiAutomation lets window animations finish before it injects.
  await pause(Math.max(ui.slideEnd - performance.now() + 1, conditions.faults.stuckAnimationMs ?? 0));
  await unlessCrashing(session, inject);
  return {};
}

export async function gesture(session: Session, payload: unknown): Promise<Headers> {
  const { ui, conditions } = session.device;
  const { kind, durationMs, pointers } = Plan.parse(payload);
  const samples = pointers[0].samples.map(({ offsetMs, x, y }) => ({ x, y, at: offsetMs }));
  demand(durationMs >= 0 && durationMs <= MAX_GESTURE_MS, "durationMs must be between 0 and 120000");
  demand(pointers[0].pointerId === 0, "Planned pointer ids must be ordered from 0");
  demand(samples.length >= 2, "Planned pointer path requires at least two samples");
  const rising = samples.every(({ at }, index) => at > (samples[index - 1]?.at ?? -1));
  demand(rising, "Planned sample offsets must be strictly increasing");
  demand(
    samples[0]?.at === 0 && samples.at(-1)?.at === durationMs,
    "Pointer path must start at 0 and end at durationMs",
  );

  const start = performance.now();
  await conditions.spend("readerCall");
  await unlessCrashing(session, () => trace(ui, samples));
  return { kind, injectedEvents: samples.length + 1, elapsedMs: Math.round(performance.now() - start) };
}

/** Refuses a request that cannot work, or gives the function that injects it. */
function prepare(ui: Ui, request: z.infer<typeof Input>): () => void {
  if (request.kind === "key") {
    demand(request.keyCode >= 0 && request.keyCode <= MAX_KEY_CODE, "Invalid key code");
    return () => pressKeys(ui, keyName(String(request.keyCode)));
  }
  const { x, y } = request;
  demand(x >= 0 && y >= 0, "Invalid tap coordinates");
  if (request.kind === "tap") return () => tap(ui, x, y);

  const views = ui.asleep ? [] : flatten(focusedWindow(ui).root);
  const field = views.find((view) => view.field && view.visible && contains(view.bounds, x, y))?.field;
  if (!field) throw new Refusal("IllegalStateException", "No editable field at the fill point");
  return () => {
    tap(ui, x, y);
    if (ui.conditions.faults.setTextRefused)
      throw new LateRefusal("IllegalStateException", "Field text replacement was refused");
    setText(ui, field, request.text);
  };
}

async function unlessCrashing(session: Session, inject: () => void | Promise<void>): Promise<void> {
  const { conditions } = session.device;
  if (conditions.strikes("readerCrashBeforeInput")) session.kill();
  if (!session.alive) return;
  await inject();
  if (conditions.strikes("readerCrashAfterInput")) session.kill();
}

function demand(condition: boolean, complaint: string): void {
  if (!condition) throw new Refusal("IllegalArgumentException", complaint);
}
