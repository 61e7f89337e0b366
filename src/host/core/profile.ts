/** How much canopy spends on itself. In every figure but `historyInMemory`, more is cheaper. */
export interface Profile {
  /** The shortest time between two frames. The echo of a key does not wait for it. */
  frameMs: number;
  /** Lines of each pane's history that are held in memory. Older ones are read from disk. */
  historyInMemory: number;
  /** The time between readings of the process table while a pane works, and while none does. */
  busySampleMs: number;
  quietSampleMs: number;
  /** The time from a change to a worktree's files to its scan. */
  gitSettleMs: number;
  /** The time between scans of a worktree in which no change was noticed. */
  gitPollMs: number;
}

const NORMAL: Profile = {
  frameMs: 33,
  historyInMemory: 5000,
  busySampleMs: 500,
  quietSampleMs: 5000,
  gitSettleMs: 250,
  gitPollMs: 120_000,
};

/** What each kind of shortage changes, mildest first. Where two change the same figure, the later one wins. */
const SAVINGS = {
  crowded: { historyInMemory: 2000, gitSettleMs: 400, gitPollMs: 300_000 },
  battery: { frameMs: 66, busySampleMs: 1000, quietSampleMs: 15_000, gitSettleMs: 1000, gitPollMs: 600_000 },
  'low-memory': { frameMs: 66, historyInMemory: 200, gitSettleMs: 1000, gitPollMs: 600_000 },
} satisfies Record<string, Partial<Profile>>;

export type Shortage = keyof typeof SAVINGS;
export const SHORTAGES = Object.keys(SAVINGS) as Shortage[];

let current = NORMAL;

/** Call this at each use, because the profile changes while the host runs. */
export const currentProfile = (): Profile => current;

export function adaptTo(shortages: readonly Shortage[]): void {
  const savings = SHORTAGES.filter((shortage) => shortages.includes(shortage)).map((shortage) => SAVINGS[shortage]);
  current = Object.assign({}, NORMAL, ...savings);
}
