// The files that git's index holds as conflicted.
import type { DiffFile } from '../../protocol/diff.ts';
import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { readBlob, SUBMODULE } from '../git/objects.ts';
import { fromRaw, toRaw } from '../git/raw-path.ts';
import type { Git, InWorktree } from '../git/runner.ts';
import { openToSave } from '../open.ts';
import { indexRecord, removalRecord, setEntries } from '../snapshot/private-index.ts';
import { workingTree } from '../snapshot/tree.ts';
import { publish } from '../store/publish.ts';
import { hasConflicts } from './conflict-markers.ts';

export interface TreeEntry {
  mode: string;
  id: string;
}

/** The version of each side. A side that has deleted the file has none. */
interface Sides {
  ours?: TreeEntry;
  theirs?: TreeEntry;
}

/** Whether git has left the file as one side had it. A file that mixes the two would lose that work if a side replaced it. */
export const conflictsAsWhole = ({ newBlob }: DiffFile, { ours, theirs }: Sides): boolean =>
  !ours || !theirs || newBlob === ours.id || newBlob === theirs.id;

/** By path. */
export async function unmergedFiles(git: Git): Promise<Map<string, Sides>> {
  const files = new Map<string, Sides>();
  for (const record of await git.records(['ls-files', '-z', '--unmerged'])) {
    const [, mode = '', id = '', stage, raw = ''] = /^(\d+) (\w+) (\d)\t(.*)$/s.exec(record) ?? [];
    const sides = files.get(fromRaw(raw)) ?? {};
    if (stage !== '1') sides[stage === '2' ? 'ours' : 'theirs'] = { mode, id };
    files.set(fromRaw(raw), sides);
  }
  return files;
}

export async function entryIn(git: Git, tree: string, path: string): Promise<TreeEntry | undefined> {
  const [record] = await git.records(['ls-tree', '-z', tree, '--', `:(top,literal)${path}`]);
  const [mode = '', type, id = ''] = record?.split(/[ \t]/) ?? [];
  return type && type !== 'tree' ? { mode, id } : undefined;
}

export const notConflicted = (path: string) =>
  new UserError(`${visibleText(path)} is no longer in conflict. Look at it again.`);

/** Stages a conflicted file as it was drawn, as `git add` would. Returns how many files are still in conflict. */
export async function markResolved(request: InWorktree & { file: DiffFile }): Promise<number> {
  const { path, newBlob, skipped } = request.file;
  const git = await openToSave(request);
  const [unmerged, { tree }] = await Promise.all([unmergedFiles(git), workingTree(git)]);
  if (!unmerged.has(path)) throw notConflicted(path);
  const entry = await entryIn(git, tree, path);
  const name = visibleText(path);
  if (skipped || entry?.mode === SUBMODULE) throw new UserError(`canopy does not read ${name}. Use "git add".`);
  if ((entry?.id ?? null) !== newBlob) throw new UserError(`${name} has changed since it was drawn. Look at it again.`);
  if (entry && hasConflicts(await readBlob(git, entry.id)))
    throw new UserError(`${name} still has conflict markers. Take a side of each conflict first.`);
  git.beginChange();
  if (entry) await publish(git, [entry.id], () => setEntries(git, [indexRecord(entry.mode, entry.id, toRaw(path))]));
  else await setEntries(git, [removalRecord(tree, toRaw(path))]);
  return unmerged.size - 1;
}
