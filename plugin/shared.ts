/**
 * One value for the whole process. A Gateway loads this module several times over, and again on a reload, so module
 * variables are not shared. Raise the version when the shape of any such value changes.
 */
export function shared<Value>(name: string, create: () => Value): Value {
  const slots = globalThis as Record<symbol, Value | undefined>;
  const key = Symbol.for(`phone-harness.v1.${name}`);
  slots[key] ??= create();
  return slots[key];
}
