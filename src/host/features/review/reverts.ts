import { Cancelled, UserError } from '../../../store/errors.ts';
import type { Reversal } from '../../../worktree/review/revert.ts';
import type { Checkout } from './checkout.ts';
import { notebookOf } from './notebook.ts';

const MOST_UNDOS = 100;

export async function revertChange(checkout: Checkout, reversal: Reversal): Promise<void> {
  const notebook = await notebookOf(checkout);
  const { project, worktree } = checkout;
  const id = ++notebook.notes.lastId;
  const { changes, warnings } = await checkout.git('revert', { ...reversal, keepAs: notebook.shelf(`revert-${id}`) });
  for (const warning of warnings) project.host.warn(warning);
  const { reverts } = notebook.notes;
  reverts.push({ id, changes });
  const forgotten = reverts.splice(0, Math.max(0, reverts.length - MOST_UNDOS));
  await notebook.save();
  if (worktree) project.host.scanner.touch(worktree);
  for (const old of forgotten)
    await project.git('dropObjects', { root: project.root, name: notebook.shelf(`revert-${old.id}`) });
}

/** One that cannot be undone goes to the back, so that it is not lost and does not block the earlier ones. */
export async function undoLastRevert(checkout: Checkout): Promise<string> {
  const notebook = await notebookOf(checkout);
  const { project, worktree } = checkout;
  const last = notebook.notes.reverts.pop();
  if (!last) throw new UserError('There is no revert to undo.');
  try {
    for (const warning of await checkout.git('undoRevert', { changes: last.changes })) project.host.warn(warning);
  } catch (error) {
    notebook.notes.reverts[error instanceof Cancelled ? 'push' : 'unshift'](last);
    throw error;
  } finally {
    await notebook.save();
  }
  if (worktree) project.host.scanner.touch(worktree);
  await project.git('dropObjects', { root: project.root, name: notebook.shelf(`revert-${last.id}`) });
  return last.changes.at(-1)?.path ?? '';
}
