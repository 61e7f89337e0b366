import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Snapshot } from '../../protocol/git-facts.ts';
import { visibleText } from '../../protocol/visible-text.ts';
import { Refusal } from '../../store/refusal.ts';
import { listed } from '../checkout/obstacles.ts';
import { saveCheckpoint } from '../checkpoints/store.ts';
import { currentBranch, lookUp } from '../git/objects.ts';
import type { Git } from '../git/runner.ts';
import { wrapTree } from '../git/trees.ts';
import { requireFilters } from '../git/trust.ts';
import { withIndexCopy } from '../snapshot/private-index.ts';
import { takeSnapshot } from '../snapshot/snapshot.ts';
import { isOnlyStaged, writeStaged } from '../snapshot/staged.ts';

const OPERATIONS = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
};

export async function requireNoOperation(git: Git): Promise<void> {
  const directory = await git.text(['rev-parse', '--absolute-git-dir']);
  const operation = Object.entries(OPERATIONS).find(([file]) => existsSync(join(directory, file)))?.[1];
  const where = visibleText(git.path);
  if (operation) throw new Refusal(`${where} is in the middle of a ${operation}. Finish or abort that first.`);
  const unresolved = await git.records(['ls-files', '-z', '--unmerged']);
  if (unresolved.length === 0) return;
  const paths = new Set(unresolved.map((record) => record.slice(record.indexOf('\t') + 1)));
  throw new Refusal(`${where} has unresolved conflicts in ${listed([...paths])}. Resolve and "git add" them first.`);
}

/** A worktree's work, committed or not. */
export interface Work {
  head: string;
  branch: string | null;
  files: Snapshot;
  /** HEAD, or if there is uncommitted work, a stand-in commit of it. */
  tip: string;
}

export async function readWork(git: Git): Promise<Work> {
  await requireNoOperation(git);
  const [[head, committed], branch, files] = await Promise.all([
    lookUp(git, ['HEAD', 'HEAD^{tree}']),
    currentBranch(git),
    takeSnapshot(git),
  ]);
  if (!head) throw new Refusal(`${visibleText(git.path)} is on a branch with no commits. Commit there first.`);
  if (files.withheldFilters.length > 0)
    await requireFilters(git, await git.records(['ls-tree', '-r', '-z', '--name-only', files.tree]));
  const tip = committed?.id === files.tree ? head.id : await wrapTree(git, files.tree, head.id);
  return { head: head.id, branch, files, tip };
}

export async function requireUnmoved(git: Git, { head, branch }: Work, tree: string, expected: string): Promise<void> {
  const [[now], branchNow] = await Promise.all([lookUp(git, ['HEAD']), currentBranch(git)]);
  if (now?.id === head && branchNow === branch && tree === expected) return;
  throw new Refusal('The worktree changed in the meantime, so nothing was done. Look at it again, and retry.');
}

/** Moves HEAD and the index to a commit, and touches no file. A version that was only staged becomes a checkpoint. */
export async function advanceHead(git: Git, key: string, { head, files }: Work, commit: string): Promise<void> {
  const { tree } = await withIndexCopy(git, writeStaged);
  if (await isOnlyStaged(git, tree, head, files.tree)) await saveCheckpoint(git, key, { ...files, tree }, 'As staged');
  await git.text(['update-ref', '-m', 'canopy: merge', 'HEAD', commit, head]);
  await git.text(['read-tree', '--reset', commit]);
}
