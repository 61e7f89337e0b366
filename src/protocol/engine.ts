// How V8 is set up for canopy's long-lived processes.

/** A small young generation, collected on the main thread: waking helper threads costs more than they save. */
export const heapFlags = (semiSpaceMegabytes: number): string[] => [
  `--max-semi-space-size=${semiSpaceMegabytes}`,
  '--single-threaded-gc',
  '--no-memory-reducer',
];

const THRESHOLD =
  Number.parseInt(process.versions.node, 10) >= 22
    ? { flag: '--invocation-count-for-maglev', eager: 30, usual: 400 }
    : { flag: '--interrupt-budget', eager: 3000, usual: 67_584 };
const EAGER_MS = 3000;
let relax: NodeJS.Timeout | undefined;

const setThreshold = async (value: number) =>
  (await import('node:v8')).setFlagsFromString(`${THRESHOLD.flag}=${value}`);

/**
 * V8 optimises a function after thousands of calls, which for a key's path is minutes of typing. Call this on attaching
 * and after each key. It wears off, since optimising what runs at rest costs more than it saves.
 */
export function optimiseEagerly(): void {
  if (relax) return void relax.refresh();
  void setThreshold(THRESHOLD.eager);
  relax = setTimeout(() => {
    relax = undefined;
    void setThreshold(THRESHOLD.usual);
  }, EAGER_MS).unref();
}
