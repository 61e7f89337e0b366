import type { DiffRange } from '../../protocol/diff.ts';
import type { WorktreeSummary } from '../../protocol/git-facts.ts';
import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { fetchChanges } from '../git/fetch.ts';
import { baseCandidates, currentBranch, emptyTree, lookUp } from '../git/objects.ts';
import type { Git, InWorktree } from '../git/runner.ts';
import { forkPoint } from '../merge/base.ts';
import { openToLook } from '../open.ts';
import { scan } from '../snapshot/snapshot.ts';
import { editedSubmodules } from '../snapshot/submodules.ts';
import { changedFiles } from './files.ts';

interface AgainstBase extends InWorktree {
  base: string;
}

/** The two trees of a scope. Pass the whole result on to `diffFiles`. */
export async function resolveRange(request: AgainstBase & { scope: 'branch' | 'uncommitted' }): Promise<DiffRange> {
  const git = await openToLook(request);
  const [from, { tree, skipped, submodules }] = await Promise.all([
    request.scope === 'branch' ? mergeBaseTree(git, request.base) : headTree(git),
    scan(git),
  ]);
  await fetchChanges(git, from, [tree]);
  return { from, to: tree, skipped: [...skipped, ...(await editedSubmodules(request, submodules))] };
}

/** The sidebar's figures. A path that the snapshot left out counts as a file with no lines. */
export async function summarise(request: AgainstBase): Promise<WorktreeSummary> {
  const git = await openToLook(request);
  const [from, { tree, skipped }, branch] = await Promise.all([
    mergeBaseTree(git, request.base),
    scan(git),
    currentBranch(git),
  ]);
  const files = from === tree ? [] : await changedFiles(git, { from, to: tree });
  return {
    tree,
    branch,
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

async function mergeBaseTree(git: Git, base: string): Promise<string> {
  const [head, merging, branch, revision] = await lookUp(git, ['HEAD', 'MERGE_HEAD', ...baseCandidates(base)]);
  const target = branch ?? revision;
  if (!head && (base === 'HEAD' || base === (await currentBranch(git)))) return headTree(git);
  if (!target) {
    throw new UserError(
      `The base "${visibleText(base)}" is not a branch, tag or commit here; it may have been deleted. Choose another with --base.`,
    );
  }
  // In the middle of merging the base, its files are already here, and are not the agent's work.
  const tips = [head, merging].flatMap((tip) => tip?.id ?? []);
  const common = head && (await forkPoint(git, { name: base, tip: target.id }, tips)).fork;
  if (!common) {
    throw new UserError(
      `This worktree shares no history with "${visibleText(base)}". Choose another base with --base; in a shallow clone, run \`git fetch --unshallow\`.`,
    );
  }
  return git.text(['rev-parse', `${common}^{tree}`]);
}
