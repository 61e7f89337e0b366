/** Time in milliseconds. A replay passes a virtual clock, so that it runs the code that runs live. */
export interface Clock {
  now(): number;
  /** Returns a function that cancels the call. */
  at(time: number, call: () => void): () => void;
}

/** All calls share one Node timer, since setting a timer is costly and each busy pane would set two on every update. */
class RealClock implements Clock {
  private readonly calls = new Set<{ at: number; call: () => void }>();
  private timer: NodeJS.Timeout | undefined;
  private dueAt = Infinity;

  now(): number {
    return performance.now();
  }

  at(at: number, call: () => void): () => void {
    const entry = { at, call };
    this.calls.add(entry);
    this.wakeBy(at);
    return () => void this.calls.delete(entry);
  }

  private wakeBy(at: number): void {
    if (at >= this.dueAt) return;
    clearTimeout(this.timer);
    this.dueAt = at;
    // Node rounds its start down, so a timer can be a millisecond early.
    this.timer = setTimeout(() => this.wake(), Math.max(0, Math.ceil(at - this.now())) + 1);
  }

  private wake(): void {
    const now = this.now();
    try {
      for (const entry of [...this.calls]) if (entry.at <= now && this.calls.delete(entry)) entry.call();
    } finally {
      this.dueAt = Infinity;
      this.wakeBy([...this.calls].reduce((soonest, { at }) => Math.min(soonest, at), Infinity));
    }
  }
}

export const realClock: Clock = new RealClock();
