// A git that is killed leaves its locks on the store's refs. They name no owner, and may be another machine's.
import { lstatSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';

/** A live git holds a lock for a moment. This is timed here, since another machine's clock may be off. */
const WATCH_MS = 10_000;
/** No clock is off by so much, so a lock of this age need not be watched. */
const SURELY_STALE_MS = 24 * 3600_000;

const statOf = (file: string) => lstatSync(file, { throwIfNoEntry: false });

/** Waits for the locks that are there now to go, and deletes those that do not. */
export async function outwaitLocks(store: string): Promise<void> {
  const refs = readdirSync(join(store, 'refs'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name.endsWith('.lock'))
    .map(({ parentPath, name }) => join(parentPath, name));
  const locks = [...refs, join(store, 'packed-refs.new'), join(store, 'packed-refs.lock')].flatMap((file) => {
    const found = statOf(file);
    return found ? { file, found } : [];
  });
  const held = () => locks.filter(({ file, found }) => statOf(file)?.ctimeMs === found.ctimeMs);
  const mayBeLive = () => held().some(({ found }) => Date.now() - found.mtimeMs < SURELY_STALE_MS);
  for (const deadline = performance.now() + WATCH_MS; mayBeLive() && performance.now() < deadline; ) await delay(100);
  for (const { file } of held()) rmSync(file, { force: true });
}
