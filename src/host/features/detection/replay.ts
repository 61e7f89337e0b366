import type { Agent } from '../../../agents/agent.ts';
import type { State } from '../../../detect/verdict.ts';
import type { Clock } from '../../../panes/clock.ts';
import { Emulator } from '../../../panes/emulator/emulator.ts';
import { PaneMonitor } from '../../core/panes/monitor.ts';
import { readCast } from './cast-reader.ts';

export interface StateChange {
  /** In seconds. */
  at: number;
  state: State;
  reason: string;
}

interface ReplayOptions {
  file: string;
  agent: Agent | 'generic';
  agents: () => Iterable<Agent>;
}

/** The last screen is left standing this long, so that it gets its verdict too. */
const AFTERMATH_MS = 3000;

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

/** Runs a recording through the live detector, on a virtual clock. */
export async function replay({ file, agent, agents }: ReplayOptions): Promise<StateChange[]> {
  const clock = new VirtualClock();
  const emulator = new Emulator({ cols: 80, rows: 24, clock });
  const changes: StateChange[] = [];
  const note = () => {
    const { state, reason } = monitor.verdict;
    if (state !== changes.at(-1)?.state) changes.push({ at: Math.round(clock.now()) / 1000, state, reason });
  };
  const monitor = new PaneMonitor({ emulator, clock, program: agent, agents, onChange: note });
  note();
  try {
    for await (const event of readCast(file)) {
      clock.advanceTo(event.ms);
      if (event.code === 'o') emulator.write(event.data);
      else if (event.code === 'i') monitor.input(event.data);
      else if (event.code === 'c') monitor.processes({ cpuMs: event.cpuMs, foreground: null, commands: [] });
      else if (event.code === 'r') {
        emulator.resize(event.cols, event.rows);
        if (event.ms > 0) monitor.resized();
      }
    }
    clock.advanceTo(clock.now() + AFTERMATH_MS);
    return changes;
  } finally {
    monitor.dispose();
    emulator.dispose();
  }
}
