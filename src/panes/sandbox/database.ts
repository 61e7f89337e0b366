// An agent may keep settings in the same SQLite database as its conversations. Its sandboxes then share one of their own,
// which the agent never opens outside.
import { constants, copyFile, lstat, rm, stat } from 'node:fs/promises';
import { codeOf, UserError } from '../../store/errors.ts';

const MOST_TRIES = 5;
/** The log holds what has not yet been written to the database. */
const PARTS = ['-wal', ''];

async function versionOf(database: string): Promise<string> {
  const found = await Promise.all(PARTS.map((part) => stat(database + part).catch(() => undefined)));
  return found.map((each) => `${each?.size} ${each?.mtimeMs}`).join();
}

/** The sandboxes' database starts as a copy, so that the conversations and logins so far are in it. */
export async function seedDatabase(real: string, own: string): Promise<void> {
  const [source, target] = await Promise.all([stat(real).catch(() => {}), lstat(own).catch(() => {})]);
  if (!source || target) return;
  const clear = () => Promise.all([...PARTS, '-shm'].map((part) => rm(own + part, { force: true })));
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    await clear();
    const before = await versionOf(real);
    for (const part of PARTS) {
      // A sandbox can write this folder, and an exclusive copy follows no link that it has put there.
      await copyFile(real + part, own + part, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE).catch((error) => {
        if (codeOf(error) !== 'ENOENT') throw error;
      });
    }
    if (before === (await versionOf(real))) return;
  }
  await clear();
  throw new UserError(`${real} kept changing while it was copied for the sandbox. Try again when its agent is idle.`);
}
