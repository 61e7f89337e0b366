// The review commands that open, copy from or change the worktree's files.
import { UserError } from '../../../../store/errors.ts';
import { openEditor } from '../../popup/index.ts';
import type { Reader } from '../reader.ts';
import type { ReviewScreen } from '../review-screen.ts';
import { chosenLines } from './commenting.ts';
import { isChange } from './moves.ts';

/** The line of the file that the cursor is on or stands for. */
function lineAtCursor({ viewport }: Reader): number {
  const { section, row } = viewport.cursor;
  const rows = viewport.rowsOf(section);
  const from = rows[row]?.kind === 'header' ? Math.max(0, rows.findIndex(isChange)) : row;
  const numbers = rows.map((one) => (one.kind === 'code' ? one.line.newLine : null));
  return numbers.slice(from).find(Boolean) ?? numbers.findLast(Boolean) ?? 1;
}

export function viewFile(screen: ReviewScreen): void {
  const { manager, viewport, worktree, fullScreen } = screen;
  if (viewport.section) manager.openFile(worktree, viewport.section.path, { line: lineAtCursor(screen), fullScreen });
}

export function editFile(reader: Reader): void {
  const { app, viewport, worktree } = reader;
  if (!viewport.section) return;
  const line = lineAtCursor(reader);
  openEditor(app, 'editor.file', { worktree, path: viewport.section.path, line })
    .catch(app.fail)
    .finally(() => reader.refresh());
}

export function copyPlace(reader: Reader): void {
  const { app, viewport } = reader;
  const selected = viewport.selectedFrom !== undefined;
  // A wrapped line takes several rows, and is copied once.
  const lines = () => [...new Set(chosenLines(reader))].map(({ raw }) => `${raw}\n`).join('');
  const text = selected ? lines() : `${viewport.section?.path}:${lineAtCursor(reader)}`;
  viewport.selectedFrom = undefined;
  app.copy(text);
  app.say(selected ? 'Copied the lines.' : `Copied ${text}`);
}

export async function revert(screen: ReviewScreen, what: 'hunk' | 'file'): Promise<void> {
  const { app, viewport, worktree } = screen;
  const { section } = viewport;
  if (!section?.file) return;
  if (what === 'hunk') {
    if (!section.folded) await screen.load(section);
    if (viewport.row?.kind === 'header') chosenLines(screen);
  }
  const hunk = what === 'hunk' && viewport.row?.kind === 'code' ? viewport.row.hunk : undefined;
  if (what === 'hunk' && !hunk) throw new UserError('There is no hunk at the cursor. X reverts the whole file.');
  try {
    await app.host.request('review.revert', { worktree, file: section.file, hunk });
    const done = section.file.status === 'added' ? 'Deleted' : hunk ? 'Reverted a hunk of' : 'Reverted';
    app.say(`${done} ${section.path}. Press u to undo.`, 'good');
  } finally {
    viewport.selectedFrom = undefined;
    await screen.refresh();
  }
}

export async function undoRevert(screen: ReviewScreen): Promise<void> {
  const path = await screen.app.host.request('review.undo', { worktree: screen.worktree });
  screen.app.say(`Put back the change to ${path}.`, 'good');
  await screen.refresh();
}
