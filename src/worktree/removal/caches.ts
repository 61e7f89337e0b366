// Deletes what a removed worktree's tools can make again, and keeps copies of the edits among it.

import { existsSync } from 'node:fs';
import { copyFile, mkdir, mkdtemp, rmdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { execa } from 'execa';
import { visibleText } from '../../terminal/visible-text.ts';
import { someOf } from '../../text/words.ts';
import type { Writer } from '../checkout/writers.ts';
import { fromRaw, onDisk, parentsOf, toRaw } from '../git/raw-path.ts';
import { editedNodeFiles } from './packages/node.ts';
import { editedPythonFiles } from './packages/python.ts';
import { move, type Parking, trashOf } from './park.ts';

/** A tool overwrites what is in these whenever it runs, so they hold nobody's edits. So does a tagged folder. */
const BUILD_CACHES = new Set(
  '__pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .next .nuxt .svelte-kit .turbo .parcel-cache .gradle'.split(
    ' ',
  ),
);

/** Returns the raw paths of the files in an ignored folder that are somebody's work, or null if it is no cache. */
async function editsIn(aside: string, path: string): Promise<string[] | null> {
  const has = (name: string) => existsSync(join(aside, path, name));
  if (basename(path) === 'node_modules') return editedNodeFiles(aside, toRaw(path));
  if (has('pyvenv.cfg')) return editedPythonFiles(aside, toRaw(path));
  return BUILD_CACHES.has(basename(path)) || has('CACHEDIR.TAG') ? [] : null;
}

/** The copies get a folder of their own, since an installer would trip over a part of a package, or overwrite it. */
async function keepCopies(aside: string, files: string[]): Promise<string> {
  const folder = await mkdtemp(join(aside, 'edited-packages-'));
  await writeFile(join(folder, '.gitignore'), '*\n');
  for (const raw of files) {
    await mkdir(onDisk(folder, dirname(raw)), { recursive: true });
    await copyFile(onDisk(aside, raw), onDisk(folder, raw));
  }
  const names = visibleText(someOf(files.map(fromRaw)));
  return `Some installed files look changed: ${names}. Copies are in ${visibleText(folder)}, which a restore brings back.`;
}

/** Returns once the caches are out of the way. The promise in the result is for their deletion. */
export async function discardCaches(parking: Parking, ignored: string[], writers: Writer[]) {
  const { aside } = parking;
  const isInUse = (cache: string) => writers.some(({ path }) => path.startsWith(toRaw(cache)));
  const caches: string[] = [];
  let edited: string[] = [];
  for (const path of ignored.filter((each) => each.endsWith('/') && !isInUse(each))) {
    // A folder that cannot be read whole may hold edits, so it stays.
    const found = await editsIn(aside, path).catch(() => null);
    if (!found) continue;
    caches.push(path);
    edited = edited.concat(found);
  }
  const warning = edited.length > 0 ? await keepCopies(aside, edited) : undefined;
  for (const [index, path] of caches.entries()) {
    await move(join(aside, path), join(trashOf(parking), String(index))).catch(() => {});
    const unused = parentsOf(path).filter((parent) => !isInUse(parent));
    for (const parent of unused.reverse()) await rmdir(join(aside, parent)).catch(() => {});
  }
  // Node takes several times as long over a large tree.
  const deleted = caches.length > 0 ? execa('rm', ['-rf', '--', trashOf(parking)], { reject: false }) : undefined;
  return { deleted, warning };
}
