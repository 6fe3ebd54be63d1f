/** Sets a key as the map's newest, and forgets the oldest once there are more than `limit`. */
export function remember<Value>(map: Map<string, Value>, key: string, value: Value, limit: number): Value {
  map.delete(key);
  map.set(key, value);
  const [oldest = key] = map.keys();
  if (map.size > limit) map.delete(oldest);
  return value;
}
