// A file that a sparse checkout leaves out is not on disk, and only its mark in the index tells it from a deleted one.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { isolated } from '../git/isolation.ts';
import type { Git } from '../git/runner.ts';
import { pathsBetween } from '../git/trees.ts';
import { inspect } from '../snapshot/caps.ts';

/** Raw paths that the index marks as left out. */
const markedPaths = async (git: Git): Promise<string[]> =>
  (await git.records(['ls-files', '-z', '-t'])).flatMap((record) => (record.startsWith('S ') ? record.slice(2) : []));

/** Raw paths that stay off the disk when HEAD becomes `commit` and the files become `tree`. An edit never does. */
export async function leftOutPaths(git: Git, commit: string, tree: string): Promise<Set<string>> {
  if (!git.isOn('core.sparsecheckout')) return new Set();
  const outside = await isolated(git, async (scratch, directory) => {
    // Git applies the patterns only to a checkout, so it gets an empty one.
    const empty = join(directory, 'empty');
    mkdirSync(empty);
    const inEmpty = scratch.withVariables({ GIT_WORK_TREE: empty });
    await inEmpty.text(['read-tree', commit]);
    await inEmpty.text(['read-tree', '-m', '-u', commit]);
    return markedPaths(inEmpty);
  });
  const edited = new Set(await pathsBetween(git, commit, tree));
  return new Set(outside.filter((path) => !edited.has(path) && inspect(git.path, path) === 'gone'));
}
