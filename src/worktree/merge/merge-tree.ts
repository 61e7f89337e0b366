import { UserError } from '../../store/errors.ts';
import { fetchSinceFork } from '../git/fetch.ts';
import { isolated } from '../git/isolation.ts';
import { olderThan } from '../git/objects.ts';
import { fromRaw } from '../git/raw-path.ts';
import type { Git } from '../git/runner.ts';
import { pathsBetween, treeOf, wrapTree } from '../git/trees.ts';
import type { Base } from './base.ts';

/** `git merge-tree --write-tree` is what merges without touching a file. */
export async function requireMergeTree(git: Git, feature: string): Promise<void> {
  const version = await olderThan(git, 38);
  if (!version) return;
  throw new UserError(`${feature} needs git 2.38 or later, and this is git ${version}. Upgrade git to use it.`);
}

/** Merges two commits in the object store alone. */
export async function mergeTrees(git: Git, a: string, b: string): Promise<{ tree: string; conflicts: string[] }> {
  await fetchSinceFork(git, a, b);
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', a, b];
  const [tree, ...rest] = await isolated(git, (scratch) =>
    scratch.withSetting('merge.conflictStyle', 'merge').records(args, undefined, { answersWith: 1 }),
  );
  if (!tree) throw new UserError('Git could not work out the merge. "git fsck" shows whether objects are missing.');
  // A clean merge prints the tree alone. Otherwise the files follow, and after an empty record, the messages.
  const files = rest.slice(0, rest.indexOf(''));
  // Some conflicts, such as a directory renamed two ways, name their path in a message only.
  if (rest.length > 0 && files.length === 0) files.push(rest[2] ?? '.');
  // Git moves a file that is in a folder's way to `NAME~COMMIT`, and a stand-in's id means nothing to the user.
  const moved = new RegExp(`~(${a}|${b})$`);
  return { tree, conflicts: [...new Set(files.map((file) => fromRaw(file).replace(moved, '')))] };
}

/** Merges two commits that both go back to where a worktree left its base, counting only what each did since. */
export async function mergeSinceFork(git: Git, a: string, b: string, { fork, rewritten }: Base) {
  if (!rewritten) return mergeTrees(git, a, b);
  // Git would go back to an earlier commit, and takes no other starting point before 2.40.
  const onFork = async (commit: string) => wrapTree(git, await git.text(['rev-parse', `${commit}^{tree}`]), fork);
  return mergeTrees(git, await onFork(a), await onFork(b));
}

/** Whether the base has reverted its copy of this commit's work, which is then the worktree's to land again. */
export async function wasReverted(git: Git, commit: string, base: Base): Promise<boolean> {
  const again = await mergeSinceFork(git, base.tip, commit, base);
  return again.conflicts.length === 0 && again.tree !== (await treeOf(git, base.tip));
}

/**
 * Whether a commit applies cleanly to a tree, and changes it. After a squash, a commit that only takes some of the work
 * back leaves nothing that the base lacks, and yet has not landed.
 */
async function wouldChange(git: Git, tree: string, commit: string): Promise<boolean> {
  const parent = await git.text(['rev-parse', '--verify', `${commit}^`]);
  const picked = await mergeTrees(git, await wrapTree(git, tree, parent), commit);
  return picked.conflicts.length === 0 && picked.tree !== tree;
}

const MOST_CANDIDATES = 30;

/** Whether the base or its upstream has this commit's work, by ancestry or by content: now, or at some point since they parted. */
export async function hasLanded(git: Git, work: string, base: Base): Promise<boolean> {
  const { fork, tip, diverged, landedAs } = base;
  const paths = await pathsBetween(git, fork, work);
  const [first] = paths;
  if (first === undefined) return true;
  const tips = diverged ? [tip, diverged] : [tip];
  const since = (landedAs ? [fork, landedAs] : [fork]).map((commit) => `^${commit}`);
  const touching = async (path: string) => {
    const pathspec = `:(top,literal)${fromRaw(path)}`;
    return (await git.lines(['rev-list', '--reverse', ...tips, ...since, '--', pathspec])).slice(0, MOST_CANDIDATES);
  };
  // A squash of the work must touch each of its paths, so any one of them finds it.
  const squashes = await touching(first);
  if (squashes.length === 0) return false;
  await requireMergeTree(git, 'Recognising a squash merge');
  // Commits that were rebased have all landed only with the last of them that changes a file.
  const [newest] = await git.lines(['rev-list', '-1', '--no-merges', '--first-parent', work, `^${fork}`, '--', ':/']);
  const [last] = newest ? await pathsBetween(git, `${newest}^`, newest) : [];
  const rebases = last === undefined || last === first ? [] : await touching(last);
  // Where the two have diverged, the work may have landed on one without what it took from the other.
  const ways = diverged && !base.rewritten ? [base, { ...base, rewritten: true }] : [base];
  for (const commit of new Set([...tips, ...squashes, ...rebases])) {
    for (const way of ways) {
      const { tree, conflicts } = await mergeSinceFork(git, commit, work, way);
      if (conflicts.length > 0 || tree !== (await treeOf(git, commit))) continue;
      if (!newest || !(await wouldChange(git, tree, newest))) return true;
    }
  }
  return false;
}
