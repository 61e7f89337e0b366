// The one way in which canopy changes a user's files. The change happens whole or not at all, and a file that somebody
// saves meanwhile is kept.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, messageOf, UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { withMutex } from '../git/mutex.ts';
import type { Git } from '../git/runner.ts';
import { HeadMove } from './head-move.ts';
import { Journal, type Plan } from './journal.ts';
import { keepPrivate, type PrivateFiles, privateAmong } from './permissions.ts';
import { settle } from './settle.ts';
import { DISPLACED, INCOMING, Swap } from './swap.ts';

export interface FileChange extends Plan {
  /** Writes every file that is to come below this folder of the checkout. */
  stage(folder: string): Promise<unknown>;
  /** Files that were private when they were saved. One that replaces a private file is kept so in any case. */
  privateFiles?: PrivateFiles | undefined;
  /** With `head`, makes the next index and passes its file to `use`. The index is locked, and the files are in place. */
  nextIndex?(use: (file: string) => Promise<void>): Promise<void>;
  /** Sees the folder of the displaced files before the change is final, and throws to have it taken back. */
  check?(folder: string): Promise<void>;
}

const running = new Set<Promise<unknown>>();

/** A process that is about to exit waits for this, so that only a kill leaves a change half made. */
export const changesFinished = (): Promise<unknown> => Promise.allSettled(running);

/** Returns what the user has to be told. `git` must write to the store. */
export function changeFiles(git: Git, change: FileChange): Promise<string[]> {
  const done = withMutex(`changes in ${git.path}`, async () => {
    const journal = await Journal.begin(git.path, change).catch((error) => Promise.reject(userError(error, [])));
    try {
      const stopped = await carryOut(git, journal, change).catch((error: unknown) => ({ error }));
      const { failure, warnings } = await conclude(git.uncancellable(), journal).catch((error) => {
        throw new UserError(
          `In ${visibleText(git.path)}, ${change.action} was cut short: ${visibleText(messageOf(error))}. No file is lost, and canopy puts things right as soon as it can. Check the disk, and try again.`,
        );
      });
      const failed = stopped ?? failure;
      if (failed) throw userError(failed.error, warnings);
      return warnings;
    } finally {
      journal.release();
    }
  });
  running.add(done);
  return done.finally(() => running.delete(done));
}

function userError(error: unknown, warnings: string[]): UserError {
  if (error instanceof UserError && warnings.length === 0) return error;
  const remedy = ['EXDEV', 'EBUSY'].includes(codeOf(error) ?? '')
    ? 'One of them is on another disk that is mounted inside the checkout, where canopy cannot swap files safely. Unmount it'
    : "Check the disk's space and the permissions";
  const cause =
    error instanceof UserError
      ? error.message
      : `The files could not be written, so nothing was changed (${visibleText(messageOf(error))}). ${remedy}, and try again.`;
  return new UserError([cause, ...warnings].join('\n'));
}

/** Everything that can still be taken back. A full disk usually shows in the first step, when nothing has been touched. */
async function carryOut(git: Git, journal: Journal, change: FileChange): Promise<undefined> {
  const { folder } = journal;
  const swap = new Swap(git.path, folder, change);
  if (change.files.length > 0) {
    mkdirSync(join(git.path, folder), { mode: 0o700 });
    writeFileSync(join(git.path, folder, '.gitignore'), '*\n');
    await change.stage(`${folder}/${INCOMING}`);
    const replaced = change.files.flatMap(([path, , after]) => (after ? path : []));
    keepPrivate(join(git.path, folder, INCOMING), [
      ...privateAmong(git.path, replaced),
      ...(change.privateFiles ?? []),
    ]);
    swap.prepare();
  }
  git.beginChange();
  const move = change.head && new HeadMove(git, journal, change.head);
  await move?.acquire();
  journal.enter('swapping');
  swap.forward();
  await change.check?.(join(git.path, folder, DISPLACED));
  if (move) await change.nextIndex?.((file) => move.stageIndex(file));
  journal.enter('committing');
}

/**
 * Finishes a change or takes it back, by how far it has come. It `isLate` if the change was cut short, and then leaves
 * alone a checkout that the user has since taken in hand. It can be run again after it was itself cut short.
 */
export async function conclude(git: Git, journal: Journal, isLate = false) {
  const { entry } = journal;
  const swap = new Swap(git.path, journal.folder, entry);
  const move = entry.head && new HeadMove(git, journal, entry.head);
  const isRetry = journal.phase === 'settling';
  const isOvertaken =
    isLate &&
    (journal.phase === 'swapping' || journal.phase === 'committing') &&
    !(swap.hasFolder() && (move ? await move.isUndisturbed() : swap.hasSameHead()));
  if (isOvertaken) journal.enter('settling');
  const failure = journal.phase === 'committing' ? await move?.commit() : undefined;
  if (failure) journal.enter('swapping');
  const keepsOld = isOvertaken || (isLate && journal.phase === 'swapping');
  if (journal.phase === 'committing') swap.finish();
  if (journal.phase === 'swapping') swap.back(isLate);
  // The lock goes last, so that one which is missing in an earlier phase was removed by somebody else.
  if (journal.phase !== 'staging') journal.enter('settling');
  move?.release();
  // The outcome stands, whatever becomes of this. The journal stays, so a later job tries again.
  const warnings = await settle(git, journal, { isRetry, keepsOld }).catch((error) => [
    `Could not clear away ${visibleText(join(git.path, journal.folder))}, which has the files that were replaced: ${visibleText(messageOf(error))}`,
  ]);
  return { failure, warnings, isOvertaken };
}
