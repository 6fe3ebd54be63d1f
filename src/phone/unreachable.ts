import type { HarnessError } from "../errors.ts";
import type { OpName, OpResult, Phone } from "./phone.ts";

/** Stands for a phone that cannot be reached: a script may ask for its state, and anything else raises `cause`. */
export function unreachablePhone(id: string, state: string, cause: HarnessError): Phone {
  const answers: { [Name in OpName]?: OpResult<Name> } = {
    "session.state": state,
    "session.detail": cause.message,
    "screen.bounds": null,
  };
  // Every op counts as offered, so that a script gets the cause rather than "unsupported".
  const ops = Object.assign(new Set(Object.keys(answers) as OpName[]), { has: () => true });
  return {
    id,
    backend: "android",
    ops,
    async send<Name extends OpName>(op: Name): Promise<OpResult<Name>> {
      if (op in answers) return answers[op];
      throw cause;
    },
    release: async () => {},
  };
}
