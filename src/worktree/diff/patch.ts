import { isUtf8 } from 'node:buffer';
import type { DiffFile, FilePatch } from '../../protocol/diff.ts';
import { counted, formatSize } from '../../text/words.ts';
import { lookUp, objectId, readBlob, SUBMODULE, SYMLINK } from '../git/objects.ts';
import { type Git, type InWorktree, OutputTooLarge } from '../git/runner.ts';
import { openToLook } from '../open.ts';
import { hunksOfConflicts } from '../review/conflict-markers.ts';
import { conflictsAsWhole, unmergedFiles } from '../review/unmerged.ts';
import { parseHunks, wholeFileHunks } from './hunks.ts';

const PATCH_CAP = 16 * 2 ** 20;
const MOST_CONTEXT = 10_000_000;

interface PatchOptions {
  context?: number;
  ignoreWhitespace?: boolean;
}

/** Makes a diff the same under any config, and keeps external programs out of it. */
export const diffOptions = (ignoreWhitespace = false): string[] => [
  '--no-ext-diff',
  '--no-textconv',
  '--no-color',
  '--diff-algorithm=myers',
  '--indent-heuristic',
  '--inter-hunk-context=0',
  '--submodule=short',
  '--ignore-submodules=none',
  '-O/dev/null',
  ...(ignoreWhitespace ? ['--ignore-all-space'] : []),
];

/** Past the limit, only renames without edits are found. */
export const FIND_RENAMES = ['--find-renames', '-l1000'];

/** The bodies of entries of `diffFiles`. Each is made from its entry's blobs, so the two always agree. */
export async function filePatches(request: InWorktree & PatchOptions & { files: DiffFile[] }): Promise<FilePatch[]> {
  const git = await openToLook(request);
  return Promise.all(request.files.map((file) => filePatch(git, file, request)));
}

/** A conflicted file shows its conflicts in place of its changes, for as long as it has any markers. */
async function conflictPatch(git: Git, file: DiffFile, options: PatchOptions): Promise<FilePatch> {
  const { newBlob, newMode, binary, path } = file;
  const [blob] = await lookUp(git, newBlob && !binary && newMode !== SUBMODULE ? [objectId(newBlob)] : []);
  const hunks = blob && blob.size <= PATCH_CAP ? hunksOfConflicts((await readBlob(git, blob.id)).toString()) : [];
  if (hunks.length > 0)
    return { hunks, notes: [`It has ${counted(hunks.length, 'conflict')}. Its other changes show afterwards.`] };
  const [patch, unmerged] = await Promise.all([
    filePatch(git, { ...file, conflicted: undefined }, options),
    unmergedFiles(git),
  ]);
  const { ours, theirs } = unmerged.get(path) ?? {};
  if (!conflictsAsWhole(file, { ours, theirs }))
    return { ...patch, notes: ['No conflict is left. a marks it resolved.', ...patch.notes] };
  const why =
    ours && theirs ? 'It has no conflict markers' : `Conflict: ${ours ? 'their' : 'our'} side has no such file`;
  return { ...patch, notes: [`${why}. < takes our whole file, > theirs, and a marks it resolved.`, ...patch.notes] };
}

async function filePatch(git: Git, file: DiffFile, options: PatchOptions): Promise<FilePatch> {
  if (file.conflicted) return conflictPatch(git, file, options);
  const body = await bodyOf(git, file, options);
  const notes = [...describe(file), ...body.notes];
  if (body.hunks.length === 0 && body.notes.length === 0 && file.oldBlob !== file.newBlob) {
    notes.push(file.oldBlob && file.newBlob ? 'Only whitespace changed' : 'Empty file');
  }
  return { hunks: body.hunks, notes };
}

export function diffBlobs(git: Git, from: string, to: string, { context = 3, ignoreWhitespace }: PatchOptions) {
  const lines = Math.min(Math.max(Math.trunc(context) || 0, 0), MOST_CONTEXT);
  const options = ['--text', `--unified=${lines}`, ...diffOptions(ignoreWhitespace)];
  return git.bytes(['diff', ...options, objectId(from), objectId(to), '--'], { outputCap: PATCH_CAP });
}

function describe({ oldPath, oldMode, newMode, skipped }: DiffFile): string[] {
  const notes = oldPath === null ? [] : [`Renamed from ${oldPath}`];
  const [before, after] = [kindOf(oldMode), kindOf(newMode)];
  if (oldMode && newMode && before !== after) notes.push(`Changed from a ${before} to a ${after}`);
  else if (oldMode === SYMLINK || newMode === SYMLINK) notes.push('Symbolic link');
  else if (oldMode && newMode && oldMode !== newMode) notes.push(`Mode changed from ${oldMode} to ${newMode}`);
  return skipped ? [...notes, skipped] : notes;
}

const kindOf = (mode: string | null): string =>
  mode === SYMLINK ? 'symbolic link' : mode === SUBMODULE ? 'submodule' : 'file';

async function bodyOf(git: Git, file: DiffFile, options: PatchOptions): Promise<FilePatch> {
  if (file.oldBlob === file.newBlob) return { hunks: [], notes: [] };
  const oldIsSubmodule = file.oldMode === SUBMODULE;
  const newIsSubmodule = file.newMode === SUBMODULE;
  const commits = [oldIsSubmodule && file.oldBlob, newIsSubmodule && file.newBlob].map((id) =>
    id ? id.slice(0, 12) : null,
  );
  const notes = commits.some(Boolean) ? [`Submodule ${transition(commits)}`] : [];
  const blobs = [oldIsSubmodule ? null : file.oldBlob, newIsSubmodule ? null : file.newBlob];
  if (file.binary) return { hunks: [], notes: [...notes, `Binary file ${transition(await sizesOf(git, blobs))}`] };
  try {
    const { bytes, hunks } = await textOf(git, blobs, options);
    return { hunks, notes: isUtf8(bytes) ? notes : [...notes, 'Not UTF-8: some characters cannot be shown'] };
  } catch (error) {
    if (!(error instanceof OutputTooLarge)) throw error;
    return { hunks: [], notes: [...notes, `Not shown: the diff is over ${formatSize(PATCH_CAP)}`] };
  }
}

async function textOf(git: Git, [from, to]: (string | null)[], options: PatchOptions) {
  if (from && to) {
    const bytes = await diffBlobs(git, from, to, options);
    return { bytes, hunks: parseHunks(bytes.toString()) };
  }
  const only = from ?? to;
  const bytes = only ? await readBlob(git, only, PATCH_CAP) : Buffer.alloc(0);
  const hunks = wholeFileHunks(bytes.toString(), from ? 'removed' : 'added');
  return { bytes, hunks };
}

async function sizesOf(git: Git, blobs: (string | null)[]): Promise<(string | null)[]> {
  const ids = blobs.map((id) => (id ? objectId(id) : ''));
  return (await lookUp(git, ids)).map((blob) => blob && formatSize(blob.size));
}

function transition([before, after]: (string | null)[]): string {
  if (before && after) return `changed: ${before} to ${after}`;
  return before ? `removed: ${before}` : `added: ${after}`;
}
