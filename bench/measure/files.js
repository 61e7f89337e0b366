import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const TIMEOUT_MS = 300_000;

/** Waits for the files with which panes say that they have finished, on screen or not. */
export async function waitForFiles({ home }, names) {
  const deadline = performance.now() + TIMEOUT_MS;
  for (const name of names) {
    while (!existsSync(join(home, name))) {
      if (performance.now() > deadline) throw new Error(`${name} did not finish printing`);
      await sleep(50);
    }
  }
}
