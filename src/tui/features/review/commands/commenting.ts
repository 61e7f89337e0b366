import type { Comment } from '../../../../protocol/diff.ts';
import { UserError } from '../../../../store/errors.ts';
import { placeOf } from '../../../../text/reports.ts';
import { drawFrame } from '../../../core/chrome/frame.tsx';
import { counted } from '../../../core/chrome/states.ts';
import type { Overlay } from '../../../core/widget.ts';
import { isCancel } from '../../../widgets/box.ts';
import { confirm } from '../../../widgets/confirm.ts';
import { pick } from '../../../widgets/picker.ts';
import { TextField } from '../../../widgets/text-field.ts';
import type { Line } from '../document/line.ts';
import { paragraphs } from '../document/rows.ts';
import { isReworded } from '../document/words.ts';
import { commentTitle } from '../draw/document.ts';
import type { Reader } from '../reader.ts';
import { isChange } from './moves.ts';

/** What was typed and then left with Escape, by what it was about. */
const drafts = new Map<string, string>();

/** A box under the cursor, so that the code stays in view. If `save` fails, it comes back with its text. */
function write(reader: Reader, title: string, text: string, save: (text: string) => Promise<unknown>): void {
  const { app, viewport } = reader;
  const about = [reader.worktree, viewport.section?.path, title].join('\0');
  const field = new TextField(drafts.get(about) ?? text, true);
  const box: Overlay = {
    keeps: true,
    mode: 'COMMENT',
    draw(canvas, window, focused) {
      const { body } = reader;
      const cols = Math.min(Math.max(body.cols - 6, 24), 96, window.cols);
      const rows = Math.min(Math.max(paragraphs(`${field.value} `, cols - 4).length, 2), 8) + 2;
      const cursorY = body.y + viewport.screenRow();
      const [above = 0, below = 0] = viewport.selection.map((row) => cursorY + row - viewport.cursor.row);
      const y = below + 1 + rows <= window.rows ? below + 1 : Math.max(0, above - rows);
      const rect = { x: Math.min(body.x + 5, window.cols - cols), y, cols, rows };
      canvas.grid.fill(rect);
      drawFrame(canvas, rect, { title, titleTone: 'accent', tone: 'accent', border: 'light', focused: true });
      field.draw(canvas, { x: rect.x + 2, y: y + 1, cols: cols - 4, rows: rows - 2 }, focused);
    },
    hints: () => [
      ['Enter', 'save'],
      ['M-Enter', 'new line'],
      ['Esc', 'put aside'],
    ],
    paste: (event) => field.insert(event.text),
    async key(name, event) {
      if (name !== 'Enter' && !isCancel(name)) return void field.key(name, event);
      app.close(box);
      viewport.selectedFrom = undefined;
      drafts.delete(about);
      if (field.value.trim() === '' || field.value === text) return;
      if (name !== 'Enter') return void drafts.set(about, field.value);
      await save(field.value).catch((error) => {
        app.open(box);
        throw error;
      });
      await reader.refreshComments();
    },
  };
  app.open(box);
}

/** The lines selected, or else the one at the cursor. From a file's name or a gap, the cursor moves to the next change. */
export function chosenLines({ viewport }: Reader): Line[] {
  const { cursor, selectedFrom } = viewport;
  const rows = viewport.rowsOf(cursor.section);
  if (selectedFrom === undefined && viewport.row?.kind !== 'code') {
    const next = rows.findIndex((row, index) => index > cursor.row && isChange(row));
    const row = next >= 0 ? next : rows.findLastIndex(({ kind }, index) => index < cursor.row && kind === 'code');
    if (row >= 0) viewport.reveal({ ...cursor, row });
  }
  const [first, last] = viewport.selection;
  return rows.slice(first, last + 1).flatMap((row) => (row.kind === 'code' ? row.line : []));
}

/** `]` stops on the old wording of an edited line, but what the agent can act on is the new. */
function moveToNewWording(reader: Reader): void {
  const { viewport } = reader;
  const [line] = chosenLines(reader);
  if (line?.kind !== 'removed' || !isReworded(line)) return;
  const { section } = viewport.cursor;
  const row = viewport.rowsOf(section).findIndex((one) => one.kind === 'code' && one.line === line.partner);
  if (row >= 0) viewport.reveal({ section, row });
}

export async function comment(reader: Reader): Promise<void> {
  const { viewport, app, worktree } = reader;
  const { section, row, selectedFrom } = viewport;
  if (!section) return;
  if (row?.kind === 'comment' && selectedFrom === undefined) {
    const { id, text: before } = row.comment;
    return write(reader, `Edit the comment on ${commentTitle(row.comment)}`, before, (text) =>
      app.host.request('comment.edit', { worktree, id, text }),
    );
  }
  if (!section.folded) await reader.load(section);
  if (selectedFrom === undefined) moveToNewWording(reader);
  const lines = chosenLines(reader);
  const side: Comment['side'] = lines.length > 0 && lines.every(({ kind }) => kind === 'removed') ? 'old' : 'new';
  const numbers = lines.flatMap((line) => (side === 'old' ? line.oldLine : line.newLine) ?? []);
  const place = { path: section.path, line: numbers[0] ?? 0, endLine: numbers.at(-1) ?? 0, side };
  // Taken now: the file may change while the comment is being typed.
  const version = reader.version(section, side);
  write(reader, `Comment on ${commentTitle(place)}`, '', (text) =>
    app.host.request('comment.add', { worktree, ...place, ...version, text }),
  );
}

async function remove(reader: Reader, comments: Comment[]): Promise<void> {
  await reader.app.host.request('comment.delete', { worktree: reader.worktree, ids: comments.map(({ id }) => id) });
  await reader.refreshComments();
}

export function deleteComment(reader: Reader): unknown {
  const { row } = reader.viewport;
  if (row?.kind !== 'comment') throw new UserError('Move to a comment to delete it.');
  if (row.comment.sent) return remove(reader, [row.comment]);
  const question = { title: 'Delete the comment', text: 'It has not been sent.', verb: 'delete it' };
  return confirm(reader.app, question, () => remove(reader, [row.comment]));
}

export async function clearSent(reader: Reader): Promise<void> {
  const sent = reader.comments.filter((one) => one.sent);
  await remove(reader, sent);
  reader.app.say(`Cleared ${counted(sent.length, 'sent comment')}.`);
}

export async function sendComments(reader: Reader): Promise<void> {
  const { pane, count } = await reader.app.host.request('comment.send', { worktree: reader.worktree });
  reader.app.say(`${counted(count, 'comment')} queued for ${pane}.`, 'good');
  await reader.refreshComments();
}

export function listComments(reader: Reader): void {
  const { app, comments, viewport } = reader;
  if (comments.length === 0) throw new UserError('There are no comments yet. Press c on a line to write one.');
  const goTo = async ({ id, path, line }: Comment) => {
    const place = await reader.seek({
      direction: 1,
      wraps: true,
      mayHold: (section) => section.path === path,
      wanted: (row) => row.kind === 'comment' && row.comment.id === id && row.part === 'top',
    });
    if (place) viewport.reveal(place);
    else reader.desk.openFile(reader.worktree, path, { line, fullScreen: reader.fullScreen });
  };
  const items = comments.map((one) => ({
    label: placeOf(one),
    detail: one.text.replaceAll('\n', ' '),
    aside: one.sent ? 'sent' : 'unsent',
    choose: () => goTo(one),
  }));
  pick(app, { title: `Comments on ${reader.name}`, items });
}
