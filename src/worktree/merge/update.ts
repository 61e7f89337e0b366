// Bringing the base into a worktree. What was uncommitted stays so.
import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { changedMeanwhile, headRef, requireUnlocked } from '../checkout/head-move.ts';
import { switchFiles, withObstacles } from '../checkout/switch-files.ts';
import { type OfWorktree, saveCheckpoint } from '../checkpoints/checkpoints.ts';
import { objectId } from '../git/objects.ts';
import { Git, type InWorktree } from '../git/runner.ts';
import { isAncestor, pathsBetween, wrapTree } from '../git/trees.ts';
import { openToSave } from '../open.ts';
import { hasDropped } from '../remote/rewritable.ts';
import { type BaseTips, findTips, nameOfTip, requireTips } from '../remote/upstream.ts';
import { workingTree } from '../snapshot/tree.ts';
import { type Base, baseAt } from './base.ts';
import { followSubmodules } from './follow-submodules.ts';
import { mergeSinceFork, mergeTrees, requireMergeTree } from './merge-tree.ts';
import { planReplay, type Replay } from './replay.ts';
import { fastForwardSetting } from './target.ts';
import { readWork, type Work } from './work.ts';

export interface UpdatePlan {
  work: Work;
  /** The commit that comes in, and the branch that it is from: the base or its upstream. */
  tip: string;
  source: string;
  /** The upstream, if it and the base have diverged. */
  divergedFrom: string | null;
  /** Its commit, if that comes in as well, or is there already. */
  alsoTip?: string;
  /** Those of a merge commit. */
  parents: string[];
  /** How HEAD gets there. It fast-forwards if the worktree has no commits of its own. */
  way: 'nothing' | 'fast-forward' | 'merge' | 'rebase';
  replay?: Replay;
  /** The trees that HEAD and the files are to have. */
  committed: string;
  files: string;
  conflicts: string[];
}

/** Of a base and an upstream that have diverged, a rebase goes onto the one that has all that the branch took from them. */
async function rebaseTarget(git: Git, base: Base, tips: BaseTips): Promise<Base> {
  const { tip, diverged, fork, rewritten } = base;
  if (!diverged || rewritten || (await isAncestor(git, fork, tip))) return base;
  if (await isAncestor(git, fork, diverged)) return { ...base, tip: diverged, diverged: tip };
  const [local, remote] = [visibleText(tips.name), visibleText(tips.upstream?.name ?? '')];
  throw new UserError(
    `${local} and ${remote} have diverged, and this branch has commits of both. Run "git pull" on ${local} first.`,
  );
}

/** The commit of a diverged upstream, unless the two conflict, or one of them was rewritten to be rid of the other's. */
async function joinableUpstream(git: Git, { name, tip, diverged, upstream }: BaseTips): Promise<string | undefined> {
  if (!diverged || !upstream) return undefined;
  const obstacles = await Promise.all([
    hasDropped(git, `refs/heads/${name}`, tip, diverged),
    hasDropped(git, upstream.ref, diverged, tip),
    mergeTrees(git, tip, diverged).then(({ conflicts }) => conflicts.length > 0),
  ]);
  return obstacles.includes(true) ? undefined : diverged;
}

/** Takes a plan that brings in the base, and has the same commit merge its diverged upstream too. */
async function withUpstream(git: Git, plan: UpdatePlan, alsoTip: string): Promise<UpdatePlan> {
  const { work, tip } = plan;
  if (await isAncestor(git, alsoTip, work.head)) return { ...plan, alsoTip };
  const add = async (tree: string) => mergeTrees(git, await wrapTree(git, tree, work.head, tip), alsoTip);
  const [committed, files] = await Promise.all([add(plan.committed), add(plan.files)]);
  const conflicts = [...new Set([...committed.conflicts, ...files.conflicts])];
  const needed = await git.lines(['merge-base', '--independent', work.head, tip, alsoTip]);
  const parents = [...new Set([work.head, tip, alsoTip])].filter((commit) => needed.includes(commit));
  const source = conflicts.length > 0 || plan.way === 'nothing' ? (plan.divergedFrom ?? plan.source) : plan.source;
  return { ...plan, way: 'merge', source, alsoTip, parents, committed: committed.tree, files: files.tree, conflicts };
}

export async function planUpdate(request: InWorktree & { base: string; rebase?: boolean }): Promise<UpdatePlan> {
  const git = await openToSave(request);
  await requireMergeTree(git, 'Updating a worktree');
  const [work, tips] = await Promise.all([readWork(git, { listsIgnored: true }), requireTips(git, request.base)]);
  const found = await baseAt(git, tips, work.head);
  const base = request.rebase ? await rebaseTarget(git, found, tips) : found;
  const { tip } = base;
  const source = nameOfTip({ ...tips, tip });
  const plan = {
    work,
    tip,
    source,
    parents: [work.head, tip],
    divergedFrom: (tips.diverged && tips.upstream?.name) || null,
  };
  if (request.rebase) {
    const replay = await planReplay(git, work, base);
    const { start, copies, committed, files, conflicts } = replay;
    const way = start === work.head && copies.length === 0 ? 'nothing' : 'rebase';
    return { ...plan, way, replay, committed, files, conflicts };
  }

  const withBase = (commit: string) => mergeSinceFork(git, commit, tip, base);
  const [committed, files] = await Promise.all([withBase(work.head), withBase(work.tip)]);
  const conflicts = [...new Set([...committed.conflicts, ...files.conflicts])];
  const hasIt = !base.rewritten && (await isAncestor(git, tip, work.head));
  // Commits that have landed as a copy stay on the branch, since they may have been pushed.
  const hasDroppedFork = base.rewritten && !base.landedAs;
  const isBehind = hasDroppedFork ? base.fork === work.head : await isAncestor(git, work.head, tip);
  const way = hasIt ? 'nothing' : isBehind ? 'fast-forward' : 'merge';
  const mayMerge = fastForwardSetting(git, work.branch) !== 'only';
  if (way === 'merge' && !mayMerge) {
    throw new UserError(
      `This branch has commits that ${visibleText(source)} lacks, and git is set to merge only by fast-forward (merge.ff). Nothing was changed. Add --rebase.`,
    );
  }
  const withBaseAlone: UpdatePlan = { ...plan, way, committed: committed.tree, files: files.tree, conflicts };
  const alsoTip = mayMerge && !hasDroppedFork && conflicts.length === 0 && (await joinableUpstream(git, tips));
  return alsoTip ? withUpstream(git, withBaseAlone, alsoTip) : withBaseAlone;
}

/** The branches with which an agent has to reconcile its work. */
export async function branchesToReconcile(request: InWorktree & { base: string }): Promise<string[]> {
  const tips = await findTips(await Git.open(request), request.base);
  if (!tips) return [request.base];
  return tips.diverged && tips.upstream ? [tips.name, tips.upstream.name] : [nameOfTip(tips)];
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
  const head = { branch: work.branch, from: work.head, to: objectId(commit), reason: plan.way };
  const warnings = await switchFiles(git, { action: 'the update', key, from, to, head });
  return { before, warnings: [...warnings, ...(await followSubmodules(request, git, from, to))] };
}
