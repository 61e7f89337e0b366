// Keeps a long-lived process's memory close to what is alive in it.

/** A collection takes tens of milliseconds, so it waits until the process has had nothing to do for this long. */
const REST_MS = 2500;
/** There is this long between collections. A process that never rests has one this often, unless the user is typing. */
const TIDY_EVERY_MS = 30_000;
/** What a new host or worker compiles in this time goes into the launcher's cache. */
const FIRST_REQUESTS_MS = 1000;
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

let collect: (() => void) | undefined;
let tidySize = 0;

async function collectGarbage(): Promise<boolean> {
  const v8 = await import('node:v8');
  const measure = () => {
    const old = v8.getHeapSpaceStatistics().filter(({ space_name }) => !space_name.startsWith('new_'));
    const used = old.reduce((sum, space) => sum + space.space_used_size, 0);
    const held = old.reduce((sum, space) => sum + space.physical_space_size, 0);
    return { size: used + v8.getHeapStatistics().external_memory, waste: 1 - used / held };
  };
  if (measure().size < tidySize + TIDY_AFTER_BYTES) return false;
  if (!collect) v8.setFlagsFromString('--expose-gc');
  collect ??= (await import('node:vm')).runInNewContext('gc');
  collect?.();
  // V8 keeps a page for a few survivors. Moving them takes longer, so it follows a collection that left much unused.
  await new Promise(setImmediate);
  if (measure().waste > MOST_WASTE) {
    v8.setFlagsFromString('--compact-on-every-full-gc');
    collect?.();
    v8.setFlagsFromString('--no-compact-on-every-full-gc');
  }
  tidySize = measure().size;
  return true;
}

let lastKeyAt: (() => number) | undefined;
let workedAt = 0;
let tidiedAt = Number.NEGATIVE_INFINITY;
let isDue = false;

function lookAfter(ms: number, dueSince: number): void {
  setTimeout(async () => {
    const now = performance.now();
    const busyAt = now - dueSince < TIDY_EVERY_MS ? workedAt : (lastKeyAt?.() ?? 0);
    const waitMs = Math.max(busyAt + REST_MS, tidiedAt + TIDY_EVERY_MS) - now;
    if (waitMs > 0) return lookAfter(waitMs, dueSince);
    if (await collectGarbage()) tidiedAt = now;
    isDue = false;
  }, ms).unref();
}

/** Call on doing anything that may leave garbage. Without such calls, no timer runs. */
export function noteWork(): void {
  workedAt = performance.now();
  if (isDue || !lastKeyAt) return;
  isDue = true;
  lookAfter(REST_MS, workedAt);
}

/**
 * Left alone, V8 lets garbage grow to twice what is alive, and keeps the memory. From now on it is collected after work.
 * `typedAt` gives the time of the user's last key, by `performance.now()`.
 */
export function keepHeapTidy(typedAt = () => Number.NEGATIVE_INFINITY): void {
  // The launcher now saves what V8 has compiled. Saved under other flags, it would be refused at the next start.
  (process as NodeJS.EventEmitter).emit('canopy:started');
  lastKeyAt = typedAt;
  // The young generation would double now and then, up to 32 MB. This works in a client too, which gets no flags.
  void import('node:v8').then((v8) => v8.setFlagsFromString('--semi-space-growth-factor=1'));
  noteWork();
}

/** As `keepHeapTidy`, for a process whose start goes on with the requests for which it was started. */
export function keepHeapTidySoon(typedAt?: () => number): void {
  setTimeout(() => keepHeapTidy(typedAt), FIRST_REQUESTS_MS).unref();
}
