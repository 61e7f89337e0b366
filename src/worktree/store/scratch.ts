// Where objects go that come from merely looking. Each host has its own folder, which is kept small and goes with it.
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { rmdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Git } from '../git/runner.ts';
import { objectFiles } from './borrow.ts';
import { hasEnded, ownerName } from './owner.ts';

/**
 * For each checkout, so much of what earlier scans wrote stays, for a diff that is still on somebody's screen. The
 * previous scan and the one being read count first, and stay even if they are larger.
 */
const SPARE_BYTES = 2 * 2 ** 20;
/** What a running job has written is not swept away under it. */
const JOB_MS = 30_000;
const LONGEST_HOST_MS = 30 * 24 * 3600_000;
/** It is the host's and not the worker's, since the host goes on using the trees of a worker that has died. */
const OWNER = ownerName(process.ppid);
const [SHARED, MAIN, LINKED] = ['shared', 'main', 'worktree-'];

const used = new Set<string>();

interface Scan {
  tree: string;
  files: Set<string>;
}

/** By folder, its latest two scans that differed, and the latest that a reader asked for. */
const recent = new Map<string, { latest: Scan; previous?: Scan | undefined; read?: Scan | undefined }>();

function foldersOf(git: Git) {
  const { own, common, store } = git.directories;
  const scratch = join(store, 'scratch', OWNER);
  const scans = join(scratch, own === common ? MAIN : LINKED + basename(own));
  return { common, scratch, scans, lasting: [join(store, 'objects'), join(common, 'objects')] };
}

/** Git in the checkout, writing its objects to the scratch folder, and able to read every checkout's scans. */
export function writingToScratch(git: Git): Git {
  const { common, scratch, scans, lasting } = foldersOf(git);
  for (const folder of [scans, join(scratchFolder(git), SHARED)]) mkdirSync(folder, { recursive: true });
  const all = readdirSync(scratch).filter((name) => {
    if (!name.startsWith(LINKED)) return name === MAIN;
    const folder = join(scratch, name);
    if (folder === scans || existsSync(join(common, 'worktrees', name.slice(LINKED.length)))) return true;
    rmSync(folder, { recursive: true, force: true });
    recent.delete(folder);
    return false;
  });
  return git.withObjects(join(scratch, SHARED), [...lasting, ...all.map((name) => join(scratch, name))]);
}

/** This host's own folder, for a job's temporary files. */
export function scratchFolder(git: Git): string {
  const { scratch } = foldersOf(git);
  mkdirSync(scratch, { recursive: true });
  used.add(scratch);
  return scratch;
}

/** The folders in which an object from a look may be. */
export function scratchFolders(git: Git): string[] {
  const { scratch } = foldersOf(git);
  return existsSync(scratch) ? readdirSync(scratch).map((name) => join(scratch, name)) : [];
}

/** Runs one scan of a checkout, and sweeps away what earlier ones wrote. Call it for one scan at a time. */
export async function withScanFolder<Found extends { tree: string }>(git: Git, scan: (git: Git) => Promise<Found>) {
  const { scratch, scans, lasting } = foldersOf(git);
  mkdirSync(scans, { recursive: true });
  // Hosts on other machines tell by this time that the folder is still in use.
  utimesSync(scratch, new Date(), new Date());
  // Git gives a new time to each object that it would have written again, which tells this scan's from the others.
  writeFileSync(join(scans, 'began'), '');
  const began = statSync(join(scans, 'began')).mtimeMs;
  const found = await scan(git.withObjects(scans, lasting));

  let state = recent.get(scans);
  if (state?.latest.tree !== found.tree) {
    const files = looseFiles(scans);
    const latest = { tree: found.tree, files: new Set(files.flatMap(({ path, at }) => (at >= began ? path : []))) };
    state = { latest, previous: state?.latest, read: state?.read };
    recent.set(scans, state);
    const wanted = Object.values(state);
    const earlier = files.filter(({ path }) => !latest.files.has(path));
    const unwanted = earlier.filter(({ path }) => !wanted.some((each) => each?.files.has(path)));
    const swept = sweep(unwanted, bytesOf(earlier) - bytesOf(unwanted));
    // An empty folder takes a block too. Nothing else writes to these meanwhile.
    await Promise.allSettled([...new Set(swept.map((path) => dirname(path)))].map((folder) => rmdir(folder)));
    sweep(looseFiles(join(scratch, SHARED)).filter(({ at }) => at < began - JOB_MS));
  }
  if (!git.background) state.read = state.latest;
  return found;
}

const looseFiles = (folder: string) =>
  objectFiles(folder).flatMap((name) => {
    const found = statSync(join(folder, name), { throwIfNoEntry: false });
    return found ? { path: join(folder, name), at: found.mtimeMs, bytes: Math.max(found.size, found.blksize) } : [];
  });

const bytesOf = (files: ReturnType<typeof looseFiles>): number => files.reduce((total, { bytes }) => total + bytes, 0);

/** Keeps the smallest and, among equals, the newest, in the room that is not `taken`. Returns those that it deleted. */
function sweep(files: ReturnType<typeof looseFiles>, taken = 0): string[] {
  let bytes = taken;
  return files
    .sort((a, b) => a.bytes - b.bytes || b.at - a.at)
    .flatMap((file) => {
      bytes += file.bytes;
      if (bytes <= SPARE_BYTES) return [];
      rmSync(file.path, { force: true });
      return file.path;
    });
}

export const ownScratch = (): string[] => [...used];

/** For the worker's last moment, when the host is going too. */
export function removeOwnScratch(): void {
  for (const folder of used) rmSync(folder, { recursive: true, force: true });
}

/** Removes the folders of hosts that were killed. */
export function removeStaleScratch(git: Git): void {
  const all = join(git.directories.store, 'scratch');
  for (const name of readdirSync(all)) {
    const changed = statSync(join(all, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (name !== OWNER && hasEnded(name, changed, LONGEST_HOST_MS))
      rmSync(join(all, name), { recursive: true, force: true });
  }
}
