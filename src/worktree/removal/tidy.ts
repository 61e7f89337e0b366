// The only code that deletes a worktree's files, and only once they have been moved aside.
import { createHash } from 'node:crypto';
import { createReadStream, existsSync, statSync } from 'node:fs';
import { readdir, readlink, rm, rmdir, unlink } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { checkpointsName } from '../checkpoints/store.ts';
import { onDisk, parentsOf } from '../git/raw-path.ts';
import type { Git, InProject } from '../git/runner.ts';
import { deleteBranchAt } from '../lifecycle/discard.ts';
import { allWorktrees } from '../lifecycle/list.ts';
import { findBase } from '../merge/base.ts';
import { hasLanded } from '../merge/landed.ts';
import { dropObjects, openToSave } from '../open.ts';
import { inspect } from '../snapshot/caps.ts';
import { parkedGitDirectory } from './park.ts';
import { type Remains, releaseRemains } from './secure.ts';

const CACHES = new Set(
  `node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .next .nuxt .svelte-kit .turbo .parcel-cache
   .gradle`.split(/\s+/),
);
/** A folder with one of these in it is a cache or a Python environment, whatever its name. */
const CACHE_MARKS = ['CACHEDIR.TAG', 'pyvenv.cfg'];

const OTHERS_READ = 0o044;

const isCache = (folder: string): boolean =>
  CACHES.has(basename(folder)) || CACHE_MARKS.some((mark) => existsSync(join(folder, mark)));

/** By its bytes, with no filter: what git would not give back exactly, as with converted line ends, is not a copy. */
async function isCopyOf(folder: string, rawPath: string, id: string, size: number): Promise<boolean> {
  const found = inspect(folder, rawPath);
  if (typeof found === 'string' || found.isDirectory() || found.size !== size) return false;
  // Git would give a private file back readable by all.
  if (statSync(folder).mode & ~found.mode & OTHERS_READ) return false;
  const hash = createHash(id.length === 40 ? 'sha1' : 'sha256').update(`blob ${size}\0`);
  const file = onDisk(folder, rawPath);
  if (found.isSymbolicLink()) hash.update(await readlink(file, 'buffer'));
  else for await (const chunk of createReadStream(file)) hash.update(chunk);
  return hash.digest('hex') === id;
}

async function deleteCopies(git: Git, { aside, tree }: Remains): Promise<void> {
  const entries = (await git.records(['ls-tree', '-r', '-z', '--long', '--full-tree', tree])).flatMap((record) => {
    const [, id, size, path] = /^\d+ blob (\w+) +(\d+)\t(.*)$/s.exec(record) ?? [];
    return id && path ? { id, size: Number(size), path } : [];
  });
  const folders = [...new Set(entries.flatMap(({ path }) => parentsOf(path)))];
  const isReal = (folder: string) => {
    const found = inspect(aside, folder.slice(0, -1));
    return typeof found === 'object' && found.isDirectory();
  };
  // A link in a folder's place leads to somebody else's files.
  const real = new Set(folders.filter((folder) => [...parentsOf(folder), folder].every(isReal)));
  for (const { path, id, size } of entries) {
    if (!parentsOf(path).every((folder) => real.has(folder)) || !(await isCopyOf(aside, path, id, size))) continue;
    await unlink(onDisk(aside, path)).catch(() => {});
  }
  for (const folder of [...real].sort().reverse()) await rmdir(onDisk(aside, folder)).catch(() => {});
}

async function deleteBranchIfLanded(git: Git, { branch, head }: Remains, base: string): Promise<void> {
  if (!branch || !head || (await allWorktrees(git)).some((each) => each.branch === branch)) return;
  if (await hasLanded(git, head, await findBase(git, base, head, branch))) await deleteBranchAt(git, branch, head);
}

async function removeIfEmpty(folder: string): Promise<void> {
  for (const each of [folder, dirname(folder)]) await rmdir(each).catch(() => {});
}

interface Request extends InProject {
  remains: Remains;
  ignored: string[];
  /** If given, the branch is deleted provided that this base has its work. */
  base: string | null;
}

/** Deletes what the snapshot holds, and caches. Whatever else there is stays set aside. */
export async function tidyRemoved(request: Request): Promise<{ keptBranch: string | null; setAside: string | null }> {
  const { remains, base } = request;
  const { aside, branch } = remains;
  const git = await openToSave({ ...request, path: request.root });
  if (base) await deleteBranchIfLanded(git, remains, base).catch(() => {});
  await rm(join(aside, '.git'), { force: true });
  await deleteCopies(git, remains);
  for (const path of request.ignored.filter((each) => each.endsWith('/') && isCache(join(aside, each)))) {
    await rm(join(aside, path), { recursive: true, force: true }).catch(() => {});
    for (const parent of parentsOf(path).reverse()) await rmdir(join(aside, parent)).catch(() => {});
  }
  const isEmpty = (await readdir(aside)).length === 0;
  if (isEmpty) await removeIfEmpty(aside);
  const hasBranch = branch && (await git.textOrNull(['show-ref', '--verify', `refs/heads/${branch}`]));
  return { keptBranch: hasBranch ? branch : null, setAside: isEmpty ? null : aside };
}

/** Lets go of a removed worktree for good, with its checkpoints. */
export async function forgetRemoved(request: InProject & { key: string; remains: Remains }): Promise<void> {
  for (const folder of [request.remains.aside, parkedGitDirectory(request.remains)]) {
    await rm(folder, { recursive: true, force: true });
    await removeIfEmpty(folder);
  }
  await releaseRemains(request);
  await dropObjects({ ...request, name: checkpointsName(request.key) });
}
