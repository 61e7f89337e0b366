import { visibleText } from '../../terminal/visible-text.ts';
import { NEVER } from '../moment.ts';
import { Keys } from './keys.ts';
import { Motion } from './motion.ts';

/** The two thresholds, as shares of one core. Idle agents stay under the lower one. */
const BUSY_ABOVE = 0.2;
const CALM_BELOW = 0.08;
/** The shortest span that is measured. In a shorter one, a single 10 ms clock tick would be a large share. */
const WINDOW_MS = 400;

/** Whether a process tree is computing, with two thresholds so that a load near one of them does not flicker. */
class CpuLoad {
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

export interface Report {
  state: 'working' | 'blocked' | 'idle';
  message: string | null;
  at: number;
}

const STATES = new Map<string | undefined, Report['state']>([
  ['working', 'working'],
  ['blocked', 'blocked'],
  ['idle', 'idle'],
  ['done', 'idle'],
  ['error', 'idle'],
]);
const MAX_RECORDS = 64;
const MAX_MESSAGE_LENGTH = 200;
const MAIN = '';

/** A program's own status reports (OSC 7501): one for the program, and one for each sub-task that has an id. */
class Reports {
  private readonly records = new Map<string, Report>();

  receive(payload: string, now: number): void {
    const fields = new Map([...payload.matchAll(/(\w+)=([^:]*)/g)].map(([, name, value]) => [name, value]));
    const id = fields.get('id') ?? MAIN;
    const state = STATES.get(fields.get('state'));
    if (fields.get('state') === 'clear') {
      for (const key of this.records.keys()) {
        if (id === MAIN || key === id || key.startsWith(`${id}/`)) this.records.delete(key);
      }
    } else if (state && (id === MAIN || this.records.has(id) || this.records.size < MAX_RECORDS)) {
      const text = Buffer.from(fields.get('msg') ?? '', 'base64').toString();
      const message = visibleText(text.replace(/\s+/g, ' ').trim().slice(0, MAX_MESSAGE_LENGTH)) || null;
      this.records.set(id, { state, message, at: now });
    }
  }

  /** The report that counts. A sub-task's report counts only while it is blocked, since it then needs the user too. */
  get current(): Report | undefined {
    return [...this.records.values()].find(({ state }) => state === 'blocked') ?? this.records.get(MAIN);
  }

  memory(): [id: string, report: Omit<Report, 'at'>][] {
    return [...this.records].map(([id, { state, message }]) => [id, { state, message }]);
  }

  resume(memory: ReturnType<Reports['memory']>, at: number): void {
    for (const [id, report] of memory) this.records.set(id, { ...report, at });
  }

  forget(report?: Report): void {
    for (const [id, record] of this.records) if (!report || record === report) this.records.delete(id);
  }
}

/** The evidence that builds up over time, as opposed to what one screen says. */
export class Signals {
  readonly keys = new Keys();
  readonly motion = new Motion();
  readonly cpu = new CpuLoad();
  readonly reports = new Reports();
  /** Whether bracketed pastes are asked for, as a shell's line editor does only while it reads a command. */
  pasteMode: 'never' | 'on' | 'off' = 'never';
}
