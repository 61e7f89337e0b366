/** Each run is followed by a pause this many times as long, so that a slow repository is polled less often. */
const REST_FACTOR = 10;

/** Runs a task on request, and at intervals while its result is on screen. Two runs never overlap. */
export class Poller {
  private running: Promise<void> | undefined;
  private queued: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private dueAt = 0;

  constructor(
    private readonly everyMs: number,
    private readonly polled: { task(): Promise<void>; isShown(): boolean },
  ) {}

  /** Resolves after a run that began no earlier than this call. */
  run(): Promise<void> {
    if (this.running) {
      this.queued ??= this.running.then(() => {
        this.queued = undefined;
        return this.run();
      });
      return this.queued;
    }
    const began = performance.now();
    this.running = this.polled.task().finally(() => {
      this.running = undefined;
      this.dueAt = performance.now() + Math.max(this.everyMs, REST_FACTOR * (performance.now() - began));
    });
    return this.running;
  }

  /** Call this when drawing. Returns whether a run was missed while the result was out of sight. */
  keepPolling(): boolean {
    if (this.timer) return false;
    const { isShown } = this.polled;
    const overdue = performance.now() > this.dueAt && !this.running;
    const tick = async () => {
      if (isShown() && !this.running && performance.now() >= this.dueAt) await this.run();
      this.timer = isShown() ? setTimeout(tick, this.everyMs / 2).unref() : undefined;
    };
    this.timer = setTimeout(tick, 0);
    return overdue;
  }
}
