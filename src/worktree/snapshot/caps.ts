import { accessSync, constants, lstatSync, type Stats } from 'node:fs';
import type { SkippedPath, SkipReason } from '../../protocol/git-facts.ts';
import { codeOf } from '../../store/errors.ts';
import { fromRaw, onDisk, parentsOf } from '../git/raw-path.ts';

const MB = 2 ** 20;
const UNTRACKED_CAPS = { fileBytes: 10 * MB, totalBytes: 200 * MB, files: 5000 };

const NOTES: Record<SkipReason, string> = {
  'too-large': `Not read: an untracked file over ${UNTRACKED_CAPS.fileBytes / MB} MB`,
  'too-many': `Not read: beyond the first ${UNTRACKED_CAPS.files} untracked files or ${UNTRACKED_CAPS.totalBytes / MB} MB`,
  'nested-repository': 'Not read: a git repository of its own',
  'submodule-edits': 'The submodule has uncommitted changes, which are not shown',
  encoding: 'Not read: it is not in the working-tree-encoding that .gitattributes gives it',
  unreadable: 'Not read: no permission, or not a regular file',
};

export const skip = (rawPath: string, reason: SkipReason, tracked = false): SkippedPath => ({
  path: fromRaw(rawPath),
  reason,
  note: NOTES[reason],
  tracked,
});

/** Synchronous, since thousands of these cost several times as much through the thread pool. */
export function inspect(worktree: string, rawPath: string): Stats | 'gone' | 'unreadable' {
  const file = onDisk(worktree, rawPath);
  try {
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (!stats) return 'gone';
    if (stats.isFile()) accessSync(file, constants.R_OK);
    return stats.isFile() || stats.isSymbolicLink() || stats.isDirectory() ? stats : 'unreadable';
  } catch (error) {
    return codeOf(error) === 'ENOTDIR' ? 'gone' : 'unreadable';
  }
}

/** Decides which untracked files a snapshot takes. */
export function admitUntracked(worktree: string, untracked: string[], tracked: string[]) {
  const admitted: string[] = [];
  const skipped: SkippedPath[] = [];
  let bytes = 0;
  for (const [group, paths] of groupsOf(untracked, tracked)) {
    if (admitted.length + paths.length > UNTRACKED_CAPS.files) {
      skipped.push(skip(group, 'too-many'));
      continue;
    }
    for (const path of paths) {
      const found = inspect(worktree, path);
      if (found === 'gone') continue;
      if (found === 'unreadable') skipped.push(skip(path, 'unreadable'));
      // Git lists a directory only when it will not look inside.
      else if (found.isDirectory()) skipped.push(skip(path, 'nested-repository'));
      else if (found.size > UNTRACKED_CAPS.fileBytes) skipped.push(skip(path, 'too-large'));
      else if (bytes + found.size > UNTRACKED_CAPS.totalBytes) skipped.push(skip(path, 'too-many'));
      else {
        admitted.push(path);
        bytes += found.size;
      }
    }
  }
  return { admitted, skipped };
}

/** Files by their outermost untracked directory, smallest first: a stray `venv/` must not crowd out new source files. */
function groupsOf(untracked: string[], tracked: string[]): [string, string[]][] {
  if (untracked.length <= UNTRACKED_CAPS.files) return [['', untracked]];
  const known = new Set(tracked.flatMap(parentsOf));
  const groups = new Map<string, string[]>();
  for (const path of untracked) {
    const key = parentsOf(path).find((parent) => !known.has(parent)) ?? path;
    const group = groups.get(key) ?? [];
    group.push(path);
    groups.set(key, group);
  }
  return [...groups].sort(([, a], [, b]) => a.length - b.length);
}
