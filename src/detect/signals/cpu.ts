import { NEVER } from '../moment.ts';

/** Shares of one core. Idle agents stay under the lower one. */
const BUSY_ABOVE = 0.2;
const CALM_BELOW = 0.08;
/** Over less than this, one 10 ms tick would be a large share. */
const WINDOW_MS = 400;

/** Whether a process tree is computing, with two thresholds so that a load near one of them does not flicker. */
export class CpuLoad {
  share = 0;
  busy = false;
  sampledAt = NEVER;
  /** The start of the span that `share` covers. */
  measuredFrom = NEVER;
  private samples: { at: number; cpuMs: number }[] = [];

  sample(cpuMs: number, now: number): void {
    this.sampledAt = now;
    const from = this.samples.findLastIndex(({ at }) => now - at >= WINDOW_MS);
    const base = this.samples[from];
    this.samples = [...this.samples.slice(Math.max(0, from)), { at: now, cpuMs }];
    // The total falls when a process leaves the tree unreaped, which says nothing about the load.
    if (!base || cpuMs < base.cpuMs) return;
    this.measuredFrom = base.at;
    this.share = (cpuMs - base.cpuMs) / (now - base.at);
    this.busy = this.share >= (this.busy ? CALM_BELOW : BUSY_ABOVE);
  }
}
