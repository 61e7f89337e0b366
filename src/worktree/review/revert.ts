import { join } from 'node:path';
import type { ConflictSide, DiffFile, Hunk, Reverted, SavedFile } from '../../protocol/diff.ts';
import { codeOf, messageOf, UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { changeFiles } from '../checkout/change-files.ts';
import { folded } from '../checkout/obstacles.ts';
import { isolated } from '../git/isolation.ts';
import { withMutex } from '../git/mutex.ts';
import { EXECUTABLE, objectId, readBlob, SUBMODULE, SYMLINK } from '../git/objects.ts';
import { toRaw } from '../git/raw-path.ts';
import type { Git, InWorktree } from '../git/runner.ts';
import { requireFilters } from '../git/trust.ts';
import { openToLook, openToSave } from '../open.ts';
import { keep } from '../store/keep.ts';
import { takeSide } from './conflict-markers.ts';
import { type DiskFile, readDiskFile, sameContent, writeDiskFile } from './disk-file.ts';
import { reverseHunk } from './reverse-hunk.ts';
import { conflictsAsWhole, notConflicted, unmergedFiles } from './unmerged.ts';

export interface Reversal {
  /** The entry as it was drawn. */
  file: DiffFile;
  /** One of its hunks; without it, the whole entry, with its name and mode. */
  hunk?: Hunk | undefined;
  /** In place of a revert, a side of the conflict that begins on this line, or without one, of the whole file. */
  take?: { side: ConflictSide; line?: number | undefined };
}

interface Request extends InWorktree, Reversal {
  /** The name under which the replaced bytes are kept, until `dropObjects`. */
  keepAs: string;
}

interface Change {
  path: string;
  before: DiskFile | null;
  after: DiskFile | null;
}

/** Changes working files only: never the index or a commit. */
export function revert(request: Request): Promise<Reverted & { warnings: string[] }> {
  return changingFiles(request, async (git) => {
    const changes = await plan(git, request);
    const saved = await Promise.all(
      changes.map(async ({ path, before, after }) => ({
        path,
        before: await save(git, before),
        after: await save(git, after),
      })),
    );
    const blobs = saved.flatMap(({ before, after }) => [before, after]).flatMap((file) => file?.blob ?? []);
    await keep(git, request.keepAs, blobs);
    return { changes: saved, warnings: await apply(request, changes, saved, 'it was drawn') };
  });
}

export function undoRevert(request: InWorktree & Reverted): Promise<string[]> {
  return changingFiles(request, async (git) => {
    const saved = request.changes
      .toReversed()
      .map(({ path, before, after }) => ({ path, before: after, after: before }));
    const changes = await Promise.all(
      saved.map(async ({ path, before, after }) => ({
        path,
        before: await load(git, before),
        after: await load(git, after),
      })),
    );
    return apply(request, changes, saved, 'the revert');
  });
}

function changingFiles<T>(where: InWorktree, change: (git: Git) => Promise<T>): Promise<T> {
  return withMutex(where.path, async () => {
    try {
      return await change(await openToLook(where));
    } catch (error) {
      if (codeOf(error) === undefined) throw error;
      throw new UserError(
        `Cannot change the file (${visibleText(messageOf(error))}). Check permissions and disk space.`,
      );
    }
  });
}

const changedSince = (path: string, moment: string) =>
  new UserError(`${visibleText(path)} has changed since ${moment}, so it was left alone. Look at it again.`);

/** If a file is saved meanwhile, that version goes back and the revert does not happen. */
async function apply(where: InWorktree, changes: Change[], saved: Reverted['changes'], moment: string) {
  const git = await openToSave(where);
  const requireAsBefore = async (folder: string) => {
    for (const { path, before } of changes) {
      // On a disk that ignores case, a renamed file is found under its other name too.
      const other = changes.find((each) => each.before && folded(toRaw(each.path)) === folded(toRaw(path)));
      const found = await readDiskFile(folder, path);
      if (!sameContent(found, before) && !(other && !before && sameContent(found, other.before)))
        throw changedSince(path, moment);
    }
  };
  await requireAsBefore(git.path);
  return changeFiles(git, {
    action: 'the revert',
    files: saved.map(({ path, before, after }) => [toRaw(path), before?.blob ?? null, after?.blob ?? null]),
    async stage(folder) {
      for (const { path, after } of changes) if (after) await writeDiskFile(join(git.path, folder, path), after);
    },
    check: requireAsBefore,
  });
}

async function plan(git: Git, { file, hunk, take }: Request): Promise<Change[]> {
  const { path, oldPath, oldBlob, newBlob, oldMode, newMode } = file;
  if (file.skipped || oldMode === SUBMODULE || newMode === SUBMODULE) {
    throw new UserError(`canopy holds no copy of ${visibleText(path)}, so it could not undo a revert. Use a shell.`);
  }
  await requireFilters(git, [path, oldPath ?? path].map(toRaw));
  const before = await readDiskFile(git.path, path);
  if (!(await isAsDrawn(git, file, before))) throw changedSince(path, 'it was drawn');

  if (take) return [{ path, before, after: await resolved(git, file, before, take) }];
  if (hunk?.lines.some(({ conflict }) => conflict)) throw new UserError('This is a conflict. Take a side with < or >.');
  if (hunk && before && oldBlob && newBlob && oldMode !== SYMLINK && newMode !== SYMLINK) {
    const [original, drawn] = await Promise.all([readBlob(git, oldBlob), readBlob(git, newBlob)]);
    const bytes = await withoutHunk(git, { path, original, drawn, onDisk: before.bytes, hunk });
    return [{ path, before, after: { ...before, bytes } }];
  }
  const after = await originalOf(git, file, before);
  if (oldPath === null) return [{ path, before, after }];
  return [
    { path: oldPath, before: null, after },
    { path, before, after: null },
  ];
}

async function resolved(
  git: Git,
  file: DiffFile,
  current: DiskFile | null,
  { side, line }: NonNullable<Reversal['take']>,
) {
  const sides = (await unmergedFiles(git)).get(file.path);
  if (!sides) throw notConflicted(file.path);
  if (line && current) return { ...current, bytes: takeSide(current.bytes, line, side) };
  if (!conflictsAsWhole(file, sides)) throw new UserError('No conflict is left in this file. a marks it resolved.');
  if (side === 'both') throw new UserError('This file has no conflict markers, so only one side of it can be taken.');
  const { id = null, mode = null } = sides[side] ?? {};
  if (mode === SUBMODULE) throw new UserError('That side is a submodule. Use a shell.');
  return originalOf(git, { ...file, oldPath: null, oldBlob: id, oldMode: mode }, current);
}

async function isAsDrawn(git: Git, { path, newBlob, newMode }: DiffFile, found: DiskFile | null): Promise<boolean> {
  if (!found || !newBlob) return !found && !newBlob;
  if (found.symlink !== (newMode === SYMLINK)) return false;
  const hashesTo = async (how: string) =>
    (await isolated(git, (scratch) => scratch.text(['hash-object', '--stdin', how], { input: found.bytes }))) ===
    newBlob;
  return (await hashesTo('--no-filters')) || (!found.symlink && hashesTo(`--path=${path}`));
}

async function originalOf(git: Git, file: DiffFile, current: DiskFile | null): Promise<DiskFile | null> {
  const { oldBlob, oldMode, newBlob, newMode } = file;
  if (!oldBlob) return null;
  if (oldMode === SYMLINK) return { bytes: await readBlob(git, oldBlob), symlink: true, permissions: 0o777 };
  const bytes =
    current && oldBlob === newBlob ? current.bytes : await checkedOut(git, file.oldPath ?? file.path, oldBlob);
  const kept = current && !current.symlink ? current.permissions : 0o666 & ~process.umask();
  const executable = oldMode === EXECUTABLE ? kept | ((kept & 0o444) >> 2) : kept & ~0o111;
  return { bytes, symlink: false, permissions: oldMode === newMode ? kept : executable };
}

interface HunkInFile {
  path: string;
  original: Buffer;
  drawn: Buffer;
  onDisk: Buffer;
  hunk: Hunk;
}

/** The diff is between blobs, while the file on disk may have other line endings, or have been through a filter. */
async function withoutHunk(git: Git, { path, original, drawn, onDisk, hunk }: HunkInFile): Promise<Buffer> {
  if (onDisk.equals(drawn)) return reverseHunk(original, onDisk, hunk);
  if (withLineEnds(onDisk, '\n').equals(drawn)) return reverseHunk(withLineEnds(original, '\r\n'), onDisk, hunk);
  return checkedOut(git, path, await store(git, reverseHunk(original, drawn, hunk)));
}

const withLineEnds = (bytes: Buffer, end: string): Buffer =>
  Buffer.from(bytes.toString('latin1').replace(/\r?\n/g, end), 'latin1');

const checkedOut = (git: Git, path: string, blob: string): Promise<Buffer> =>
  isolated(git, (scratch) => scratch.bytes(['cat-file', '--filters', `--path=${path}`, objectId(blob)]));

const store = (git: Git, input: Buffer): Promise<string> =>
  git.text(['hash-object', '-w', '--stdin', '--no-filters'], { input });

const save = async (git: Git, file: DiskFile | null): Promise<SavedFile | null> =>
  file && { blob: await store(git, file.bytes), symlink: file.symlink, permissions: file.permissions };

const load = async (git: Git, file: SavedFile | null): Promise<DiskFile | null> =>
  file && { bytes: await readBlob(git, file.blob), symlink: file.symlink, permissions: file.permissions };
