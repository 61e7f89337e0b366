// Saved work shares most of its objects with the repository, which may prune them at any time. So the store keeps a
// hard link to each of the repository's object files, in `borrowed`. That takes no room until the repository lets go.

import {
  constants,
  copyFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { codeOf } from '../../store/errors.ts';
import type { Git } from '../git/runner.ts';
import { ownerName } from './owner.ts';
import { setText } from './store.ts';

const OBJECT_FILE = /^([0-9a-f]{38,62}|[^.]+-[0-9a-f]{40,64}\.(pack|idx))$/;
/** A folder that changed this recently may change again with no new time to show for it. */
const COARSEST_CLOCK_MS = 2000;

/** By folder of `borrowed`, the times that it and the repository's folder had when the two last agreed. */
const agreed = new Map<string, string>();

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw error;
  }
}

/** Packs come last: a gc writes its pack before it deletes the loose objects, so no object slips between the two. */
const foldersOf = (objects: string): string[] => [
  ...namesIn(objects).filter((name) => /^[0-9a-f]{2}$/.test(name)),
  'pack',
];

/** A pack sorts before its index, by which git finds it. */
const filesIn = (folder: string): string[] =>
  namesIn(folder)
    .filter((name) => OBJECT_FILE.test(name))
    .sort()
    .reverse();

/** The loose objects and packs of an object directory, by their paths in it. */
export const objectFiles = (objects: string): string[] =>
  foldersOf(objects).flatMap((folder) => filesIn(join(objects, folder)).map((name) => `${folder}/${name}`));

/** Gives an unchanging file a second name, or a copy where the disk has no hard links. False if it has gone. */
export function share(from: string, to: string): boolean {
  if (existsSync(to)) return true;
  mkdirSync(dirname(to), { recursive: true });
  try {
    linkSync(from, to);
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return true;
    if (!existsSync(from)) return false;
    const draft = `${to}.${ownerName(process.pid)}`;
    try {
      copyFileSync(from, draft, constants.COPYFILE_FICLONE);
      renameSync(draft, to);
    } finally {
      rmSync(draft, { force: true });
    }
  }
  return true;
}

/** Links what one folder lacks, and returns the files that the repository has there. */
function borrowFolder(from: string, to: string): string[] {
  const held = new Set(filesIn(to));
  for (;;) {
    const names = filesIn(from);
    // If one has gone in the meantime, a gc is at work, and the folder has to be read again.
    if (names.every((name) => held.has(name) || share(join(from, name), join(to, name)))) return names;
  }
}

/** Afterwards the store holds every object that the repository had. */
export async function borrowObjects(git: Git): Promise<void> {
  await borrow(git, false);
}

/** As `borrowObjects`, and returns the borrowed files that the repository no longer has. */
export async function borrowAndCompare(git: Git): Promise<string[]> {
  const earlier = objectFiles(join(git.directories.store, 'borrowed'));
  const current = new Set(await borrow(git, true));
  return earlier.filter((file) => !current.has(file));
}

async function borrow(git: Git, thorough: boolean): Promise<string[]> {
  const { common, store } = git.directories;
  const objects = join(common, 'objects');
  const changed = (folder: string) => statSync(folder, { throwIfNoEntry: false })?.ctimeMs ?? 0;
  const files: string[] = [];
  for (const folder of foldersOf(objects)) {
    const [from, to] = [join(objects, folder), join(store, 'borrowed', folder)];
    const before = changed(from);
    if (!thorough && agreed.get(to) === `${before} ${changed(to)}`) continue;
    for (const name of borrowFolder(from, to)) files.push(`${folder}/${name}`);
    if (Date.now() - before > COARSEST_CLOCK_MS) agreed.set(to, `${before} ${changed(to)}`);
    await breathe();
  }

  // What the repository itself borrows is safe for as long as the repository is.
  const listing = join(objects, 'info/alternates');
  const alternates = (existsSync(listing) ? readFileSync(listing, 'utf8').split('\n') : [])
    .filter((line) => line !== '' && !line.startsWith('#'))
    .map((line) => (line.startsWith('"') ? line : resolve(objects, line)));
  setText(join(store, 'objects/info/alternates'), `${['../borrowed', ...alternates].join('\n')}\n`);
  // The store's history ends where a shallow clone's does, or once did.
  const ends = [common, store].flatMap((folder) =>
    existsSync(join(folder, 'shallow'))
      ? readFileSync(join(folder, 'shallow'), 'utf8').split('\n').filter(Boolean)
      : [],
  );
  if (ends.length > 0) setText(join(store, 'shallow'), `${[...new Set(ends)].sort().join('\n')}\n`);
  return files;
}
