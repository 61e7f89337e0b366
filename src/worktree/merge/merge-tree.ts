import { Refusal } from '../../store/refusal.ts';
import { fromRaw } from '../git/raw-path.ts';
import type { Git } from '../git/runner.ts';

/** `git merge-tree --write-tree` is what merges without touching a file. */
export async function requireMergeTree(git: Git, feature: string): Promise<void> {
  const [version, major, minor] = /(\d+)\.(\d+)[.\d]*/.exec(await git.text(['version'])) ?? [];
  if (!version || Number(major) > 2 || Number(minor) >= 38) return;
  throw new Refusal(`${feature} needs git 2.38 or later, and this is git ${version}. Upgrade git to use it.`);
}

/** Merges two commits in the object store alone. */
export async function mergeTrees(git: Git, a: string, b: string): Promise<{ tree: string; conflicts: string[] }> {
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', a, b];
  const [tree, ...rest] = await git
    .withSetting('merge.conflictStyle', 'merge')
    .records(args, undefined, { answersWith: 1 });
  if (!tree) throw new Refusal('Git could not work out the merge. "git fsck" shows whether objects are missing.');
  // A clean merge prints the tree alone. Otherwise the files follow, and after an empty record, the messages.
  const files = rest.slice(0, rest.indexOf(''));
  // Some conflicts, such as a directory renamed two ways, name their path in a message only.
  if (rest.length > 0 && files.length === 0) files.push(rest[2] ?? '.');
  return { tree, conflicts: files.map(fromRaw) };
}
