// Bringing the base into a worktree. What was uncommitted stays so.
import type { Checkpoint } from '../../protocol/merging.ts';
import { markLeftOut } from '../checkout/sparse.ts';
import { switchFiles } from '../checkout/switch-files.ts';
import { type OfWorktree, saveCheckpoint } from '../checkpoints/store.ts';
import { objectId } from '../git/objects.ts';
import { toRaw } from '../git/raw-path.ts';
import { Git, type InWorktree } from '../git/runner.ts';
import { pathsBetween } from '../git/trees.ts';
import { workingTree } from '../snapshot/tree.ts';
import { type Base, findBase } from './base.ts';
import { mergeSinceFork, requireMergeTree } from './merge-tree.ts';
import { advanceHead, readWork, requireUnlocked, requireUnmoved, type Work } from './work.ts';

interface UpdatePlan {
  work: Work;
  base: Base;
  /** The worktree has no commits of its own, so HEAD simply moves to the base. */
  fastForwards: boolean;
  /** The trees that HEAD and the files are to have. */
  committed: string;
  files: string;
  conflicts: string[];
  /** Those that are checked out, and that the base has moved. */
  submodules: string[];
}

export async function planUpdate(request: InWorktree & { base: string }): Promise<UpdatePlan> {
  const git = await Git.open(request);
  await requireMergeTree(git, 'Updating a worktree');
  const work = await readWork(git);
  const base = await findBase(git, request.base, work.head);
  const withBase = (commit: string) => mergeSinceFork(git, commit, base.tip, base);
  const [committed, files] = await Promise.all([withBase(work.head), withBase(work.tip)]);
  const conflicts = [...new Set([...committed.conflicts, ...files.conflicts])];
  const changed = work.files.submodules.length > 0 ? await pathsBetween(git, work.files.tree, files.tree) : [];
  const submodules = work.files.submodules.filter((path) => changed.includes(toRaw(path)));
  const fastForwards = base.fork === work.head;
  return { work, base, fastForwards, committed: committed.tree, files: files.tree, conflicts, submodules };
}

/** The files move first: if it is cut short there, running it again finds the same changes on both sides. */
export async function applyUpdate(request: OfWorktree & { plan: UpdatePlan; commit: string }): Promise<Checkpoint> {
  const { plan, key } = request;
  const { work } = plan;
  const git = await Git.open(request);
  const before = await switchFiles(git, {
    to: plan.files,
    async save(tree) {
      await requireUnmoved(git, work, (await workingTree(git)).tree, work.files.tree);
      await requireUnlocked(git, work.head);
      return saveCheckpoint(git, key, { ...work.files, tree }, 'Before the update');
    },
  });
  await advanceHead(git, key, work, objectId(request.commit), plan.fastForwards ? 'fast-forward' : 'merge');
  await markLeftOut(git, plan.files);
  return before;
}
