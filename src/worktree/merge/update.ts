// Bringing the base into a worktree. What was uncommitted stays so.
import { changedMeanwhile, headRef, requireUnlocked } from '../checkout/head-move.ts';
import { switchFiles, withObstacles } from '../checkout/switch-files.ts';
import { type OfWorktree, saveCheckpoint } from '../checkpoints/checkpoints.ts';
import { objectId } from '../git/objects.ts';
import type { InWorktree } from '../git/runner.ts';
import { pathsBetween } from '../git/trees.ts';
import { openToSave } from '../open.ts';
import { workingTree } from '../snapshot/tree.ts';
import { type Base, findBase } from './base.ts';
import { followSubmodules } from './follow-submodules.ts';
import { mergeSinceFork, requireMergeTree } from './merge-tree.ts';
import { readWork, type Work } from './work.ts';

interface UpdatePlan {
  work: Work;
  base: Base;
  /** The worktree has no commits of its own, so HEAD simply moves to the base. */
  fastForwards: boolean;
  /** The trees that HEAD and the files are to have. */
  committed: string;
  files: string;
  conflicts: string[];
}

export async function planUpdate(request: InWorktree & { base: string }): Promise<UpdatePlan> {
  const git = await openToSave(request);
  await requireMergeTree(git, 'Updating a worktree');
  const work = await readWork(git, { listsIgnored: true });
  const base = await findBase(git, request.base, work.head);
  const withBase = (commit: string) => mergeSinceFork(git, commit, base.tip, base);
  const [committed, files] = await Promise.all([withBase(work.head), withBase(work.tip)]);
  const conflicts = [...new Set([...committed.conflicts, ...files.conflicts])];
  const fastForwards = base.fork === work.head;
  return { work, base, fastForwards, committed: committed.tree, files: files.tree, conflicts };
}

/** Returns the checkpoint from before it. */
export async function applyUpdate(request: OfWorktree & { plan: UpdatePlan; commit: string }) {
  const { plan, key, commit } = request;
  const { work, files: to } = plan;
  const git = await openToSave(request);
  // An edit since the plan stays as it is, unless it is in a file that the base has changed.
  const [edited, touched] = await Promise.all([
    workingTree(git).then(({ tree }) => pathsBetween(git, work.files.tree, tree)),
    pathsBetween(git, work.files.tree, to).then((paths) => new Set(paths)),
  ]);
  if (edited.some((path) => touched.has(path))) throw changedMeanwhile();
  await requireUnlocked(git, headRef(work.branch), work.head);
  const from = await withObstacles(git, work.files.tree, to);
  const before = await saveCheckpoint(git, key, { ...work.files, tree: from }, 'Before the update');
  const reason = plan.fastForwards ? 'fast-forward' : 'merge';
  const head = { branch: work.branch, from: work.head, to: objectId(commit), reason };
  const warnings = await switchFiles(git, { action: 'the update', key, from, to, head });
  return { before, warnings: [...warnings, ...(await followSubmodules(request, git, from, to))] };
}
