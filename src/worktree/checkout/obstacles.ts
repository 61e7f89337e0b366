import { accessSync, constants, readdirSync } from 'node:fs';
import { someOf } from '../../protocol/merging.ts';
import { visibleText } from '../../protocol/visible-text.ts';
import { Refusal } from '../../store/refusal.ts';
import { SUBMODULE } from '../git/objects.ts';
import { fromRaw, onDisk, parentsOf } from '../git/raw-path.ts';
import type { Change } from '../git/trees.ts';
import { inspect } from '../snapshot/caps.ts';

export const listed = (rawPaths: string[]): string => visibleText(someOf(rawPaths.map(fromRaw)));

export function isDirectory(checkout: string, rawPath: string): boolean {
  const found = inspect(checkout, rawPath);
  return typeof found === 'object' && found.isDirectory();
}

/** What stands where these changes put a file, and is not in the tree that they start from. Git overwrites it if ignored. */
export function obstaclesTo(checkout: string, changes: Change[]): string[] {
  const leaving = new Set(
    changes.filter(({ status, oldMode }) => status === 'D' && oldMode !== SUBMODULE).map(({ path }) => path),
  );
  const staying = (path: string): boolean =>
    isDirectory(checkout, path)
      ? readdirSync(onDisk(checkout, path), 'latin1').some((name) => staying(`${path}/${name}`))
      : !leaving.has(path) && inspect(checkout, path) !== 'gone';
  const arriving = changes.filter(({ status, oldMode }) => status === 'A' || (status === 'T' && oldMode === SUBMODULE));
  const found = arriving.map(({ path }) => {
    const parents = parentsOf(path).map((parent) => parent.slice(0, -1));
    return parents.find((parent) => !isDirectory(checkout, parent)) ?? path;
  });
  return [...new Set(found)].filter(staying);
}

/** Git would stop halfway at a folder that it cannot write, or pass over a file that it cannot delete. */
export function requireWritable(checkout: string, changes: Change[]): void {
  const folders = new Set(['./', ...changes.flatMap(({ path }) => parentsOf(path))]);
  const closed = [...folders].filter((folder) => {
    try {
      if (isDirectory(checkout, folder)) accessSync(onDisk(checkout, folder), constants.W_OK);
      return false;
    } catch {
      return true;
    }
  });
  if (closed.length === 0) return;
  throw new Refusal(
    `Cannot write in ${listed(closed)} of ${visibleText(checkout)}. Fix the permissions and try again.`,
  );
}
