import { clamp, type Size } from '../../../../layout/rect.ts';
import type { Comment } from '../../../../protocol/diff.ts';
import { UserError } from '../../../../store/errors.ts';
import { placeOf } from '../../../../text/reports.ts';
import { counted } from '../../../../text/words.ts';
import { confirm } from '../../../widgets/confirm.ts';
import { CANCEL_KEYS, Dialog, type DialogView } from '../../../widgets/dialog.ts';
import { pick } from '../../../widgets/picker.ts';
import { TextField } from '../../../widgets/text-field.ts';
import type { Line } from '../document/line.ts';
import { paragraphs } from '../document/rows.ts';
import { isReworded } from '../document/words.ts';
import { commentTitle } from '../draw/document.ts';
import type { Reader } from '../reader.ts';
import { isChange } from './moves.ts';

/** A box for a comment's text. It opens beside the cursor's line, so that the code stays in view. */
class CommentBox extends Dialog {
  readonly keeps = true;
  readonly mode = 'COMMENT';
  private readonly field: TextField;
  private readonly draftKey: string;

  constructor(
    private readonly reader: Reader,
    private readonly title: string,
    private readonly original: string,
    private readonly save: (text: string) => Promise<unknown>,
  ) {
    super(reader.app);
    this.draftKey = [reader.worktree, reader.viewport.section?.path, title].join('\0');
    this.field = new TextField(reader.manager.drafts.get(this.draftKey) ?? original, true);
  }

  protected render(window: Size): DialogView {
    const { field, title } = this;
    const { body, viewport } = this.reader;
    const cols = clamp(body.cols - 10, 20, 92);
    const cursorY = body.y + viewport.screenRow();
    const [above = 0, below = 0] = viewport.selection.map((row) => cursorY + row - viewport.cursor.row);
    return {
      title,
      cols,
      at: (box) => ({
        x: Math.min(body.x + 5, window.cols - box.cols),
        // The window's last row is the status line.
        y: below + 1 + box.rows < window.rows ? below + 1 : Math.max(0, above - box.rows),
      }),
      body: [field.block(clamp(paragraphs(`${field.value} `, cols).length, 1, 8))],
      keys: [
        { keys: ['Enter'], does: 'save', run: () => this.finish('save') },
        { keys: CANCEL_KEYS, does: 'put aside', run: () => this.finish('put aside') },
      ],
      focus: field,
    };
  }

  /** If saving fails, the box comes back with its text. */
  private async finish(how: 'save' | 'put aside'): Promise<void> {
    const { reader, draftKey } = this;
    const { value } = this.field;
    this.close();
    reader.viewport.selectedFrom = undefined;
    reader.manager.drafts.delete(draftKey);
    if (value.trim() === '' || value === this.original) return;
    if (how === 'put aside') return void reader.manager.drafts.set(draftKey, value);
    await this.save(value).catch((error) => {
      this.app.open(this);
      throw error;
    });
    await reader.refreshComments();
  }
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

/** A comment that is started on a thread is about the same line. */
function moveToThreadsLine({ viewport }: Reader): void {
  const { cursor } = viewport;
  const row = viewport.rowsOf(cursor.section).findLastIndex(({ kind }, index) => index < cursor.row && kind === 'code');
  if (row >= 0) viewport.reveal({ ...cursor, row });
}

export async function comment(reader: Reader): Promise<void> {
  const { viewport, app, worktree } = reader;
  const { section, row, selectedFrom } = viewport;
  if (!section) return;
  if (row?.kind === 'comment' && !row.comment.thread && selectedFrom === undefined) {
    const { id, text: before } = row.comment;
    const edit = (text: string) => app.host.request('comment.edit', { worktree, id, text });
    return app.open(new CommentBox(reader, `Edit the comment on ${commentTitle(row.comment)}`, before, edit));
  }
  if (!section.folded) await reader.load(section);
  if (row?.kind === 'comment' && selectedFrom === undefined) moveToThreadsLine(reader);
  if (selectedFrom === undefined) moveToNewWording(reader);
  const lines = chosenLines(reader);
  const side: Comment['side'] = lines.length > 0 && lines.every(({ kind }) => kind === 'removed') ? 'old' : 'new';
  const numbers = lines.flatMap((line) => (side === 'old' ? line.oldLine : line.newLine) ?? []);
  const place = { path: section.path, line: numbers[0] ?? 0, endLine: numbers.at(-1) ?? 0, side };
  // The version is taken now, because the file may change while the comment is being typed.
  const version = reader.version(section, side);
  const add = (text: string) => app.host.request('comment.add', { worktree, ...place, ...version, text });
  app.open(new CommentBox(reader, `Comment on ${commentTitle(place)}`, '', add));
}

async function remove(reader: Reader, comments: Comment[]): Promise<void> {
  await reader.app.host.request('comment.delete', { worktree: reader.worktree, ids: comments.map(({ id }) => id) });
  await reader.refreshComments();
}

export function deleteComment(reader: Reader): unknown {
  const { row } = reader.viewport;
  if (row?.kind !== 'comment') throw new UserError('Move to a comment to delete it.');
  if (row.comment.thread) throw new UserError('That is a thread of the pull request. Resolve it on GitHub.');
  if (row.comment.sent) return remove(reader, [row.comment]);
  const question = { title: 'Delete the comment', text: 'It has not been sent.', verb: 'delete it' };
  return confirm(reader.app, question, () => remove(reader, [row.comment]));
}

export async function clearSent(reader: Reader): Promise<void> {
  const sent = reader.comments.filter((one) => one.sent && !one.thread);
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
    else reader.manager.openFile(reader.worktree, path, { line, fullScreen: reader.fullScreen });
  };
  const items = comments.map((one) => ({
    label: placeOf(one),
    detail: one.text.replaceAll('\n', ' '),
    aside: one.thread?.posts[0]?.author ?? (one.sent ? 'sent' : 'unsent'),
    choose: () => goTo(one),
  }));
  pick(app, { title: `Comments on ${reader.name}`, items });
}
