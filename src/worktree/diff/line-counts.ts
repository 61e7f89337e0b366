import type { LineCounts } from '../../protocol/timeline.ts';
import { objectId } from '../git/objects.ts';
import type { Git, InProject } from '../git/runner.ts';
import { openToLook } from '../open.ts';
import { diffOptions, FIND_RENAMES } from './patch.ts';

interface Change {
  from: string;
  to: string;
}

/** Counts the lines that each change between two trees adds and removes, with one git for them all. */
export async function countLines(git: Git, changes: Change[]): Promise<LineCounts[]> {
  if (changes.length === 0) return [];
  const pairs = changes.map(({ from, to }) => `${objectId(from)} ${objectId(to)}`);
  const counts = new Map(pairs.map((pair) => [pair, { added: 0, removed: 0 }]));
  const input = [...counts.keys()].map((pair) => `${pair}\n`).join('');
  const listing = await git.text(['diff-tree', '--stdin', '-r', '--numstat', ...FIND_RENAMES, ...diffOptions()], {
    input,
  });
  let current: LineCounts | undefined;
  // Git repeats each pair before its files, and quotes a name that holds a line break.
  for (const line of listing.split('\n')) {
    current = counts.get(line) ?? current;
    const [, added, removed] = /^(\d+)\t(\d+)\t/.exec(line) ?? [];
    if (!current || !added) continue;
    current.added += Number(added);
    current.removed += Number(removed);
  }
  return pairs.flatMap((pair) => counts.get(pair) ?? []);
}

export async function linesChanged(request: InProject & Change): Promise<LineCounts | undefined> {
  return (await countLines(await openToLook({ ...request, path: request.root }), [request]))[0];
}
