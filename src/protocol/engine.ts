// How V8 is set up for canopy's long-lived processes.

/** A small young generation, collected on the main thread: waking helper threads costs more than they save. */
export const heapFlags = (semiSpaceMegabytes: number): string[] => [
  `--max-semi-space-size=${semiSpaceMegabytes}`,
  '--single-threaded-gc',
  '--no-memory-reducer',
];

export async function finishStarting(): Promise<void> {
  // The launcher saves V8's code now, as code saved under other flags would be refused at the next start.
  (process as NodeJS.EventEmitter).emit('canopy:started');
  // By default a function is optimised after thousands of calls, which for a key's path is minutes of typing.
  const { setFlagsFromString } = await import('node:v8');
  const hasMaglev = Number.parseInt(process.versions.node, 10) >= 22;
  setFlagsFromString(hasMaglev ? '--invocation-count-for-maglev=30' : '--interrupt-budget=3000');
}
