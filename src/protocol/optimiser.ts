// When V8 optimises canopy's code.

/** How soon and how deeply a function is optimised, since each major version of Node. 24 has a quicker compiler. */
const THRESHOLDS = [
  { since: 24, flags: [{ name: 'invocation-count-for-maglev', eager: 30, usual: 400 }] },
  { since: 22, flags: [{ name: 'invocation-count-for-turbofan', eager: 60, usual: 3000 }] },
  { since: 21, flags: [] },
  {
    since: 20,
    flags: [
      // A function keeps the budget that it was last given, so that stays small, and the usual count of ticks is scaled up.
      { name: 'interrupt-budget', eager: 3000, usual: 3000 },
      { name: 'ticks-before-optimization', eager: 1, usual: 66 },
      { name: 'bytecode-size-allowance-per-tick', eager: 150, usual: 6 },
      { name: 'max-bytecode-size-for-early-opt', eager: 81, usual: 0 },
      { name: 'max-inlined-bytecode-size-cumulative', eager: 3000, usual: 920 },
      { name: 'min-inlining-frequency', eager: 0.05, usual: 0.15 },
    ],
  },
];
type Level = 'eager' | 'usual';
const EAGER_MS = 3000;
const CALM_AFTER_MS = 1000;
let typing: NodeJS.Timeout | undefined;
let level: Level | undefined;
let calmAt = 0;

async function setThreshold(wanted: Level): Promise<void> {
  level = wanted;
  const threshold = THRESHOLDS.find(({ since }) => Number.parseInt(process.versions.node, 10) >= since);
  const { setFlagsFromString } = await import('node:v8');
  for (const flag of threshold?.flags ?? []) setFlagsFromString(`--${flag.name}=${flag[level]}`);
}

/** For a process that runs long before its first key: what runs until then can be optimised as soon as the rest. */
export const optimiseAsUsual = (): Promise<void> => setThreshold('usual');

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
    void optimiseAsUsual();
  }, EAGER_MS).unref();
}

/** Call on a frame that is no echo. Such frames warm most of a key's path, and eager compiling would delay keys. */
export function noteLoad(): void {
  calmAt = performance.now() + CALM_AFTER_MS;
}

/** For loops that run once: starting TurboFan costs more than they take. Node 24's quicker compiler stays on. */
export async function withoutOptimising<Result>(work: () => Result): Promise<Result> {
  const { setFlagsFromString } = await import('node:v8');
  setFlagsFromString('--no-opt');
  try {
    return work();
  } finally {
    setFlagsFromString('--opt');
  }
}

/** True from a key or an attach until the eagerness wears off. */
export const isTyping = (): boolean => typing !== undefined;
