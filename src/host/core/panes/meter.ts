import { identity } from '../../../panes/processes/process-table.ts';
import type { Counted } from '../../../panes/processes/scanner.ts';

/** In a shorter interval one 10 ms clock tick would be a large share, so the previous figure is kept. */
const MIN_WINDOW_MS = 250;
const HISTORY_SECONDS = 120;

export type Metered = Counted & { cpu: number };

/** Turns one pane's cumulative CPU times into shares of a core. */
export class Meter {
  processes: Metered[] = [];
  /** A figure for each second, oldest first. */
  history: number[] = [];
  private base: { at: number; processes: Counted[] } | undefined;
  private shares = new Map<string, number>();

  get usage(): { cpu: number; memory: number; ports: number[] } {
    const total = (field: 'cpu' | 'memory') => this.processes.reduce((sum, each) => sum + each[field], 0);
    const ports = new Set(this.processes.flatMap((each) => each.ports.map(({ port }) => port)));
    return { cpu: Math.round(total('cpu')), memory: total('memory'), ports: [...ports].sort((a, b) => a - b) };
  }

  record(processes: Counted[], at: number): void {
    const { base } = this;
    const measurable = base && at - base.at >= MIN_WINDOW_MS;
    if (measurable) this.shares = sharesSince(base.processes, processes, at - base.at);
    if (measurable || !base) this.base = { at, processes };
    this.processes = processes.map((each) => ({ ...each, cpu: this.shares.get(identity(each)) ?? 0 }));
    if (!measurable) return;
    const seconds = Math.min(HISTORY_SECONDS, Math.floor(at / 1000) - Math.floor(base.at / 1000));
    this.history = [...this.history, ...Array(seconds).fill(this.usage.cpu)].slice(-HISTORY_SECONDS);
  }
}

/** The time of children that came and went between two readings counts as their parent's. */
function sharesSince(before: Counted[], now: Counted[], elapsedMs: number): Map<string, number> {
  const living = new Set(now.map(identity));
  const byPid = new Map(before.map((each) => [each.pid, each]));
  // A process that has ended has handed all its time to its nearest living ancestor, even what was counted before.
  const counted = new Map<string, number>();
  for (const each of before) {
    let heir: Counted | undefined = each;
    for (let steps = 0; heir && !living.has(identity(heir)) && steps < before.length; steps++)
      heir = byPid.get(heir.parent);
    if (heir) counted.set(identity(heir), (counted.get(identity(heir)) ?? 0) + each.cpuMs);
  }
  const share = (each: Counted) => {
    // A process that was not seen before has started since, unless it has only just come into the directory.
    const earlier = counted.get(identity(each)) ?? (each.link === 'directory' ? each.cpuMs : 0);
    return (100 * Math.max(0, each.cpuMs - earlier)) / elapsedMs;
  };
  return new Map(now.map((each) => [identity(each), share(each)]));
}
