// Keeps a long-lived process's memory close to what is alive in it.

const TIDY_EVERY_MS = 30_000;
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

/** Left alone, V8 lets garbage grow to twice what is alive, and keeps the memory. This collects it. */
export function keepHeapTidy(): void {
  let collect: (() => void) | undefined;
  let whenTidy = { size: 0, waste: 0 };
  let compacted = false;
  const tidy = async () => {
    const v8 = await import('node:v8');
    const measure = () => {
      const old = v8.getHeapSpaceStatistics().filter(({ space_name }) => !space_name.startsWith('new_'));
      const used = old.reduce((sum, space) => sum + space.space_used_size, 0);
      const held = old.reduce((sum, space) => sum + space.physical_space_size, 0);
      return { size: used + v8.getHeapStatistics().external_memory, waste: 1 - used / held };
    };
    // V8 keeps a page for a few survivors. Moving them takes longer, so it follows a collection that left much unused.
    const compact = !compacted && whenTidy.waste > MOST_WASTE;
    if (!compact && measure().size < whenTidy.size + TIDY_AFTER_BYTES) return;
    if (!collect) v8.setFlagsFromString('--expose-gc');
    collect ??= (await import('node:vm')).runInNewContext('gc');
    if (compact) v8.setFlagsFromString('--compact-on-every-full-gc');
    collect?.();
    v8.setFlagsFromString('--no-compact-on-every-full-gc');
    whenTidy = measure();
    compacted = compact;
  };
  // The young generation would double now and then, up to 32 MB. This works in a client too, which gets no flags.
  void import('node:v8').then((v8) => v8.setFlagsFromString('--semi-space-growth-factor=1'));
  setInterval(tidy, TIDY_EVERY_MS).unref();
}
