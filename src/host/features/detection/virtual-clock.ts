import type { Clock } from '../../../panes/clock.ts';

/** Time that passes only when it is told to. */
export class VirtualClock implements Clock {
  private time = 0;
  private readonly timers = new Set<{ at: number; call: () => void }>();

  now(): number {
    return this.time;
  }

  at(time: number, call: () => void): () => void {
    const timer = { at: Math.max(this.time, time), call };
    this.timers.add(timer);
    return () => void this.timers.delete(timer);
  }

  /** Runs the timers that fall due on the way, in order. */
  advanceTo(time: number): void {
    for (;;) {
      const [next] = [...this.timers].filter(({ at }) => at <= time).sort((a, b) => a.at - b.at);
      if (!next) break;
      this.timers.delete(next);
      this.time = next.at;
      next.call();
    }
    this.time = Math.max(this.time, time);
  }
}
