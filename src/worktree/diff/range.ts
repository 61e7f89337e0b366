import type { DiffRange } from '../../protocol/diff.ts';
import { NO_STANDING, type WorktreeSummary } from '../../protocol/git-facts.ts';
import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { fetchChanges } from '../git/fetch.ts';
import { currentBranch, emptyTree, lookUp } from '../git/objects.ts';
import type { Git, InWorktree } from '../git/runner.ts';
import { treeOf } from '../git/trees.ts';
import { type Base, forkPoint } from '../merge/base.ts';
import { openToLook } from '../open.ts';
import { standingOf } from '../remote/standing.ts';
import { findTips } from '../remote/upstream.ts';
import { unmergedFiles } from '../review/unmerged.ts';
import { scan } from '../snapshot/snapshot.ts';
import { editedSubmodules } from '../snapshot/submodules.ts';
import { changedFiles } from './files.ts';

interface AgainstBase extends InWorktree {
  base: string;
}

/** The two trees of a scope. Pass the whole result on to `diffFiles`. */
export async function resolveRange(request: AgainstBase & { scope: 'branch' | 'uncommitted' }): Promise<DiffRange> {
  const git = await openToLook(request);
  const [from, { tree, skipped, submodules }, unmerged] = await Promise.all([
    request.scope === 'branch' ? mergeBaseTree(git, request.base) : headTree(git),
    scan(git),
    unmergedFiles(git),
  ]);
  await fetchChanges(git, from, [tree]);
  return {
    from,
    to: tree,
    skipped: [...skipped, ...(await editedSubmodules(request, submodules))],
    unmerged: [...unmerged.keys()],
  };
}

/** The sidebar's figures. A path that the snapshot left out counts as a file with no lines. */
export async function summarise(request: AgainstBase): Promise<WorktreeSummary> {
  const git = await openToLook(request);
  const [{ tree: from, found }, { tree, skipped }, branch] = await Promise.all([
    startOfWork(git, request.base),
    scan(git),
    currentBranch(git),
  ]);
  const files = from === tree ? [] : await changedFiles(git, { from, to: tree });
  return {
    tree,
    branch,
    standing: found ? await standingOf(git, found.head, branch, found.base) : NO_STANDING,
    added: files.reduce((sum, file) => sum + file.added, 0),
    removed: files.reduce((sum, file) => sum + file.removed, 0),
    files: new Set([...files, ...skipped].map(({ path }) => path)).size,
  };
}

/** The `from` of the branch scope, for a snapshot that has been taken already. */
export async function branchStart(request: AgainstBase): Promise<string> {
  return mergeBaseTree(await openToLook(request), request.base);
}

async function headTree(git: Git): Promise<string> {
  const [tree] = await lookUp(git, ['HEAD^{tree}']);
  return tree?.id ?? emptyTree(git);
}

const mergeBaseTree = async (git: Git, base: string): Promise<string> => (await startOfWork(git, base)).tree;

/** The tree at which the worktree's own work begins. There is no `found` on a branch with no commits. */
export async function startOfWork(
  git: Git,
  name: string,
): Promise<{ tree: string; found?: { head: string; base: Base } }> {
  const [[head, merging], tips] = await Promise.all([lookUp(git, ['HEAD', 'MERGE_HEAD']), findTips(git, name)]);
  if (!head && (name === 'HEAD' || name === (await currentBranch(git)))) return { tree: await headTree(git) };
  if (!tips) {
    throw new UserError(
      `The base "${visibleText(name)}" is not a branch, tag or commit here; it may have been deleted. Choose another with --base.`,
    );
  }
  // In the middle of merging the base, its files are already here, and are not the agent's work.
  const heads = [head, merging].flatMap((tip) => tip?.id ?? []);
  const point = head && (await forkPoint(git, tips, heads));
  if (!head || !point?.fork) {
    throw new UserError(
      `This worktree shares no history with "${visibleText(name)}". Choose another base with --base; in a shallow clone, run \`git fetch --unshallow\`.`,
    );
  }
  const base = { ...tips, ...point, fork: point.fork };
  return { tree: await treeOf(git, base.fork), found: { head: head.id, base } };
}
