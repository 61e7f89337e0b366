// The last step of every change and removal: of the files that were moved aside, those that git holds are deleted.
import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, readlinkSync, type Stats, statSync, unlinkSync } from 'node:fs';
import { rmdir, unlink } from 'node:fs/promises';
import { setImmediate as breathe } from 'node:timers/promises';
import { EXECUTABLE, SYMLINK } from '../git/objects.ts';
import { directoriesOf, toRaw } from '../git/raw-path.ts';
import { isPrivate } from './permissions.ts';

const [OWNER_WRITE, OWNER_EXECUTE] = [0o200, 0o100];
/** How far a file's time may lag behind its last change, on a disk that keeps fractions of a second and on one that does not. */
const CLOCK_TICK_MS = { fine: 50, coarse: 2000 };
/** The worker gets to answer this often. */
const BATCH_MS = 10;
const SLOW_DELETION_MS = 0.2;
const MOST_SLOW_DELETIONS = 200;
const LANES = 8;

export interface Copy {
  id: string;
  /** Given for a file that is to come back exactly as it is, which then stays unless it has this mode and size. */
  exactly?: { mode: string; size: number };
}

/** Git hashes a larger file, so that the worker goes on answering. No revert is of one. */
const LARGEST_READ = 100 * 2 ** 20;

/** By its bytes, with no filter. */
function hasBlobId(file: Buffer, id: string): boolean {
  const found = lstatSync(file);
  if ((!found.isSymbolicLink() && !found.isFile()) || found.size > LARGEST_READ) return false;
  const bytes = found.isSymbolicLink() ? readlinkSync(file, 'buffer') : readFileSync(file);
  return (
    createHash(id.length === 40 ? 'sha1' : 'sha256')
      .update(`blob ${bytes.length}\0`)
      .update(bytes)
      .digest('hex') === id
  );
}

function hasMode(found: Stats, mode: string, folderMode: number): boolean {
  if (mode === SYMLINK) return found.isSymbolicLink();
  const isExecutable = (found.mode & OWNER_EXECUTE) !== 0;
  return (
    found.isFile() &&
    !isPrivate(found.mode, folderMode) &&
    (found.mode & OWNER_WRITE) !== 0 &&
    isExecutable === (mode === EXECUTABLE)
  );
}

function isOlder({ ctimeMs }: Stats, since: number): boolean {
  const tick = ctimeMs % 1000 === 0 ? CLOCK_TICK_MS.coarse : CLOCK_TICK_MS.fine;
  return ctimeMs < since - tick;
}

/** A file whose time was set by hand may hide a change from git, so that too is read. */
const isUntouched = (found: Stats, since: number): boolean => isOlder(found, since) && found.ctimeMs === found.mtimeMs;

/** What cannot be read or deleted stays set aside. */
function orLeave<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}

/**
 * Deletes those of `files` that are still as the snapshot has them. One that is untouched since the snapshot began, at
 * `snapshotAt` by the disk's clock, need not be read. Only names that the disk spells the same count, and no link is followed.
 */
export async function deleteCopies(aside: string, files: Map<string, Copy>, snapshotAt = 0): Promise<void> {
  const [prefix, folderMode] = [`${toRaw(aside)}/`, statSync(aside).mode];
  const at = (path: string) => Buffer.from(prefix + path, 'latin1');
  const folders = directoriesOf(files.keys());
  // Renaming a folder changes its own time, and not that of the files which it brings along.
  const inChangedFolder = new Set<Copy>();
  const isCopy = (file: Buffer, copy: Copy) => {
    const { id, exactly } = copy;
    const found = lstatSync(file);
    if (exactly && (found.size !== exactly.size || !hasMode(found, exactly.mode, folderMode))) return false;
    return (isUntouched(found, snapshotAt) && !inChangedFolder.has(copy)) || hasBlobId(file, id);
  };
  const entered: string[] = [];
  const candidates: [string, Copy][] = [];
  const list = (folder: string, hasChanged: boolean): void => {
    for (const entry of orLeave(() => readdirSync(at(folder), { withFileTypes: true, encoding: 'latin1' })) ?? []) {
      const path = folder + entry.name;
      const copy = files.get(path);
      if (copy && hasChanged) inChangedFolder.add(copy);
      if (copy) candidates.push([path, copy]);
      else if (entry.isDirectory() && folders.has(`${path}/`)) {
        list(`${path}/`, hasChanged || !orLeave(() => isOlder(lstatSync(at(path)), snapshotAt)));
        entered.push(path);
      }
    }
  };
  list('', false);

  // Synchronous calls cost a fraction of those through the thread pool, until it is the disk that they wait for.
  let [slowDeletions, breathedAt] = [0, performance.now()];
  while (slowDeletions < MOST_SLOW_DELETIONS) {
    const [path, copy] = candidates.pop() ?? [];
    if (!path || !copy) break;
    const file = at(path);
    if (orLeave(() => isCopy(file, copy))) {
      const began = performance.now();
      orLeave(() => unlinkSync(file));
      // A quick one counts against the slow ones, so that only a disk on which one in five is slow gets there.
      slowDeletions = Math.max(0, slowDeletions + (performance.now() - began > SLOW_DELETION_MS ? 4 : -1));
    }
    if (performance.now() - breathedAt < BATCH_MS) continue;
    await breathe();
    breathedAt = performance.now();
  }
  // Each lane works in other folders, since the disk locks the one that it deletes from.
  const share = Math.ceil(candidates.length / LANES);
  const clear = async (_: unknown, lane: number) => {
    for (const [path, copy] of candidates.slice(lane * share, (lane + 1) * share)) {
      const file = at(path);
      await (orLeave(() => isCopy(file, copy)) ? unlink(file).catch(() => {}) : breathe());
    }
  };
  await Promise.all(Array.from({ length: LANES }, clear));
  for (const folder of entered) await rmdir(at(folder)).catch(() => {});
}
