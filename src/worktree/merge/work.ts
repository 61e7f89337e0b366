import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { SkippedPath, Snapshot } from '../../protocol/git-facts.ts';
import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { someOf } from '../../text/words.ts';
import { changedMeanwhile } from '../checkout/head-move.ts';
import { listed } from '../checkout/obstacles.ts';
import { switchFiles } from '../checkout/switch-files.ts';
import { currentBranch, lookUp } from '../git/objects.ts';
import type { Git, InWorktree } from '../git/runner.ts';
import { wrapTree } from '../git/trees.ts';
import { requireFilters } from '../git/trust.ts';
import { requireSandboxSettled } from '../sandbox/folder.ts';
import { takeSnapshot } from '../snapshot/snapshot.ts';
import { editedSubmodules } from '../snapshot/submodules.ts';
import { workingTree } from '../snapshot/tree.ts';

/** Git keeps these as files, whatever its ref format. `sequencer` is there between the commits of a series. */
const STATE_FILES = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  'sequencer/todo': 'cherry-pick or revert',
};
/** These are refs, so a reftable repository has no file for them. */
const STATE_REFS = { CHERRY_PICK_HEAD: 'cherry-pick', REVERT_HEAD: 'revert' };

export async function requireNoOperation(git: Git): Promise<void> {
  requireSandboxSettled(git.directories.own);
  const refs = await lookUp(git, Object.keys(STATE_REFS));
  const operation =
    Object.entries(STATE_FILES).find(([file]) => existsSync(join(git.directories.own, file)))?.[1] ??
    Object.values(STATE_REFS).find((_, index) => refs[index]);
  const where = visibleText(git.path);
  if (operation) throw new UserError(`${where} is in the middle of a ${operation}. Finish or abort that first.`);
  const unresolved = await git.records(['ls-files', '-z', '--unmerged']);
  if (unresolved.length === 0) return;
  const paths = new Set(unresolved.map((record) => record.slice(record.indexOf('\t') + 1)));
  throw new UserError(`${where} has unresolved conflicts in ${listed([...paths])}. Resolve and "git add" them first.`);
}

/** A worktree's work, committed or not. */
export interface Work {
  head: string;
  branch: string | null;
  files: Snapshot;
  /** HEAD, or if there is uncommitted work, a stand-in commit of it. */
  tip: string;
}

/** Only work that goes into a checkpoint needs its ignored files listed. */
export async function readWork(git: Git, { listsIgnored = false } = {}): Promise<Work> {
  await requireNoOperation(git);
  const [[head, committed], branch, files] = await Promise.all([
    lookUp(git, ['HEAD', 'HEAD^{tree}']),
    currentBranch(git),
    takeSnapshot(git, { listsIgnored }),
  ]);
  if (!head) throw new UserError(`${visibleText(git.path)} is on a branch with no commits. Commit there first.`);
  if (files.withheldFilters.length > 0)
    await requireFilters(git, await git.records(['ls-tree', '-r', '-z', '--name-only', files.tree]));
  const tip = committed?.id === files.tree ? head.id : await wrapTree(git, files.tree, head.id);
  return { head: head.id, branch, files, tip };
}

/** Refuses unless the worktree's HEAD and files are still those of `work`. */
export async function requireUnmoved(git: Git, { head, branch, files }: Work): Promise<void> {
  const [[now], branchNow, { tree }] = await Promise.all([lookUp(git, ['HEAD']), currentBranch(git), workingTree(git)]);
  if (now?.id !== head || branchNow !== branch || tree !== files.tree) throw changedMeanwhile();
}

/** Moves HEAD and the index to a commit of the worktree's files, and touches no file. */
export async function commitWork(git: Git, key: string, { head, branch, files }: Work, commit: string): Promise<void> {
  const move = { branch, from: head, to: commit, reason: 'commit' };
  await switchFiles(git, { action: 'the commit', key, from: files.tree, to: files.tree, head: move });
}

/** What review lists and no commit would hold, each with the reason. */
export async function leftOutOf(where: InWorktree, { skipped, submodules }: Snapshot): Promise<SkippedPath[]> {
  return [...skipped, ...(await editedSubmodules(where, submodules))];
}

/** A sentence that names them, with the reasons, or null if there are none. */
export function explainLeftOut(skipped: SkippedPath[]): string | null {
  if (skipped.length === 0) return null;
  const named = skipped.map(({ path, note }) => `${path} (${note.replace(/^Not read: /, '')})`);
  const canAdd = skipped.some(({ reason }) => reason === 'too-large' || reason === 'too-many');
  const remedy = canAdd
    ? '"git add" takes a file in, and .gitignore keeps it out.'
    : 'Mend that, or list it in .gitignore.';
  return visibleText(`It would leave out ${someOf(named, 5)}. ${remedy}`);
}
