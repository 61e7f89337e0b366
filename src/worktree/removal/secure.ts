import { copyFile, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { readCheckpoints } from '../checkpoints/store.ts';
import { isolated } from '../git/isolation.ts';
import { lookUp } from '../git/objects.ts';
import type { Git, InProject } from '../git/runner.ts';
import { baseCommit, treeOf } from '../git/trees.ts';
import { dropObjects, openToSave } from '../open.ts';
import { takeSnapshot } from '../snapshot/snapshot.ts';
import { writeStaged } from '../snapshot/staged.ts';
import { keep } from '../store/keep.ts';
import { type Doomed, locate } from './assess.ts';
import { asideFor, type Parking } from './park.ts';

const MOST_REFLOG_ENTRIES = 1000;
const MOST_SEARCHED = 10_000;

/** What it takes to bring a worktree back. */
export interface Remains extends Parking {
  /** The name that git had for it. */
  gitName: string;
  head: string | null;
  branch: string | null;
  tree: string;
}

const removedName = (key: string): string => `removed/${key}`;

export const releaseRemains = (request: InProject & { key: string }): Promise<void> =>
  dropObjects({ ...request, name: removedName(request.key) });

/** Commits that only this worktree's git directory may know of. */
async function ownCommits(git: Git, gitDirectory: string): Promise<string[]> {
  const head = `worktrees/${basename(gitDirectory)}/HEAD`;
  const reflog = await git.textOrNull(['rev-list', '--walk-reflogs', `-${MOST_REFLOG_ENTRIES}`, head, '--']);
  const files = ['MERGE_HEAD', 'MERGE_AUTOSTASH', 'rebase-merge/autostash', 'rebase-apply/autostash'];
  const pending = await Promise.all(files.map((file) => readFile(join(gitDirectory, file), 'utf8').catch(() => '')));
  return [reflog, ...pending].join('\n').match(/^[0-9a-f]{40,64}$/gm) ?? [];
}

const stagedObjects = (git: Git, gitDirectory: string): Promise<string[]> =>
  isolated(git, async (copy, directory) => {
    await copyFile(join(gitDirectory, 'index'), join(directory, 'index'));
    const { tree, unresolved } = await writeStaged(copy);
    return [tree, ...unresolved];
  });

/** What is left of a worktree whose folder and branch have both been deleted. */
async function latestCheckpoint(git: Git, key: string, base: string) {
  const latest = (await readCheckpoints(git, key)).all.at(-1);
  if (!latest) return null;
  if (latest.head) return { head: latest.head, tree: latest.tree, branch: latest.branch };
  // An early checkpoint names only its commit's tree.
  const history = await git.text(['log', '--no-show-signature', '--format=%T %H', '--all', `-${MOST_SEARCHED}`]);
  const [, found] = new RegExp(`^${latest.committed} (\\w+)$`, 'm').exec(history) ?? [];
  return { head: found ?? (await baseCommit(git, base)), tree: latest.tree, branch: latest.branch };
}

/** Shields the worktree's files, index and commits from `git gc`. It changes nothing in the worktree. */
export async function secureWorktree(
  request: Doomed & { key: string },
): Promise<{ remains: Remains; ignored: string[] }> {
  const { key, path } = request;
  const { git, common, gitDirectory, ...found } = await locate(request);
  const latest = found.exists || found.head ? null : await latestCheckpoint(git, key, request.base);
  const [head, branch] = [found.head ?? latest?.head ?? null, found.branch ?? latest?.branch ?? null];
  // Where git cannot read the files, the last commit stands in: whatever differs from it is then set aside.
  const files = await openToSave(request)
    .then(takeSnapshot)
    .catch(() => null);
  const tree = files?.tree ?? latest?.tree ?? (await (head ? treeOf(git, head) : git.text(['mktree'], { input: '' })));
  const staged = gitDirectory ? await stagedObjects(git, gitDirectory).catch(() => []) : [];

  const named = [...(head ? [head] : []), ...(gitDirectory ? await ownCommits(git, gitDirectory) : [])];
  const commits = (await lookUp(git, [...new Set(named)])).flatMap((commit) => commit?.id ?? []);
  const tips = commits.length > 0 ? (await git.text(['merge-base', '--independent', ...commits])).split('\n') : [];
  await keep(git, removedName(key), [tree, ...staged, ...tips]);

  const remains = { common, aside: asideFor(path, key), gitName: basename(gitDirectory ?? path), head, branch, tree };
  return { remains, ignored: files?.ignored ?? [] };
}
