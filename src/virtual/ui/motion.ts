/** Something that comes to rest over a `distance`. */
export interface Motion {
  distance: number;
  start: number;
  end: number;
}

export function motion(distance: number, duration: number): Motion {
  const start = performance.now();
  return { distance, start, end: start + duration };
}

/** The distance still to go; never 0 before the end. */
export function remaining(moving: Motion | undefined): number {
  const now = performance.now();
  if (!moving || now >= moving.end) return 0;
  return (
    Math.sign(moving.distance) *
    Math.ceil((Math.abs(moving.distance) * (moving.end - now)) / (moving.end - moving.start))
  );
}
