import { basename } from 'node:path';
import { unlessDiskFailed } from '../../store/errors.ts';
import { readCheckpoints, saveCheckpoint } from '../checkpoints/checkpoints.ts';
import { emptyTree } from '../git/objects.ts';
import type { Git, InProject } from '../git/runner.ts';
import { treeOf, wrapTree } from '../git/trees.ts';
import { dropObjects, openToSave } from '../open.ts';
import { requireTips } from '../remote/upstream.ts';
import { takeSnapshot } from '../snapshot/snapshot.ts';
import { keep } from '../store/keep.ts';
import { type Doomed, locate, unmergedIn } from './assess.ts';
import { objectsNeededBy } from './git-state.ts';
import { asideFor, type Parking } from './park.ts';

const MOST_SEARCHED = 10_000;

/** What it takes to bring a worktree back. */
export interface Remains extends Parking {
  /** The name that git had for it. */
  gitName: string;
  head: string | null;
  branch: string | null;
  tree: string;
}

/** What the snapshot saw, from which it follows what may be deleted. */
export interface Seen {
  /** When it began. */
  at: number;
  ignored: string[];
  /** Files for which the tree has only an earlier version. */
  unread: string[];
}

const removedName = (key: string): string => `removed/${key}`;

export const releaseRemains = (request: InProject & { key: string }): Promise<void> =>
  dropObjects({ ...request, name: removedName(request.key) });

async function gitState(git: Git, gitDirectory: string): Promise<string[]> {
  const needed = await objectsNeededBy(git, gitDirectory);
  const commits = needed.flatMap(({ id, type }) => (type === 'commit' ? id : []));
  // One commit with all of them as its parents needs one ref, however long the reflog is.
  const all = await wrapTree(git, await emptyTree(git), ...commits);
  return [all, ...needed.flatMap(({ id, type }) => (type === 'commit' ? [] : id))];
}

/** For a git directory that was used between its securing and its parking. */
export async function secureLateWork(git: Git, key: string, gitDirectory: string): Promise<void> {
  await keep(git, `${removedName(key)}/late`, await gitState(git, gitDirectory));
}

/** What is left of a worktree whose folder and branch have both been deleted. */
async function latestCheckpoint(git: Git, key: string, base: string) {
  const latest = (await readCheckpoints(git, key)).all.at(-1);
  if (!latest) return null;
  if (latest.head) return { head: latest.head, tree: latest.tree, branch: latest.branch };
  // An early checkpoint names only its commit's tree.
  const history = await git.text(['log', '--no-show-signature', '--format=%T %H', '--all', `-${MOST_SEARCHED}`]);
  const [, found] = new RegExp(`^${latest.committed} (\\w+)$`, 'm').exec(history) ?? [];
  return { head: found ?? (await requireTips(git, base)).tip, tree: latest.tree, branch: latest.branch };
}

interface Request extends Doomed {
  key: string;
  /** Stop if there is unmerged work. */
  onlyIfMerged?: boolean;
  /** The label of a checkpoint to take as well. */
  checkpoint?: string;
}

/** Puts the worktree's files, index and commits in the store, from one snapshot. It changes nothing in the worktree. */
export async function secureWorktree(
  request: Request,
): Promise<{ remains: Remains; seen: Seen | null } | { unmerged: string[] }> {
  const { key, path, checkpoint } = request;
  const found = await locate(request);
  const { git, common, gitDirectory } = found;
  const at = Date.now();
  // Where git cannot read the files, the last commit stands in: whatever differs from it is then set aside.
  const inWorktree = await openToSave(request).catch(unlessDiskFailed);
  const [files, state] = await Promise.all([
    inWorktree && takeSnapshot(inWorktree).catch(unlessDiskFailed),
    gitDirectory ? gitState(git, gitDirectory) : [],
  ]);
  const unmerged = request.onlyIfMerged ? await unmergedIn(request, found, files ?? undefined) : [];
  if (unmerged.length > 0) return { unmerged };

  const latest = found.exists || found.head ? null : await latestCheckpoint(git, key, request.base);
  const [head, branch] = [found.head ?? latest?.head ?? null, found.branch ?? latest?.branch ?? null];
  const tree = files?.tree ?? latest?.tree ?? (await (head ? treeOf(git, head) : emptyTree(git)));
  if (checkpoint && inWorktree && files) await saveCheckpoint(inWorktree, key, files, checkpoint);
  await keep(git, removedName(key), [tree, ...(head ? [head] : []), ...state]);

  const remains = { common, aside: asideFor(path, key), gitName: basename(gitDirectory ?? path), head, branch, tree };
  const unread = files?.skipped.map((each) => each.path) ?? [];
  return { remains, seen: files && { at, ignored: files.ignored, unread } };
}
