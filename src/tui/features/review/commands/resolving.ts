// The review commands for a conflicted file.
import type { ConflictSide } from '../../../../protocol/diff.ts';
import { UserError } from '../../../../store/errors.ts';
import { counted, someOf } from '../../../../text/words.ts';
import { confirm } from '../../../widgets/confirm.ts';
import { whenAnswered, whenDone } from '../../merge/index.ts';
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
  } finally {
    viewport.selectedFrom = undefined;
    await screen.refresh();
  }
  // The next key is refused until the new lines are on screen, so only now is the user invited to press it.
  const taken = side === 'both' ? 'both sides' : side === 'ours' ? 'our side' : 'their side';
  const next = count > 1 ? `${counted(count - 1, 'conflict')} left in it.` : 'a marks it resolved.';
  app.say(`Took ${taken} ${line ? 'in' : 'of'} ${file.path}: ${next} Press u to undo.`, 'good');
  // From its name, the same keys act on the first conflict that is left.
  if (viewport.section?.path === file.path && viewport.row?.kind !== 'code') viewport.goToFile(viewport.cursor.section);
}

/** Offers to go on with the merge or the rebase. `otherwise` is what to say if neither is under way. */
function offerToFinish(screen: ReviewScreen, otherwise: string): void {
  const { app, worktree } = screen;
  whenAnswered(app, `Looking at ${worktree}…`, app.host.request('merge.stopped', { worktree }), (found) => {
    if (!found) return app.say(otherwise);
    const { kind, conflicts } = found;
    if (conflicts.length > 0) return app.say(`Still in conflict: ${someOf(conflicts)}.`, 'warning');
    const text = `Every conflict of ${worktree} is resolved. This commits what is staged, as "git ${kind} --continue" does. If not now, the key a asks again.`;
    return confirm(app, { title: `Finish the ${kind}?`, text, verb: 'finish it' }, () =>
      whenDone(app, `Finishing the ${kind}…`, app.host.request('merge.finish', { worktree }), async ({ stopped }) => {
        await screen.refresh();
        if (!stopped) return app.say(`Finished the ${kind}.`, 'good');
        goToConflict(screen);
        return app.say(`The rebase has stopped at its next commit, in ${someOf(stopped.conflicts)}.`, 'warning');
      }),
    );
  });
}

function goToConflict({ viewport }: ReviewScreen): void {
  viewport.goToFile(viewport.sections.findIndex((section) => section.file?.conflicted));
}

/** Marks the file resolved. Once none is left, the same key finishes the merge or the rebase. */
export async function markResolved(screen: ReviewScreen): Promise<void> {
  const { app, worktree, worktreeView } = screen;
  if (worktreeView && !inConflictedFile(screen)) return offerToFinish(screen, 'This file is not in conflict.');
  const { file } = conflictedFile(screen);
  const left = await app.host.request('review.resolve', { worktree, file }).finally(() => screen.refresh());
  const marked = `Marked ${file.path} resolved.`;
  const wasLast = `${marked} That was the last: "git status" says how to go on.`;
  goToConflict(screen);
  if (left > 0) return app.say(`${marked} ${counted(left, 'file')} to go.`, 'good');
  return worktreeView ? offerToFinish(screen, wasLast) : app.say(wasLast, 'good');
}
