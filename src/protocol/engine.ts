// How V8 is set up for canopy's processes.

/** A small young generation, collected on the main thread: waking helper threads costs more than they save. */
export const heapFlags = (semiSpaceMegabytes: number): string[] => [
  `--max-semi-space-size=${semiSpaceMegabytes}`,
  '--single-threaded-gc',
  '--no-memory-reducer',
];

/** How soon and how deeply a function is optimised, since each major version of Node. 24 has a quicker compiler. */
const THRESHOLDS = [
  { since: 24, flags: [{ name: 'invocation-count-for-maglev', eager: 30, usual: 400 }] },
  { since: 22, flags: [{ name: 'invocation-count-for-turbofan', eager: 60, usual: 3000 }] },
  { since: 21, flags: [] },
  {
    since: 20,
    flags: [
      { name: 'interrupt-budget', eager: 3000, usual: 67_584 },
      { name: 'ticks-before-optimization', eager: 1, usual: 3 },
      { name: 'max-inlined-bytecode-size-cumulative', eager: 3000, usual: 920 },
      { name: 'min-inlining-frequency', eager: 0.05, usual: 0.15 },
    ],
  },
];
type Level = 'eager' | 'usual';
const EAGER_MS = 3000;
const CALM_AFTER_MS = 1000;
const TIDY_EVERY_MS = 30_000;
const TIDY_AFTER_BYTES = 512 * 1024;
let typing: NodeJS.Timeout | undefined;
let level: Level = 'usual';
let calmAt = 0;

async function setThreshold(wanted: Level): Promise<void> {
  level = wanted;
  const threshold = THRESHOLDS.find(({ since }) => Number.parseInt(process.versions.node, 10) >= since);
  const { setFlagsFromString } = await import('node:v8');
  for (const flag of threshold?.flags ?? []) setFlagsFromString(`--${flag.name}=${flag[level]}`);
}

/**
 * V8 optimises a function after thousands of calls, which for a key's path is minutes of typing. Call this on attaching
 * and after each key. It wears off, since optimising what runs at rest costs more than it saves, and load suspends it.
 */
export function optimiseEagerly(): void {
  const wanted = performance.now() < calmAt ? 'usual' : 'eager';
  if (wanted !== level) void setThreshold(wanted);
  if (typing) return void typing.refresh();
  typing = setTimeout(() => {
    typing = undefined;
    void setThreshold('usual');
  }, EAGER_MS).unref();
}

/** Call on a frame that is no echo. Such frames warm most of a key's path, and eager compiling would delay keys. */
export function noteLoad(): void {
  calmAt = performance.now() + CALM_AFTER_MS;
}

/** For loops that run once: starting the optimising compiler costs more than they take. */
export async function withoutOptimising<Result>(work: () => Result): Promise<Result> {
  const { setFlagsFromString } = await import('node:v8');
  setFlagsFromString('--no-opt');
  try {
    return work();
  } finally {
    setFlagsFromString('--opt');
  }
}

/** Left alone, V8 lets garbage grow to twice what is alive, and keeps the memory. This collects it, but not mid-typing. */
export function keepHeapTidy(): void {
  let collect: (() => void) | undefined;
  let sizeWhenTidy = 0;
  const tidy = async () => {
    const v8 = await import('node:v8');
    const size = () => {
      const old = v8.getHeapSpaceStatistics().filter(({ space_name }) => !space_name.startsWith('new_'));
      return old.reduce((sum, space) => sum + space.space_used_size, v8.getHeapStatistics().external_memory);
    };
    if (typing || size() < sizeWhenTidy + TIDY_AFTER_BYTES) return;
    if (!collect) v8.setFlagsFromString('--expose-gc');
    collect ??= (await import('node:vm')).runInNewContext('gc');
    collect?.();
    sizeWhenTidy = size();
  };
  // The young generation would double now and then, up to 32 MB. This works in a client too, which gets no flags.
  void import('node:v8').then((v8) => v8.setFlagsFromString('--semi-space-growth-factor=1'));
  setInterval(tidy, TIDY_EVERY_MS).unref();
}
