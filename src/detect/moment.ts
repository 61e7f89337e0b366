/** The time of something that has not happened. */
export const NEVER = Number.NEGATIVE_INFINITY;

/** The time of one evaluation. It records the limits that are checked, so that the next one needs no polling. */
export class Moment {
  /** When the first of those limits runs out. */
  nextDeadline = Number.POSITIVE_INFINITY;

  constructor(readonly now: number) {}

  within(ms: number, since: number): boolean {
    const deadline = since + ms;
    if (deadline <= this.now) return false;
    this.nextDeadline = Math.min(this.nextDeadline, deadline);
    return true;
  }
}
