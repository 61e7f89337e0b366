import type { Host } from '../host.ts';
import type { Pane } from './pane.ts';

const BUSY_MS = 300;
const QUIET_MS = 5000;

/** Feeds every pane's detector from one reading of the process table a cycle. */
export class Sampler {
  private timer: NodeJS.Timeout | undefined;
  private dueAt = Number.POSITIVE_INFINITY;
  private sampling = false;
  private readonly previous = new WeakMap<Pane, { at: number; cpuMs: number }>();

  constructor(private readonly host: Host) {
    host.on('paneAdded', (pane) => {
      const hurry = () => pane.monitor?.wantsSamples && this.sampleWithin(BUSY_MS);
      pane.on('input', hurry).on('evidence', hurry).emulator.on('change', hurry);
      this.sampleWithin(BUSY_MS);
    });
  }

  private sampleWithin(ms: number): void {
    if (this.sampling || this.dueAt <= performance.now() + ms) return;
    clearTimeout(this.timer);
    this.dueAt = performance.now() + ms;
    this.timer = setTimeout(() => void this.sample(), ms);
  }

  private async sample(): Promise<void> {
    this.sampling = true;
    this.dueAt = Number.POSITIVE_INFINITY;
    const running = () => this.host.projects.panes().filter((pane) => pane.pty);
    const roots = running().flatMap((pane) => pane.pty?.pid ?? []);
    const samples = await this.host.worker.run('sampleTrees', { roots }).catch(() => undefined);
    const at = performance.now();
    for (const pane of running()) {
      const sample = samples?.[pane.pty?.pid ?? 0];
      if (!sample) continue;
      const before = this.previous.get(pane);
      const cpu = before ? Math.max(0, Math.round((100 * (sample.cpuMs - before.cpuMs)) / (at - before.at))) : 0;
      pane.usage = { ...pane.usage, cpu };
      this.previous.set(pane, { at, cpuMs: sample.cpuMs });
      pane.monitor?.processes(sample);
    }
    this.sampling = false;
    if (running().length > 0)
      this.sampleWithin(running().some((pane) => pane.monitor?.wantsSamples) ? BUSY_MS : QUIET_MS);
  }
}
