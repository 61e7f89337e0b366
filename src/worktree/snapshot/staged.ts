import type { Git } from '../git/runner.ts';
import { pathsBetween } from '../git/trees.ts';
import { removalRecord, setEntries } from './private-index.ts';

/** What a private index holds: a tree, and the blobs of unresolved conflicts, which no tree can hold. */
export async function writeStaged(copy: Git): Promise<{ tree: string; unresolved: string[] }> {
  const entries = (await copy.records(['ls-files', '-z', '--unmerged'])).map((record) => ({
    id: record.split(' ')[1] ?? '',
    path: record.slice(record.indexOf('\t') + 1),
  }));
  await setEntries(
    copy,
    entries.map(({ id, path }) => removalRecord(id, path)),
  );
  return { tree: await copy.text(['write-tree', '--missing-ok']), unresolved: entries.map(({ id }) => id) };
}

/** Whether some file is staged in a version that is neither committed nor on disk. */
export async function isOnlyStaged(git: Git, staged: string, head: string, files: string): Promise<boolean> {
  const [uncommitted, unlikeDisk] = await Promise.all([
    pathsBetween(git, head, staged),
    pathsBetween(git, staged, files),
  ]);
  const differing = new Set(unlikeDisk);
  return uncommitted.some((path) => differing.has(path));
}
