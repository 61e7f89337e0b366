// What a worktree has taken from its base since a checkpoint, and how to put that back on top of the checkpoint.
import { baseTip } from '../git/objects.ts';
import type { Git } from '../git/runner.ts';
import { isAncestor, mergeBase, pathsBetween, treeOf, wrapTree } from '../git/trees.ts';
import { forkPoint } from '../merge/base.ts';
import { listCommits } from '../merge/commits.ts';
import { mergeSinceFork, requireMergeTree } from '../merge/merge-tree.ts';

/** How many of the base's commits in a row may be no closer to a checkpoint before the search for its start ends. */
const PATIENCE = 50;

/** The newest commit that a worktree has from one branch. */
export interface Intake {
  branch: string;
  commit: string;
}

/** A merge commit that has yet to be made. */
export interface PlannedMerge {
  tree: string;
  parents: string[];
}

/** An agent may have pulled the base from a remote that is ahead of the local branch, or the other way round. */
export async function intakesOf(git: Git, base: string, head: string): Promise<Intake[]> {
  const remotes = await git.lines(['remote']);
  const remote = remotes.find((name) => base.startsWith(`${name}/`));
  const local = remote ? base.slice(remote.length + 1) : base;
  const upstream = await git.textOrNull(['rev-parse', '--abbrev-ref', '--end-of-options', `${local}@{upstream}`]);
  const branches = new Set([
    base,
    local,
    upstream?.split('\n').at(-1) ?? base,
    ...remotes.map((name) => `${name}/${local}`),
  ]);
  const intakes: Intake[] = [];
  for (const branch of branches) {
    const tip = await baseTip(git, branch);
    const commit = tip && (await mergeBase(git, head, tip));
    if (commit && !intakes.some((each) => each.commit === commit)) intakes.push({ branch, commit });
  }
  if (intakes.length < 2) return intakes;
  const newest = await git.text(['merge-base', '--independent', ...intakes.map(({ commit }) => commit)]);
  return intakes.filter(({ commit }) => newest.includes(commit));
}

/** For a checkpoint whose HEAD is unknown. Of equally close commits it takes the oldest, which keeps the most of the base. */
export async function closestCommit(git: Git, tree: string, newest: string): Promise<string> {
  let best = { commit: newest, distance: Number.POSITIVE_INFINITY, index: 0 };
  for (const [index, commit] of (await listCommits(git, [newest], '--first-parent')).entries()) {
    if (index > best.index + PATIENCE) break;
    const distance = (await pathsBetween(git, commit, tree)).length;
    if (distance <= best.distance) best = { commit, distance, index: distance < best.distance ? index : best.index };
  }
  return best.commit;
}

/** Merges the intakes that `commit` lacks into a tree that goes with that commit. */
export async function withIntakes(git: Git, tree: string, commit: string, intakes: Intake[]) {
  const merged = { tree, conflicts: [] as string[], lacked: [] as string[] };
  for (const { branch, commit: tip } of intakes) {
    const { fork, rewritten } = await forkPoint(git, { name: branch, tip }, [commit]);
    if (!fork || (await isAncestor(git, tip, commit))) continue;
    await requireMergeTree(git, 'Rewinding past an update');
    const ours = await wrapTree(git, merged.tree, commit, ...merged.lacked);
    const result = await mergeSinceFork(git, ours, tip, { tip, fork, rewritten });
    merged.tree = result.tree;
    merged.conflicts.push(...result.conflicts);
    merged.lacked.push(tip);
  }
  return merged;
}

/** Where HEAD has to go from `head`, to hold `commit` and the intakes and nothing else. */
export async function headWithIntakes(git: Git, commit: string, intakes: Intake[], head: string) {
  const { tree, conflicts, lacked } = await withIntakes(git, await treeOf(git, commit), commit, intakes);
  const newest = lacked.length > 0 ? await git.text(['merge-base', '--independent', commit, ...lacked]) : commit;
  const parents = [commit, ...lacked].filter((each) => newest.includes(each));
  const result = (next: string | PlannedMerge) => ({ next, conflicts });
  if (parents.length === 1) return result(newest);
  // The merge that brought the base in may be the very one that is needed.
  const merges = await listCommits(git, [head, ...parents.map((each) => `^${each}`)], '--merges', '--parents');
  const [existing] = merges.find((line) => line.endsWith(` ${parents.join(' ')}`))?.split(' ') ?? [];
  return result(existing && (await treeOf(git, existing)) === tree ? existing : { tree, parents });
}
