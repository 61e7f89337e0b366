import { type DiffFile, type DiffRange, type FileStatus, OVERSIZED_LINES } from '../../protocol/diff.ts';
import { objectId } from '../git/objects.ts';
import { fromRaw, toRaw } from '../git/raw-path.ts';
import { Git, type InProject, type InWorktree } from '../git/runner.ts';
import { openToLook } from '../open.ts';
import { entryIn } from '../review/unmerged.ts';
import { diffOptions, FIND_RENAMES } from './patch.ts';

interface Comparison {
  from: string;
  to: string;
  ignoreWhitespace?: boolean;
}

const STATUSES: Record<string, FileStatus> = { A: 'added', D: 'deleted', R: 'renamed' };

const BLANK: DiffFile = {
  path: '',
  oldPath: null,
  status: 'modified',
  added: 0,
  removed: 0,
  binary: false,
  oversized: false,
  generated: false,
  oldBlob: null,
  newBlob: null,
  oldMode: null,
  newMode: null,
  skipped: null,
};

const LOCKFILE =
  /(^|\/)([^/]+\.(lock|lockb|lockfile)|package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|packages\.lock\.json|go\.sum|Package\.resolved|\.terraform\.lock\.hcl)$/;

/** For each path, whether it is generated. The `linguist-generated` attribute has the last word, either way. */
async function areGenerated(git: Git, paths: string[]): Promise<boolean[]> {
  if (paths.length === 0) return [];
  const answers = await git.records(['check-attr', '-z', '--stdin', 'linguist-generated'], paths.map(toRaw));
  return paths.map((path, index) => {
    const value = answers[index * 3 + 2];
    return value === 'unspecified' ? LOCKFILE.test(path) : value === 'set' || value === 'true';
  });
}

/** A file can be in conflict without differing, as when one side has deleted it. */
async function unchangedFile(git: Git, tree: string, path: string): Promise<DiffFile> {
  const { id = null, mode = null } = (await entryIn(git, objectId(tree), path)) ?? {};
  return {
    ...BLANK,
    path,
    status: id ? 'modified' : 'deleted',
    oldBlob: id,
    newBlob: id,
    oldMode: mode,
    newMode: mode,
  };
}

/** The files that differ, and an entry for each of the range's `skipped` and `unmerged` paths, in path order. */
export async function diffFiles(
  request: InWorktree & Comparison & Partial<Pick<DiffRange, 'skipped' | 'unmerged'>>,
): Promise<DiffFile[]> {
  const git = await openToLook(request);
  const changed = await changedFiles(git, request);
  for (const path of request.unmerged ?? []) {
    const file = changed.find((each) => each.path === path) ?? (await unchangedFile(git, request.to, path));
    if (!changed.includes(file)) changed.push(file);
    file.conflicted = true;
  }
  const paths = changed.map(({ path }) => path);
  const generated = await areGenerated(git, paths);
  const files = changed.map((file, index) => ({ ...file, generated: generated[index] ?? false }));
  const listed = new Map(files.map((file) => [file.path, file]));
  for (const { path, reason, note, tracked } of request.skipped ?? []) {
    const file = listed.get(path);
    const status = tracked ? 'modified' : 'added';
    if (file) file.skipped = note;
    else files.push({ ...BLANK, path, status, oversized: reason === 'too-large', skipped: note });
  }
  return files.sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** The unified patch, byte for byte. With `binary`, `git apply` can make binary files from it too. */
export async function diffText(request: InWorktree & Comparison & { binary?: boolean }): Promise<Buffer> {
  const git = await openToLook(request);
  return git.bytes(diffTree(request, request.binary ? '--binary' : '--patch'));
}

/** The blobs, old and new, of each file whose patch holds the text in any case. */
export async function searchDiff(request: InWorktree & Comparison & { text: string }): Promise<string[]> {
  const git = await openToLook(request);
  const wanted = request.text.toLowerCase();
  return (await git.bytes(diffTree(request, '--patch', '--full-index')))
    .toString()
    .split('\ndiff --git ')
    .filter((patch) => patch.toLowerCase().includes(wanted))
    .flatMap((patch) => /\nindex (\w+)\.\.(\w+)/.exec(patch)?.slice(1) ?? []);
}

const diffTree = ({ from, to, ignoreWhitespace }: Comparison, ...format: string[]): string[] => [
  'diff-tree',
  '-r',
  ...format,
  ...FIND_RENAMES,
  ...diffOptions(ignoreWhitespace),
  objectId(from),
  objectId(to),
  '--',
];

export async function changedFiles(git: Git, comparison: Comparison): Promise<DiffFile[]> {
  const records = (await git.records(diffTree(comparison, '-z', '--raw', '--numstat', '--no-abbrev'))).values();
  const next = (): string => records.next().value ?? '';
  const files = new Map<string, DiffFile>();
  for (const record of records) {
    if (record.startsWith(':')) {
      const [oldMode, newMode, oldBlob, newBlob, letters = ''] = record.slice(1).split(' ');
      const status = STATUSES[letters.charAt(0)] ?? 'modified';
      const oldPath = status === 'renamed' ? fromRaw(next()) : null;
      const path = next();
      files.set(path, {
        ...BLANK,
        path: fromRaw(path),
        oldPath,
        status,
        oldMode: present(oldMode),
        newMode: present(newMode),
        oldBlob: present(oldBlob),
        newBlob: present(newBlob),
      });
      continue;
    }
    const [, added, removed, name] = /^(\S+)\t(\S+)\t(.*)$/s.exec(record) ?? [];
    // A rename's counts are followed by its old name and its new one.
    if (!name) next();
    const file = files.get(name || next());
    if (!file) continue;
    file.binary = added === '-';
    file.added = Number(added) || 0;
    file.removed = Number(removed) || 0;
    file.oversized = file.added + file.removed > OVERSIZED_LINES;
  }
  return [...files.values()];
}

/** Git writes zeros for the side that does not exist. */
const present = (field = ''): string | null => (/[^0]/.test(field) ? field : null);

/** The paths that differ between two trees. A rename touches both of its names. */
export async function touchedPaths(request: InProject & { from: string; to: string }): Promise<string[]> {
  const git = await openToLook({ ...request, path: request.root });
  const trees = [objectId(request.from), objectId(request.to)];
  return (await git.records(['diff-tree', '-r', '-z', '--name-only', '--no-renames', ...trees, '--'])).map(fromRaw);
}

export const headTree = async (where: InWorktree): Promise<string> =>
  (await Git.open(where)).text(['rev-parse', 'HEAD^{tree}']);
