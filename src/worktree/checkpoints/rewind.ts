// A rewind takes a worktree's files and its branch back to a checkpoint, and keeps what has come from the base since.
import { type RewindPreview, someOf } from '../../protocol/merging.ts';
import { Refusal } from '../../store/refusal.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { changedMeanwhile, headRef, requireUnlocked } from '../checkout/head-move.ts';
import { switchFiles, withObstacles } from '../checkout/switch-files.ts';
import { baseCandidates, lookUp, objectId } from '../git/objects.ts';
import type { Git } from '../git/runner.ts';
import { mergeBase, pathsBetween, treeOf, wrapTree } from '../git/trees.ts';
import { forkPoint } from '../merge/base.ts';
import { describeCommits, listCommits, notPushed } from '../merge/commits.ts';
import { mergeSinceFork, requireMergeTree } from '../merge/merge-tree.ts';
import { readWork, type Work } from '../merge/work.ts';
import { openToPlan, openToSave, type Previewable } from '../open.ts';
import { workingTree } from '../snapshot/tree.ts';
import { rewindLabel } from './rewound.ts';
import { describe, type OfWorktree, readCheckpoints, type Stored, saveCheckpoint, stamp } from './store.ts';

/** How many of the base's commits in a row may be no closer to a checkpoint before the search for its start ends. */
const PATIENCE = 50;

export interface RewindPlan {
  preview: RewindPreview;
  work: Work;
  /** The tree that the files are to have. */
  files: string;
  /** Paths that were there at the time, though the checkpoint's tree does not say so. */
  spare: string[];
  /** The commit that HEAD is to be at, or the merge with the base that has to be made for that. */
  head: string | { tree: string; parents: string[] };
}

const isAncestor = async (git: Git, a: string, b: string): Promise<boolean> => (await mergeBase(git, a, b)) === a;

/** For a checkpoint whose HEAD is unknown. Of equally close commits it takes the oldest, which keeps the most of the base. */
async function closestCommit(git: Git, tree: string, newest: string): Promise<string> {
  let best = { commit: newest, distance: Number.POSITIVE_INFINITY, index: 0 };
  for (const [index, commit] of (await listCommits(git, [newest], '--first-parent')).entries()) {
    if (index > best.index + PATIENCE) break;
    const distance = (await pathsBetween(git, commit, tree)).length;
    if (distance <= best.distance) best = { commit, distance, index: distance < best.distance ? index : best.index };
  }
  return best.commit;
}

/** The checkpoint's files and HEAD, with what the worktree has taken from the base since. */
async function keepingBase(git: Git, target: Stored, then: string | undefined, work: Work, name: string) {
  const tip = (await lookUp(git, baseCandidates(name))).find(Boolean)?.id;
  const taken = tip && (await mergeBase(git, work.head, tip));
  const plain = { files: target.tree, head: then ?? work.head, conflicts: [] };
  if (!taken) return { ...plain, taken: undefined };
  const start = then ?? (await closestCommit(git, target.tree, taken));
  const { fork, rewritten } = await forkPoint(git, { name, tip }, [start]);
  if (!fork || (await isAncestor(git, taken, start))) return { ...plain, taken };

  await requireMergeTree(git, 'Rewinding past an update');
  const withBase = (commit: string) => mergeSinceFork(git, commit, taken, { tip: taken, fork, rewritten });
  const [committed, files] = await Promise.all([withBase(start), wrapTree(git, target.tree, start).then(withBase)]);
  const conflicts = [...new Set([...files.conflicts, ...committed.conflicts])];
  const result = { files: files.tree, conflicts, taken };
  if (fork === start) return { ...result, head: taken };
  // The merge that brought the base in may be the very one that is needed.
  const merges = await listCommits(git, [work.head, `^${start}`, `^${taken}`], '--merges', '--parents');
  const [same] = merges.find((line) => line.endsWith(` ${start} ${taken}`))?.split(' ') ?? [];
  if (same && (await treeOf(git, same)) === committed.tree) return { ...result, head: same };
  return { ...result, head: { tree: committed.tree, parents: [start, taken] } };
}

export async function planRewind(
  request: OfWorktree & Previewable & { id: string; base: string },
): Promise<RewindPlan> {
  const { id, key, base } = request;
  const git = await openToPlan(request);
  const { all } = await readCheckpoints(git, key);
  const index = all.findIndex((each) => each.id === id);
  const target = all[index];
  if (!target) throw new Refusal(`There is no checkpoint "${visibleText(id)}". "canopy checkpoints" lists them.`);
  const [work, [found]] = await Promise.all([readWork(git), lookUp(git, target.head ? [target.head] : [])]);
  const then = found?.id;

  const { conflicts, taken, ...kept } = await keepingBase(git, target, then, work, base);
  // What cannot be combined with the base goes back to before the base came in, HEAD too, so that it reverts nothing.
  const { files, head } = conflicts.length > 0 ? { files: target.tree, head: then ?? work.head } : kept;
  const staying = [...(typeof head === 'string' ? [head] : head.parents), ...(taken ? [taken] : [])];
  const undone = await listCommits(git, [work.head, ...staying.map((commit) => `^${commit}`)]);

  const whyOnlyFiles = async () => {
    if (!then) return `the commit that checkpoint ${id} was on is unknown`;
    if ((await notPushed(git, undone, work.branch)).length < undone.length) return 'they have been pushed';
    const elsewhere = target.branch !== undefined && target.branch !== work.branch && undone.length > 0;
    return elsewhere && !(await isAncestor(git, then, work.head)) ? `checkpoint ${id} is from another branch` : null;
  };
  const onlyFiles = await whyOnlyFiles();
  if (onlyFiles && conflicts.length > 0) {
    throw new Refusal(
      `Checkpoint ${id} conflicts with what has come from ${visibleText(base)} since, in ${visibleText(someOf(conflicts))}, and the commits have to stay, as ${onlyFiles}. Choose a later checkpoint, or revert single files in review.`,
    );
  }
  const preview = {
    ...describe(target, all[index - 1]),
    commits: onlyFiles ? [] : await describeCommits(git, undone),
    onlyFiles: onlyFiles && `Only the files change. The commits stay on the branch, as ${onlyFiles}.`,
    beyondReach: target.skipped.filter(([path, was]) => stamp(git.path, path) !== was).map(([path]) => path),
    conflicts,
  };
  const spare = [...target.ignored, ...target.skipped.map(([path]) => path)];
  return { preview, work, files, spare, head: onlyFiles ? work.head : head };
}

/** Returns the checkpoint that undoes it. */
export async function applyRewind(request: OfWorktree & { plan: RewindPlan; head: string }) {
  const { plan, key } = request;
  const { work, files: to, spare } = plan;
  const git = await openToSave(request);
  const [[now], { tree }] = await Promise.all([lookUp(git, ['HEAD']), workingTree(git)]);
  if (now?.id !== work.head) throw changedMeanwhile();
  const moves = request.head !== work.head;
  if (moves) await requireUnlocked(git, headRef(work.branch), work.head);
  const from = await withObstacles(git, tree, to);
  const undo = await saveCheckpoint(git, key, { ...work.files, tree: from }, rewindLabel(plan.preview.id));
  const head = moves
    ? { branch: work.branch, from: work.head, to: objectId(request.head), reason: 'rewind' }
    : undefined;
  return { undo, warnings: await switchFiles(git, { action: 'the rewind', key, from, to, spare, head }) };
}
