import { byteSize } from '../../../text/words.ts';
import { SHORTAGES, type Shortage } from '../../core/profile.ts';
import type { MachineState } from './machine.ts';

/** A shortage begins at once, and ends when it has been gone this long. */
const CALM_MS = 30_000;
/** Each pair has the threshold at which a shortage begins, and the milder one that keeps it going. */
const WORKTREES = { begins: 12, lasts: 10 };
const STALLED_PERCENT = { begins: 10, lasts: 2 };
const MEMORY_MARGIN = { begins: 0, lasts: 5 };

export interface Conditions extends MachineState {
  worktrees: number;
  lowMemoryPercent: number;
}

/** Each test returns the reason why its shortage applies, if it does. */
const TESTS: Record<Shortage, (conditions: Conditions, stage: 'begins' | 'lasts') => string | false> = {
  crowded: ({ worktrees }, stage) => worktrees >= WORKTREES[stage] && `${worktrees} worktrees are in use`,
  battery: ({ onBattery }) => onBattery && 'the machine runs on its battery',
  'low-memory'({ memory, stalled, lowMemoryPercent }, stage) {
    if (memory && (100 * memory.available) / memory.total < lowMemoryPercent + MEMORY_MARGIN[stage]) {
      const whose = memory.limited ? "the control group's" : "the machine's";
      return `${byteSize(memory.available)} of ${whose} ${byteSize(memory.total)} of memory is available`;
    }
    return stalled >= STALLED_PERCENT[stage] && `programs wait for memory ${Math.round(stalled)}% of the time`;
  },
};

/** Tracks what the machine is short of, with hysteresis so that a figure near a threshold changes nothing. */
export class Pressure {
  private readonly active = new Map<Shortage, { reason: string; seenAt: number; easing: boolean }>();

  observe(conditions: Conditions, now: number): void {
    for (const shortage of SHORTAGES) {
      const before = this.active.get(shortage);
      const reason = TESTS[shortage](conditions, before ? 'lasts' : 'begins');
      if (reason) this.active.set(shortage, { reason, seenAt: now, easing: false });
      else if (before && now - before.seenAt < CALM_MS) before.easing = true;
      else this.active.delete(shortage);
    }
  }

  /** The shortages that apply, mildest first. */
  get current(): { shortage: Shortage; reason: string }[] {
    return SHORTAGES.flatMap((shortage) => {
      const { reason, easing } = this.active.get(shortage) ?? {};
      return reason ? { shortage, reason: easing ? `until a moment ago, ${reason}` : reason } : [];
    });
  }

  /** Whether memory was short at the latest look, and not merely a moment ago. */
  get shortOfMemory(): boolean {
    return this.active.get('low-memory')?.easing === false;
  }
}
