import { afterAll } from "vitest";
import { Inspector } from "../../src/gate/inspect/inspector.ts";
import { findPython } from "../../src/script/python.ts";

const inspector = new Inspector({ python: findPython });
afterAll(() => inspector.close());

export const inspect = (code, agentHelpers) => inspector.inspect(code, agentHelpers);
