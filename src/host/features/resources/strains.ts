import { byteSize } from '../../../protocol/processes.ts';
import { STRAINS, type Strain } from '../../core/profile.ts';
import type { MachineState } from './machine.ts';

/** A strain begins at once, and ends when it has been gone this long. */
const CALM_MS = 30_000;
/** Each pair is where a strain begins, and what keeps it going once it has. */
const WORKTREES = { begins: 12, lasts: 10 };
const STALLED_PERCENT = { begins: 10, lasts: 2 };
const MEMORY_MARGIN = { begins: 0, lasts: 5 };

export interface Conditions extends MachineState {
  worktrees: number;
  lowMemoryPercent: number;
}

/** Each gives the reason why its strain applies, if it does. */
const TESTS: Record<Strain, (conditions: Conditions, stage: 'begins' | 'lasts') => string | false> = {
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

/** Which strains the machine is under, with hysteresis so that a figure near a threshold changes nothing. */
export class Strains {
  private readonly active = new Map<Strain, { reason: string; seenAt: number; easing: boolean }>();

  observe(conditions: Conditions, now: number): void {
    for (const strain of STRAINS) {
      const before = this.active.get(strain);
      const reason = TESTS[strain](conditions, before ? 'lasts' : 'begins');
      if (reason) this.active.set(strain, { reason, seenAt: now, easing: false });
      else if (before && now - before.seenAt < CALM_MS) before.easing = true;
      else this.active.delete(strain);
    }
  }

  /** Mildest first. */
  get current(): { strain: Strain; reason: string }[] {
    return STRAINS.flatMap((strain) => {
      const { reason, easing } = this.active.get(strain) ?? {};
      return reason ? { strain, reason: easing ? `until a moment ago, ${reason}` : reason } : [];
    });
  }

  /** At the latest look, and not merely of late. */
  get shortOfMemory(): boolean {
    return this.active.get('low-memory')?.easing === false;
  }
}
