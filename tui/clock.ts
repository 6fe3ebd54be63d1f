import prettyMs from "pretty-ms";

const SECOND = 1000;
const MINUTE = 60 * SECOND;

/** Words the times of one frame, and notes when the first of those words goes stale: only then is a timer needed. */
export class Clock {
  staleIn = Number.POSITIVE_INFINITY;

  /** A `still` clock gives times of day, which never tick, for screen readers and printed text. */
  constructor(
    readonly still: boolean,
    private readonly now = Date.now(),
  ) {}

  elapsed(since: number): string {
    if (this.still) return `since ${this.timeOf(since)}`;
    this.ticksEvery(SECOND);
    return stopwatch(this.now - since);
  }

  countdown(until: number): string {
    if (this.still) return `until ${this.timeOf(until)}`;
    if (until > this.now) this.ticksEvery(SECOND);
    return `${stopwatch(until - this.now)} left`;
  }

  minutesLeft(until: number): string {
    if (until <= this.now) return "no time left";
    if (this.still) return `until ${this.timeOf(until)}`;
    this.staleIn = Math.min(this.staleIn, (until - this.now) % MINUTE);
    return until - this.now < MINUTE ? "under 1m left" : `${rounded(until - this.now, MINUTE)} left`;
  }

  age(at: number): string {
    if (this.still) return `at ${this.timeOf(at)}`;
    const age = Math.max(0, this.now - at);
    const step = age < MINUTE ? 10 * SECOND : MINUTE;
    this.staleIn = Math.min(this.staleIn, step - (age % step));
    return age < step ? "just now" : `${rounded(age, step)} ago`;
  }

  /** The time of day, with the date unless it is today's. */
  timeOf(at: number): string {
    const date = new Date(at);
    const time = date.toTimeString().slice(0, 8);
    const day = date.toDateString();
    return day === new Date(this.now).toDateString() ? time : `${day.slice(4, 10)} ${time.slice(0, 5)}`;
  }

  // On the wall clock's own beat, so that fifty stopwatches cost one frame a second.
  private ticksEvery(step: number): void {
    this.staleIn = Math.min(this.staleIn, step - (this.now % step));
  }
}

export const duration = (ms: number): string => prettyMs(Math.max(0, Math.round(ms)), { unitCount: 2 });

const rounded = (ms: number, step: number): string => duration(ms - (ms % step));
const stopwatch = (ms: number): string => prettyMs(Math.max(0, ms), { colonNotation: true, secondsDecimalDigits: 0 });
