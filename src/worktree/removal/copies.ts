// Deleting the files of a removed worktree that a restore would write again exactly as they are.
import { lstatSync, readdirSync, type Stats, statSync, unlinkSync } from 'node:fs';
import { rmdir, unlink } from 'node:fs/promises';
import { setImmediate as breathe } from 'node:timers/promises';
import { folded } from '../checkout/obstacles.ts';
import { hasBlobId } from '../checkout/settle.ts';
import { EXECUTABLE, SYMLINK } from '../git/objects.ts';
import { toRaw } from '../git/raw-path.ts';
import type { Git } from '../git/runner.ts';
import { directoriesOf } from '../snapshot/snapshot.ts';
import { inStore } from '../store/store.ts';
import { leftOutBlobs, withIndexOf } from './git-state.ts';
import { parkedGitDirectory } from './park.ts';
import type { Remains } from './secure.ts';

const [OTHERS_READ, OWNER_WRITE, OWNER_EXECUTE] = [0o044, 0o200, 0o100];
/** How far a file's time may lag behind its last change, on a disk that keeps fractions of a second and on one that does not. */
const CLOCK_TICK_MS = { fine: 50, coarse: 2000 };
/** The worker gets to answer this often. */
const BATCH_MS = 10;
const SLOW_DELETION_MS = 0.2;
const MOST_SLOW_DELETIONS = 200;
const LANES = 8;

export interface Copy {
  mode: string;
  id: string;
  size: number;
}

/** The raw paths that git changes as it checks them out: by a filter such as Git LFS, an encoding or line ends. */
async function convertedPaths(copy: Git, paths: string[]): Promise<string[]> {
  const answers = await copy.records(['check-attr', '-z', '--all', '--stdin'], paths);
  const converted: string[] = [];
  const plain = new Set<string>();
  for (let at = 0; at < answers.length; at += 3) {
    const [path = '', name = '', value] = answers.slice(at, at + 3);
    if (name === 'eol' ? value === 'crlf' : /^(filter|ident|working-tree-encoding)$/.test(name) && value !== 'unset')
      converted.push(path);
    else if (name === 'eol' || (name === 'text' && value === 'unset')) plain.add(path);
  }
  const addsReturns = copy.isOn('core.autocrlf') || copy.setting('core.eol') === 'crlf';
  return addsReturns ? [...converted, ...paths.filter((path) => !plain.has(path))] : converted;
}

/** By raw path, the files that a restore writes from the store, and with the very bytes that the store has. */
export async function restorableFiles(git: Git, remains: Remains): Promise<Map<string, Copy>> {
  return withIndexOf(git, parkedGitDirectory(remains), async (copy) => {
    const inAside = copy.withVariables({ GIT_WORK_TREE: remains.aside });
    const list = (...options: string[]) => inStore(git).records(['ls-tree', '-r', '-z', ...options, remains.tree]);
    const [records, leftOut, converted] = await Promise.all([
      list('--long'),
      leftOutBlobs(inAside),
      list('--name-only').then((paths) => convertedPaths(inAside, paths)),
    ]);
    const files = new Map<string, Copy>();
    for (const record of records) {
      // A blob that the store lacks has no size.
      const [, mode, id, size, path] = /^(\d+) blob (\w+) +(\d+)\t(.*)$/s.exec(record) ?? [];
      if (mode && id && path && leftOut.get(path) !== id) files.set(path, { mode, id, size: Number(size) });
    }
    for (const path of [...converted, ...(git.isOn('core.ignorecase') ? aliasesAmong([...files.keys()]) : [])])
      files.delete(path);
    return files;
  });
}

/** The paths that name the same file as another does. */
function aliasesAmong(paths: string[]): string[] {
  const first = new Map<string, string>();
  return paths.flatMap((path) => {
    const name = folded(path);
    const other = first.get(name);
    if (other === undefined) first.set(name, path);
    return other === undefined ? [] : [other, path];
  });
}

function hasMode(found: Stats, mode: string, folderMode: number): boolean {
  if (mode === SYMLINK) return found.isSymbolicLink();
  const isPrivate = (folderMode & ~found.mode & OTHERS_READ) !== 0;
  const isExecutable = (found.mode & OWNER_EXECUTE) !== 0;
  return found.isFile() && !isPrivate && (found.mode & OWNER_WRITE) !== 0 && isExecutable === (mode === EXECUTABLE);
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
export async function deleteCopies(aside: string, files: Map<string, Copy>, snapshotAt: number): Promise<void> {
  const [prefix, folderMode] = [`${toRaw(aside)}/`, statSync(aside).mode];
  const at = (path: string) => Buffer.from(prefix + path, 'latin1');
  const folders = directoriesOf(files.keys());
  // Renaming a folder changes its own time, and not that of the files which it brings along.
  const inChangedFolder = new Set<Copy>();
  const isCopy = (file: Buffer, copy: Copy) => {
    const { mode, id, size } = copy;
    const found = lstatSync(file);
    if (found.size !== size || !hasMode(found, mode, folderMode)) return false;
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
