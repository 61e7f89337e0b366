import { accessSync, constants, readdirSync } from 'node:fs';
import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { someOf } from '../../text/words.ts';
import { SUBMODULE } from '../git/objects.ts';
import { fromRaw, onDisk, parentsOf } from '../git/raw-path.ts';
import type { Change } from '../git/trees.ts';
import { inspect } from '../snapshot/caps.ts';

export const listed = (rawPaths: string[]): string => visibleText(someOf(rawPaths.map(fromRaw)));

/** The same for any two names that some disk takes for one. */
export const folded = (rawPath: string): string => fromRaw(rawPath).normalize().toLowerCase();

/** Whether this is another spelling of a file's name, on a disk that ignores case. */
export function isAlias(checkout: string, rawPath: string): boolean {
  const start = rawPath.lastIndexOf('/') + 1;
  const names = readdirSync(onDisk(checkout, rawPath.slice(0, start)), 'latin1');
  return !names.some((name) => fromRaw(name).normalize() === fromRaw(rawPath.slice(start)).normalize());
}

export function isDirectory(checkout: string, rawPath: string): boolean {
  const found = inspect(checkout, rawPath);
  return typeof found === 'object' && found.isDirectory();
}

/** What stands where these changes put a file, and is not in the tree that they start from. Git overwrites it if ignored. */
export function obstaclesTo(checkout: string, changes: Change[]): string[] {
  const leaving = new Set(
    changes.filter(({ status, oldMode }) => status === 'D' && oldMode !== SUBMODULE).map(({ path }) => path),
  );
  const spellings = new Map([...leaving].map((path) => [folded(path), path]));
  // A disk that ignores case or Unicode form finds a file that is leaving under its new name too.
  const isLeaving = (path: string) => {
    const [found, other] = [path, spellings.get(folded(path))].map((each) => each && inspect(checkout, each));
    return leaving.has(path) || (typeof found === 'object' && typeof other === 'object' && found.ino === other.ino);
  };
  const staying = (path: string): boolean =>
    isDirectory(checkout, path)
      ? readdirSync(onDisk(checkout, path), 'latin1').some((name) => staying(`${path}/${name}`))
      : !isLeaving(path) && inspect(checkout, path) !== 'gone';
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
  throw new UserError(
    `Cannot write in ${listed(closed)} of ${visibleText(checkout)}. Fix the permissions and try again.`,
  );
}
