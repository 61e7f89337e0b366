import { join } from 'node:path';
import type { Git } from './runner.ts';

export interface Change {
  /** Raw. */
  path: string;
  /** As git writes it: `A`, `D`, `M` or `T`. */
  status: string;
  oldMode: string;
  newMode: string;
  /** Blobs, or zeros on the side that has none. */
  oldId: string;
  newId: string;
}

/** What differs between two trees or commits. A rename is a deletion and an addition. */
export async function changesBetween(git: Git, from: string, to: string): Promise<Change[]> {
  if (from === to) return [];
  const options = ['-r', '-z', '--raw', '--no-abbrev', '--no-renames', '--ignore-submodules=none'];
  // Git would read the whole index first, and has no use for it here.
  const records = await git
    .withIndex(join(git.directories.own, 'no-index'))
    .records(['diff-tree', ...options, from, to, '--']);
  return records.flatMap((record, at) => {
    if (at % 2) return [];
    const [oldMode = '', newMode = '', oldId = '', newId = '', status = ''] = record.slice(1).split(' ');
    return { path: records[at + 1] ?? '', status, oldMode, newMode, oldId, newId };
  });
}

export const pathsBetween = async (git: Git, from: string, to: string): Promise<string[]> =>
  (await changesBetween(git, from, to)).map(({ path }) => path);

export const treeOf = (git: Git, commit: string): Promise<string> => git.text(['rev-parse', `${commit}^{tree}`]);

export const mergeBase = async (git: Git, a: string, b: string): Promise<string | null> =>
  a === b ? a : git.textOrNull(['merge-base', a, b]);

export const isAncestor = async (git: Git, a: string, b: string): Promise<boolean> =>
  (await mergeBase(git, a, b)) === a;

/** A commit that no branch will ever hold, for the git commands that take no trees. The same each time. */
export function wrapTree(git: Git, tree: string, ...parents: string[]): Promise<string> {
  const nobody = 'canopy <canopy@localhost> 4102444800 +0000';
  const ancestry = parents.map((parent) => `parent ${parent}\n`).join('');
  const input = `tree ${tree}\n${ancestry}author ${nobody}\ncommitter ${nobody}\n\nSnapshot\n`;
  return git.text(['hash-object', '-t', 'commit', '-w', '--stdin'], { input });
}
