// Clears away a removed worktree, whose files have been moved aside.

import { existsSync, statSync } from 'node:fs';
import { readdir, rm, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { RESTORABLE_DAYS } from '../../protocol/merging.ts';
import { UserError, unlessDiskFailed } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { someOf } from '../../text/words.ts';
import { deleteCopies } from '../checkout/copies.ts';
import { listed } from '../checkout/obstacles.ts';
import { isInDirectory, lastingWriters, nameWriters, type Writer, writersIn } from '../checkout/writers.ts';
import { checkpointsName } from '../checkpoints/checkpoints.ts';
import { refTip } from '../git/objects.ts';
import { fromRaw } from '../git/raw-path.ts';
import type { Git, InProject } from '../git/runner.ts';
import { deleteBranchAt } from '../lifecycle/discard.ts';
import { allWorktrees } from '../lifecycle/list.ts';
import { findBase } from '../merge/base.ts';
import { hasLanded } from '../merge/merge-tree.ts';
import { dropObjects, openToSave } from '../open.ts';
import { readAgreed } from '../sandbox/folder.ts';
import { isUsedElsewhere } from '../store/machines.ts';
import { discardCaches } from './caches.ts';
import { parkedGitDirectory, trashOf } from './park.ts';
import { restorableFiles } from './restorable.ts';
import { type Remains, releaseRemains, type Seen, secureLateWork } from './secure.ts';

async function deleteSavedFiles(git: Git, remains: Remains, seen: Seen | null, writers: Writer[], skew: number) {
  // An index that cannot be read leaves no way to tell which files a restore would write.
  const files = await restorableFiles(git, remains).catch(unlessDiskFailed);
  if (!files) return;
  const kept = new Set([...writers.map(({ path }) => fromRaw(path)), ...(seen?.unread ?? [])]);
  if (kept.size > 0) for (const path of files.keys()) if (kept.has(fromRaw(path))) files.delete(path);
  await deleteCopies(remains.aside, files, seen ? seen.at + skew : 0);
}

function describeWriters(writers: Writer[], aside: string): string {
  const files = [...new Set(writers.filter((each) => !isInDirectory(each)).map(({ path }) => path))];
  const kept = writers.some(isInDirectory) ? "The worktree's files stay" : `${listed(files)} stays`;
  return visibleText(
    `Still in use by ${someOf(nameWriters(writers))}. ${kept} in ${aside}, and a restore brings back what is written there.`,
  );
}

/** Unlike the repository's own, a sandbox's stash and branches go with its worktree. */
function describeSandboxRefs(parked: string): string | undefined {
  const names = readAgreed(parked)?.onlyInside.map((ref) => visibleText(ref.replace(/^refs\/(heads\/)?/, ''))) ?? [];
  if (names.length === 0) return undefined;
  return `Only its sandbox has ${someOf(names)}. A restore within ${RESTORABLE_DAYS} days brings that back.`;
}

async function deleteBranchIfLanded(git: Git, { branch, head }: Remains, base: string): Promise<void> {
  if (!branch || !head || (await allWorktrees(git)).some((each) => each.branch === branch)) return;
  if (await hasLanded(git, head, await findBase(git, base, head, branch))) await deleteBranchAt(git, branch, head);
}

async function removeIfEmpty(folder: string): Promise<void> {
  for (const each of [folder, dirname(folder)]) await rmdir(each).catch(() => {});
}

interface Request extends InProject {
  key: string;
  remains: Remains;
  /** Null if there is no snapshot, and so every file has to be read. */
  seen: Seen | null;
  /** If given, the branch is deleted provided that this base has its work. */
  base: string | null;
}

/** Deletes caches, and what the store holds and nobody can still write to. Whatever else there is stays set aside. */
export async function tidyRemoved(request: Request) {
  const { remains, base, seen, key } = request;
  const { aside, branch } = remains;
  const parked = parkedGitDirectory(remains);
  const git = await openToSave({ ...request, path: request.root });
  const changedAt = (path: string) => statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0;
  await rm(join(aside, '.git'), { force: true });
  // The folder has just changed, which shows how far the clock of a network disk is behind.
  const skew = Math.min(0, changedAt(aside) - Date.now());
  if (
    seen &&
    ['index', 'HEAD', 'logs/HEAD', 'reftable/tables.list'].some(
      (name) => changedAt(join(parked, name)) >= seen.at + skew,
    )
  )
    await secureLateWork(git, key, parked);

  const [writers, mayHaveUnseenWriters] = await Promise.all([
    lastingWriters(aside),
    isUsedElsewhere(git.directories.store),
    base && deleteBranchIfLanded(git, remains, base).catch(() => {}),
  ]);
  const caches = await discardCaches(remains, seen?.ignored ?? [], writers);
  // A process that works there can open any file at any time.
  const mayBeWritten = mayHaveUnseenWriters || writers.some(isInDirectory);
  if (existsSync(parked) && !mayBeWritten) await deleteSavedFiles(git, remains, seen, writers, skew);
  await caches.deleted;
  const isEmpty = writers.length === 0 && !mayBeWritten && (await readdir(aside)).length === 0;
  if (isEmpty) await removeIfEmpty(aside);
  const hasBranch = branch && (await refTip(git, `refs/heads/${branch}`));
  const warnings = [writers.length > 0 && describeWriters(writers, aside), caches.warning, describeSandboxRefs(parked)];
  return {
    keptBranch: hasBranch ? branch : null,
    setAside: isEmpty ? null : aside,
    warning: warnings.filter(Boolean).join(' ') || null,
  };
}

/** Lets go of a removed worktree for good, with its checkpoints. */
export async function forgetRemoved(request: InProject & { key: string; remains: Remains }): Promise<void> {
  const { remains } = request;
  const writers = existsSync(remains.aside) ? await writersIn(remains.aside) : [];
  if (writers.length > 0) throw new UserError(describeWriters(writers, remains.aside));
  for (const folder of [trashOf(remains), remains.aside, parkedGitDirectory(remains)]) {
    await rm(folder, { recursive: true, force: true });
    await removeIfEmpty(folder);
  }
  await releaseRemains(request);
  await dropObjects({ ...request, name: checkpointsName(request.key) });
}
