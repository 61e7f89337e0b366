// A rewind takes a worktree's files and its branch back to a checkpoint, and keeps what has come from the base since.
import type { RewindPreview } from '../../protocol/merging.ts';
import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { someOf } from '../../text/words.ts';
import { changedMeanwhile, headRef, requireUnlocked } from '../checkout/head-move.ts';
import { switchFiles, withObstacles } from '../checkout/switch-files.ts';
import { lookUp, objectId } from '../git/objects.ts';
import type { Git } from '../git/runner.ts';
import { isAncestor, treeOf } from '../git/trees.ts';
import { describeCommits, listCommits, notPushed } from '../merge/commits.ts';
import { followSubmodules } from '../merge/follow-submodules.ts';
import { readWork, type Work } from '../merge/work.ts';
import { openToPlan, openToSave, type Previewable } from '../open.ts';
import { editedSubmodules } from '../snapshot/submodules.ts';
import { workingTree } from '../snapshot/tree.ts';
import { describe, type OfWorktree, readCheckpoints, type Stored, saveCheckpoint, stamp } from './checkpoints.ts';
import { closestCommit, headWithIntakes, type Intake, intakesOf, type PlannedMerge, withIntakes } from './keep-base.ts';

export interface RewindPlan {
  preview: RewindPreview;
  work: Work;
  /** The tree that the files are to have. */
  files: string;
  /** Paths that were there at the time, though the checkpoint's tree does not say so. */
  spare: string[];
  privateFiles: Stored['privateFiles'];
  /** The commit that HEAD is to be at, or the merge with the base that has to be made for that. */
  head: string | PlannedMerge;
  /** Commits whose work it undoes, though they have to stay on the branch. */
  stranded: string[];
}

/** What becomes of the commits that were made since a checkpoint. `earlier` is the checkpoint's HEAD, if that is known. */
async function planCommits(git: Git, target: Stored, earlier: string | undefined, work: Work, intakes: Intake[]) {
  const { head, branch } = work;
  const notFromBase = intakes.map(({ commit }) => `^${commit}`);
  const stay = (stranded: string[], reason: string) => ({ next: head, conflicts: [], stranded, reason });
  if (!earlier) {
    // The first commit that came after the checkpoint is unknown too. If any did, the last one is among them.
    const moved = (await treeOf(git, head)) !== target.committed;
    const last = moved ? await listCommits(git, [head, ...notFromBase], '--no-merges', '-1') : [];
    return stay(last, `the commit that checkpoint ${target.id} was on is unknown`);
  }
  const since = await listCommits(git, [head, `^${earlier}`, ...notFromBase], '--topo-order');
  const isElsewhere = since.length > 0 && target.branch !== undefined && target.branch !== branch;
  if (isElsewhere && !(await isAncestor(git, earlier, head)))
    return stay(since, `checkpoint ${target.id} is from another branch`);

  const local = await notPushed(git, since, branch);
  const pushed = since.filter((commit) => !local.includes(commit));
  const [lastPushed] = pushed;
  const planned = await headWithIntakes(git, lastPushed ?? earlier, intakes, head);
  if (!lastPushed) return { ...planned, stranded: [], reason: null };
  // Those that have not left this machine yet never should, so they go all the same.
  const reason = `${someOf(await describeCommits(git, pushed), 3)} ${pushed.length === 1 ? 'has' : 'have'} been pushed`;
  return planned.conflicts.length > 0 ? stay(since, reason) : { ...planned, stranded: pushed, reason };
}

export async function planRewind(
  request: OfWorktree & Previewable & { id: string; base: string },
): Promise<RewindPlan> {
  const { id, key, base } = request;
  const git = await openToPlan(request);
  const { all } = await readCheckpoints(git, key);
  const index = all.findIndex((each) => each.id === id);
  const target = all[index];
  if (!target) throw new UserError(`There is no checkpoint "${visibleText(id)}". "canopy checkpoints" lists them.`);
  const [work, [found]] = await Promise.all([
    readWork(git, { listsIgnored: true }),
    lookUp(git, target.head ? [target.head] : []),
  ]);
  const earlier = found?.id;
  const intakes = await intakesOf(git, base, work.head);
  const start = earlier ?? (intakes[0] ? await closestCommit(git, target.tree, intakes[0].commit) : work.head);
  const [merged, commits] = await Promise.all([
    withIntakes(git, target.tree, start, intakes),
    planCommits(git, target, earlier, work, intakes),
  ]);
  const conflicts = [...new Set([...merged.conflicts, ...commits.conflicts])];
  if (commits.reason && conflicts.length > 0) {
    throw new UserError(
      `Checkpoint ${id} conflicts with what has come from ${visibleText(base)} since, in ${visibleText(someOf(conflicts))}, and the branch cannot go back, as ${commits.reason}. Choose a later checkpoint, or revert single files in review.`,
    );
  }
  // What cannot be combined with the base goes back to before the base came in, HEAD too, so that it reverts nothing.
  const [files, head] = conflicts.length > 0 ? [target.tree, start] : [merged.tree, commits.next];
  const staying = [...(typeof head === 'string' ? [head] : head.parents), ...intakes.map(({ commit }) => commit)];
  const undone = await listCommits(git, [work.head, ...staying.map((commit) => `^${commit}`)]);
  const rest =
    undone.length > 0
      ? 'For the other commits, only the files change. They stay'
      : 'Only the files change. The commits stay';
  const preview = {
    ...describe(target, all[index - 1]),
    commits: await describeCommits(git, undone),
    onlyFiles: commits.reason && `${rest} on the branch, as ${commits.reason}.`,
    beyondReach: target.skipped.filter(([path, was]) => stamp(git.path, path) !== was).map(([path]) => path),
    conflicts,
  };
  const spare = [...target.ignored, ...target.skipped.map(([path]) => path)];
  const stranded = [...(target.stranded ?? []), ...commits.stranded];
  return { preview, work, files, spare, privateFiles: target.privateFiles, head, stranded };
}

/** Returns the checkpoint that undoes it. */
export async function applyRewind(request: OfWorktree & { plan: RewindPlan; head: string }) {
  const { plan, key } = request;
  const { work, files: to, spare, privateFiles } = plan;
  const git = await openToSave(request);
  const [[now], { tree }] = await Promise.all([lookUp(git, ['HEAD']), workingTree(git)]);
  if (now?.id !== work.head) throw changedMeanwhile();
  await requireUnlocked(git, headRef(work.branch), work.head);
  const from = await withObstacles(git, tree, to);
  const edited = (await editedSubmodules(request, work.files.submodules)).map(({ path }) => path);
  const label = `Before the rewind to ${plan.preview.id}`;
  const undo = await saveCheckpoint(git, key, { ...work.files, tree: from }, label, { strandedAfter: plan.stranded });
  // Even where HEAD stays, the index goes back, or the agent's next commit would hold what it had staged.
  const head = { branch: work.branch, from: work.head, to: objectId(request.head), reason: 'rewind' };
  const warnings = await switchFiles(git, { action: 'the rewind', key, from, to, spare, privateFiles, head });
  warnings.push(...(await followSubmodules(request, git, from, to)));
  if (edited.length > 0)
    warnings.push(`The edits in the submodule ${visibleText(someOf(edited))} stay, as no checkpoint holds them.`);
  return { undo, warnings };
}
