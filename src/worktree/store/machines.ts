// Which machines have worktrees open in a store. A host cannot see another machine's processes, so before it deletes
// files it has to know whether there may be any.
import { lstat, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writeAtomically } from '../../store/stored-file.ts';
import { MACHINE, PROCESSES } from './owner.ts';

const PREFIX = 'used-by-';
/** A running host renews its mark every day. */
const MARK_LASTS_MS = 3 * 24 * 60 * 60 * 1000;

export const markUsedHere = (store: string): Promise<void> => writeAtomically(join(store, PREFIX + MACHINE), PROCESSES);

/** Whether a host whose processes cannot be seen from here has lately used the store. */
export async function isUsedElsewhere(store: string): Promise<boolean> {
  for (const name of await readdir(store)) {
    if (!name.startsWith(PREFIX) || name === PREFIX + MACHINE) continue;
    const mark = join(store, name);
    const found = await lstat(mark).catch(() => undefined);
    if (!found?.isFile() || Date.now() - found.mtimeMs > MARK_LASTS_MS) continue;
    if ((await readFile(mark, 'latin1').catch(() => '')) !== PROCESSES) return true;
  }
  return false;
}
