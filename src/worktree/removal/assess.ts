import { existsSync } from 'node:fs';
import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Snapshot } from '../../protocol/git-facts.ts';
import { messageOf, UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { someOf } from '../../text/words.ts';
import { withoutKeeping } from '../git/isolation.ts';
import { lookUp } from '../git/objects.ts';
import { Git, type InProject, type InWorktree } from '../git/runner.ts';
import { treeOf, wrapTree } from '../git/trees.ts';
import { allWorktrees } from '../lifecycle/list.ts';
import { type Base, findBase } from '../merge/base.ts';
import { hasLanded } from '../merge/merge-tree.ts';
import { openToSave } from '../open.ts';
import { readAgreed } from '../sandbox/folder.ts';
import { isOnlyStaged, withIndexCopy, writeStaged } from '../snapshot/private-index.ts';
import { takeSnapshot } from '../snapshot/snapshot.ts';
import { gitDirectoryOf } from './park.ts';

export interface Doomed extends InProject, InWorktree {
  base: string;
  /** As last seen. It counts only when git has forgotten the worktree. */
  branch: string | null;
}

/** Finds the worktree in git's own records, and refuses a folder that is anything else. */
export async function locate(request: Doomed) {
  const { root, path } = request;
  const git = await openToSave({ ...request, path: root });
  const [{ common }, all] = [git.directories, await allWorktrees(git)];
  const gitDirectory = await gitDirectoryOf(common, path);
  const where = visibleText(path);
  const isRepository = (await lstat(join(path, '.git')).catch(() => null))?.isDirectory();
  const folder = await lstat(path).catch(() => null);
  if (folder && (!gitDirectory || isRepository || !folder.isDirectory())) {
    throw new UserError(
      `${where} is no longer a worktree of this repository, so it is left alone. Move it away first.`,
    );
  }
  const inner = all.find((each) => each.path.startsWith(`${path}/`) && !each.missing);
  if (inner)
    throw new UserError(`${where} holds another checkout, ${visibleText(inner.path)}. Move or remove that first.`);
  if (gitDirectory && existsSync(join(gitDirectory, 'locked'))) {
    throw new UserError(`${where} is locked. "git worktree unlock" allows its removal.`);
  }
  const entry = all.find((each) => each.path === path);
  const branch = entry ? entry.branch : request.branch;
  const [head] = await lookUp(git, [entry?.head ?? `refs/heads/${branch}`]);
  return { git, common, gitDirectory, branch, head: head?.id ?? null, exists: folder !== null };
}

type Located = Awaited<ReturnType<typeof locate>>;

/** Refuses what no force removes. */
export async function requireOwnWorktree(request: Doomed): Promise<void> {
  await locate(request);
}

/** Each submodule is opened as a repository in its own right, so that its config is disarmed too. */
async function hasOwnWork({ path, env }: InWorktree): Promise<boolean> {
  const git = await Git.open({ path, env });
  const [files, committed, unpushed] = await Promise.all([
    withoutKeeping(git, takeSnapshot),
    treeOf(git, 'HEAD'),
    git.text(['rev-list', '-1', '--all', '--not', '--remotes', '--tags', '--glob=refs/canopy*']),
  ]);
  if (files.tree !== committed || files.skipped.length > 0 || unpushed !== '') return true;
  for (const inner of files.submodules) if (await hasOwnWork({ path: join(path, inner), env })) return true;
  return false;
}

async function uncommittedWork(request: Doomed, head: string, base: Base, taken?: Snapshot): Promise<string[]> {
  const git = await openToSave(request);
  const [files, staged, committed] = await Promise.all([
    taken ?? takeSnapshot(git, { listsIgnored: false }),
    withIndexCopy(git, writeStaged),
    treeOf(git, head),
  ]);
  const found: string[] = [];
  const edited = files.tree !== committed && !(await hasLanded(git, await wrapTree(git, files.tree, head), base));
  if (edited || (await isOnlyStaged(git, staged.tree, head, files.tree))) found.push('uncommitted changes');
  if (files.skipped.length > 0) found.push(`files outside git (${someOf(files.skipped.map(({ path }) => path))})`);
  for (const name of files.submodules) {
    if (await hasOwnWork({ ...request, path: join(request.path, name) })) found.push(`work in the submodule ${name}`);
  }
  return found;
}

/** What the worktree holds that its base does not, in words. A check that fails counts as such work. */
export async function unmergedWork(request: Doomed): Promise<string[]> {
  return unmergedIn(request, await locate(request));
}

/** As `unmergedWork`, for a caller that has found the worktree, and may have a snapshot of it. */
export async function unmergedIn(request: Doomed, found: Located, files?: Snapshot): Promise<string[]> {
  const { git, head, branch, exists, gitDirectory } = found;
  try {
    if (!head) return exists ? ['a branch with no commits'] : [];
    const base = await findBase(git, request.base, head, branch);
    const commits = (await hasLanded(git, head, base)) ? [] : [`commits that ${request.base} lacks`];
    const { refusal, obstacle } = (gitDirectory && readAgreed(gitDirectory)) || {};
    if (refusal || obstacle) commits.push(`work in its sandbox (${refusal ? 'canopy could not take it' : obstacle})`);
    if (exists) return [...commits, ...(await uncommittedWork(request, head, base, files))];
    return [...commits, ...(gitDirectory && existsSync(join(gitDirectory, 'modules')) ? ['submodules'] : [])];
  } catch (error) {
    return [`work that could not be checked (${messageOf(error)})`];
  }
}
