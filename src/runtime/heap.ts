// Keeps a long-lived process's memory close to what is alive in it.

/** Starting leaves much garbage, so the first look comes early. Looks that find none become ever rarer. */
const LOOK_AFTER_MS = { first: 8000, usual: 30_000, most: 600_000, soon: 1000 };
/** A collection takes tens of milliseconds, so it waits until the keys have rested this long. */
const KEYS_REST_MS = 3000;
const TIDY_AFTER_BYTES = 512 * 1024;
/** The share of the old generation's pages that may lie unused. */
const MOST_WASTE = 0.1;

/** A small young generation, collected on the main thread. More helper threads would take memory, and a key's core. */
export const heapFlags = (semiSpaceMegabytes: number): string[] => [
  `--max-semi-space-size=${semiSpaceMegabytes}`,
  '--single-threaded-gc',
  '--no-memory-reducer',
  '--v8-pool-size=1',
];

/**
 * Left alone, V8 lets garbage grow to twice what is alive, and keeps the memory. This collects it.
 * `typedAt` gives the time of the user's last key, by `performance.now()`.
 */
export function keepHeapTidy(typedAt = () => Number.NEGATIVE_INFINITY): void {
  let collect: (() => void) | undefined;
  let whenTidy = { size: 0, waste: 0 };
  let compacted = false;
  /** Resolves to the time until the next look. */
  const tidy = async (waitedMs: number): Promise<number> => {
    if (performance.now() - typedAt() < KEYS_REST_MS) return KEYS_REST_MS;
    const v8 = await import('node:v8');
    const measure = () => {
      const old = v8.getHeapSpaceStatistics().filter(({ space_name }) => !space_name.startsWith('new_'));
      const used = old.reduce((sum, space) => sum + space.space_used_size, 0);
      const held = old.reduce((sum, space) => sum + space.physical_space_size, 0);
      return { size: used + v8.getHeapStatistics().external_memory, waste: 1 - used / held };
    };
    // V8 keeps a page for a few survivors. Moving them takes longer, so it follows a collection that left much unused.
    const compact = !compacted && whenTidy.waste > MOST_WASTE;
    if (!compact && measure().size < whenTidy.size + TIDY_AFTER_BYTES)
      return Math.min(Math.max(2 * waitedMs, LOOK_AFTER_MS.usual), LOOK_AFTER_MS.most);
    if (!collect) v8.setFlagsFromString('--expose-gc');
    collect ??= (await import('node:vm')).runInNewContext('gc');
    if (compact) v8.setFlagsFromString('--compact-on-every-full-gc');
    collect?.();
    v8.setFlagsFromString('--no-compact-on-every-full-gc');
    whenTidy = measure();
    compacted = compact;
    return !compact && whenTidy.waste > MOST_WASTE ? LOOK_AFTER_MS.soon : LOOK_AFTER_MS.usual;
  };
  const lookAfter = (ms: number): unknown => setTimeout(() => tidy(ms).then(lookAfter), ms).unref();
  // The young generation would double now and then, up to 32 MB. This works in a client too, which gets no flags.
  void import('node:v8').then((v8) => v8.setFlagsFromString('--semi-space-growth-factor=1'));
  lookAfter(LOOK_AFTER_MS.first);
}
