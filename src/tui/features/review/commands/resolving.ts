// The review commands for a conflicted file.
import type { ConflictSide } from '../../../../protocol/diff.ts';
import { UserError } from '../../../../store/errors.ts';
import { counted } from '../../../../text/words.ts';
import type { Section } from '../document/section.ts';
import type { Reader } from '../reader.ts';
import type { ReviewScreen } from '../review-screen.ts';
import { chosenLines } from './commenting.ts';

const conflictsIn = (section: Section | undefined) =>
  section?.hunks?.filter(({ hunk }) => hunk.lines.some(({ conflict }) => conflict)).length ?? 0;

export const inConflictedFile = ({ viewport }: Reader): boolean => !!viewport.section?.file?.conflicted;
export const hasMarkers = ({ viewport }: Reader): boolean => conflictsIn(viewport.section) > 0;

function conflictedFile({ viewport: { section } }: ReviewScreen) {
  if (!section?.file?.conflicted) throw new UserError('This file is not in conflict.');
  return { section, file: section.file };
}

/** Takes a side of the conflict at the cursor, or of the whole file if it has no markers. */
export async function takeSide(screen: ReviewScreen, side: ConflictSide): Promise<void> {
  const { app, viewport, worktree } = screen;
  const { section, file } = conflictedFile(screen);
  section.fold(false);
  await screen.load(section);
  const count = conflictsIn(section);
  if (count > 0 && viewport.row?.kind !== 'code') chosenLines(screen);
  const hunk = viewport.row?.kind === 'code' ? viewport.row.hunk : undefined;
  const line = hunk?.lines.find(({ conflict }) => conflict)?.newLine ?? undefined;
  if (count > 0 && !line) throw new UserError('There is no conflict at the cursor. ] goes to the next.');
  try {
    await app.host.request('review.take', { worktree, file, side, line });
    const taken = side === 'both' ? 'both sides' : side === 'ours' ? 'our side' : 'their side';
    const next = count > 1 ? `${counted(count - 1, 'conflict')} left in it.` : 'a marks it resolved.';
    app.say(`Took ${taken} ${line ? 'in' : 'of'} ${file.path}: ${next} Press u to undo.`, 'good');
  } finally {
    viewport.selectedFrom = undefined;
    await screen.refresh();
  }
  // From its name, the same keys act on the first conflict that is left.
  if (viewport.section?.path === file.path && viewport.row?.kind !== 'code') viewport.goToFile(viewport.cursor.section);
}

export async function markResolved(screen: ReviewScreen): Promise<void> {
  const { app, viewport, worktree } = screen;
  const { file } = conflictedFile(screen);
  const left = await app.host.request('review.resolve', { worktree, file }).finally(() => screen.refresh());
  const next = left > 0 ? `${counted(left, 'file')} to go.` : 'That was the last: "git status" says how to go on.';
  app.say(`Marked ${file.path} resolved. ${next}`, 'good');
  viewport.goToFile(viewport.sections.findIndex((section) => section.file?.conflicted));
}
