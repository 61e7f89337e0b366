import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { messageOf, UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { gitDirectories } from '../git/directories.ts';
import { withMutex } from '../git/mutex.ts';
import { Git, type InWorktree } from '../git/runner.ts';
import { notices } from '../notices.ts';
import { parkingOf } from '../removal/park.ts';
import { writingToStore } from '../store/store.ts';
import { conclude } from './change-files.ts';
import { Journal } from './journal.ts';

/** How often a replaced file that some process has open is looked at again. */
const SETTLE_EVERY_MS = 5000;
let settledAt = 0;

/** The checkout is where it was, or where git now has it. Nothing else is ever touched, whatever the journal says. */
function checkoutOf({ entry }: Journal, own: string, common: string): string | undefined {
  const link = join(own, 'gitdir');
  const byGit = dirname(existsSync(link) ? resolve(own, readFileSync(link, 'utf8').trimEnd()) : common);
  return [entry.checkout, byGit].find((path) => {
    try {
      return gitDirectories(path).own === own && gitDirectories(path).common === common;
    } catch {
      return false;
    }
  });
}

const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);

/** A removal and a restore take the change's folder along, perhaps to a worktree of another name. */
function holderOf(journal: Journal, own: string, common: string): string | undefined {
  const worktrees = join(common, 'worktrees');
  return [own, ...namesIn(worktrees).map((name) => join(worktrees, name))]
    .map((each) => checkoutOf(journal, each, common))
    .find((path) => path && existsSync(join(path, journal.folder)));
}

const isParked = ({ entry: { trees } }: Journal, common: string): boolean =>
  trees !== undefined && namesIn(parkingOf(common)).some((name) => name.endsWith(`-${trees.key}`));

async function recover(where: InWorktree, journal: Journal, common: string): Promise<void> {
  const own = resolve(common, journal.entry.gitDirectory);
  const isSettling = journal.phase === 'settling';
  const holder = isSettling ? holderOf(journal, own, common) : undefined;
  if (isSettling && !holder && isParked(journal, common)) return;
  const path = holder ?? checkoutOf(journal, own, common);
  if (!path) return existsSync(own) ? undefined : journal.finish();
  try {
    const git = writingToStore(await Git.open({ ...where, path, cancellation: undefined }));
    const { phase } = journal;
    const { failure, warnings, isOvertaken } = await conclude(git, journal, true);
    const outcome = isOvertaken
      ? '. The checkout has been worked on since, so canopy has left it as it is. Check it with "git status".'
      : `, and has now been ${phase === 'committing' && !failure ? 'finished' : 'taken back'}.`;
    if (phase === 'swapping' || phase === 'committing')
      warnings.unshift(`In ${visibleText(path)}, ${visibleText(journal.entry.action)} was cut short${outcome}`);
    for (const warning of warnings) notices.emit('warning', warning);
  } catch (error) {
    // A checkout that is half changed must not be saved, merged or changed again.
    if (path !== where.path) return;
    throw new UserError(
      `In ${visibleText(path)}, ${visibleText(journal.entry.action)} was cut short and cannot be put right yet: ${messageOf(error)}. Check the disk, and try again.`,
    );
  }
}

/** Finishes or takes back every change in this repository that a kill or a failing disk has cut short. */
export async function recoverChanges(where: InWorktree, store: string): Promise<void> {
  if (readdirSync(join(store, 'changes')).length === 0) return;
  await withMutex(`recovery of ${store}`, async () => {
    const journals = Journal.abandoned(store);
    const maySettle = Date.now() - settledAt > SETTLE_EVERY_MS;
    try {
      for (const journal of journals.filter(({ phase }) => phase !== 'settling' || maySettle)) {
        if (journal.phase === 'settling') settledAt = Date.now();
        await recover(where, journal, dirname(store));
      }
    } finally {
      for (const journal of journals) journal.release();
    }
  });
}
