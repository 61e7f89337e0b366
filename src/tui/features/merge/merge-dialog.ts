import type { Rect } from '../../../layout/rect.ts';
import type { MergePreview } from '../../../protocol/merging.ts';
import type { KeyEvent, PasteEvent } from '../../../terminal/input.ts';
import { counted } from '../../../text/words.ts';
import type { App } from '../../core/app.ts';
import type { Canvas } from '../../core/compositor/canvas.ts';
import type { Hint, Overlay } from '../../core/widget.ts';
import { contentCols, drawBox, isCancel } from '../../widgets/box.ts';
import { TextField } from '../../widgets/text-field.ts';
import { styleOf, type Tone } from '../../widgets/theme.ts';
import { wrapped } from '../../widgets/wrapped.ts';
import { editText } from '../popup/index.ts';

const COLS = 72;
const MESSAGE_ROWS = 5;
const LABEL_COLS = 10;
/** The summary, the two choices, the message and the gaps between them. */
const FIXED_ROWS = MESSAGE_ROWS + 5;

export interface MergeChoices {
  squash: boolean;
  remove: boolean;
  message: string;
}

/** Says what a merge will do, and takes its message. */
export class MergeDialog implements Overlay {
  readonly keeps = true;
  private squash: boolean;
  private remove: boolean;
  private readonly message: TextField;
  private firstNote = 0;
  private notesShown = 1;
  private cols = COLS;

  constructor(
    private readonly app: App,
    private readonly name: string,
    private readonly preview: MergePreview,
    earlier: MergeChoices | undefined,
    private readonly merge: (choices: MergeChoices) => unknown,
  ) {
    this.squash = earlier?.squash ?? false;
    this.remove = earlier?.remove ?? false;
    this.message = new TextField(earlier?.message ?? preview.messages.merge, true);
  }

  hints(): Hint[] {
    return [
      ['Enter', this.squash ? 'squash' : 'merge'],
      ['Esc', 'cancel'],
      ...(this.notes().length > this.notesShown ? [['PageDown', 'more'] satisfies Hint] : []),
      ['M-Enter', 'new line'],
      ['C-o', 'editor'],
    ];
  }

  draw(canvas: Canvas, window: Rect, focused: boolean): void {
    const { into, files } = this.preview;
    this.cols = contentCols(window, COLS);
    const notes = this.notes();
    const box = drawBox(canvas, window, `Merge ${this.name} into ${into}`, {
      cols: COLS,
      rows: FIXED_ROWS + notes.length,
    });
    this.notesShown = Math.max(0, box.rows - FIXED_ROWS);
    this.firstNote = Math.max(0, Math.min(this.firstNote, notes.length - this.notesShown));
    const bottom = box.y + box.rows;
    const write = (x: number, y: number, text: string, tone: Tone) =>
      y < bottom ? canvas.text(box.x + x, y, box.cols - x, text, styleOf(tone)) : 0;

    let y = box.y;
    write(0, y++, `${counted(files, 'file')} of ${into} will change.`, 'plain');
    for (const [text, tone] of notes.slice(this.firstNote, this.firstNote + this.notesShown)) write(0, y++, text, tone);
    y++;
    const choices = [
      ['As', ['a merge', 'a squash'], this.squash, 'Tab'],
      ['Then', ['keep the worktree', 'remove it'], this.remove, 'C-r'],
    ] as const;
    for (const [label, options, second, key] of choices) {
      write(0, y, label, 'muted');
      let x = LABEL_COLS;
      for (const [index, option] of options.entries()) {
        const chosen = index === Number(second);
        x += write(x, y, `${chosen ? '●' : '○'} ${option}   `, chosen ? 'accent' : 'plain');
      }
      write(Math.max(x, box.cols - key.length), y, key, 'muted');
      canvas.button({ ...box, y: y++, rows: 1 }, () => this.toggle(key));
    }
    write(0, ++y, 'Message', 'muted');
    this.message.draw(canvas, { x: box.x + LABEL_COLS, y, cols: box.cols - LABEL_COLS, rows: bottom - y }, focused);
  }

  key(name: string, event: KeyEvent): void {
    if (isCancel(name)) this.app.close(this);
    else if (name === 'Enter') this.submit();
    else if (name === 'Tab' || name === 'C-r') this.toggle(name);
    else if (name === 'C-o') this.edit().catch(this.app.fail);
    else if (name === 'PageDown' || name === 'PageUp') this.firstNote += this.notesShown * (name === 'PageUp' ? -1 : 1);
    else this.message.key(name, event);
  }

  paste({ text }: PasteEvent): void {
    this.message.insert(text);
  }

  private notes(): [string, Tone][] {
    const list = (heading: string, paths: string[], tone: Tone): [string, Tone][] =>
      paths.length === 0 ? [] : [[heading, tone], ...paths.map((path): [string, Tone] => [`  ${path}`, 'muted'])];
    const sentences = (texts: string[], tone: Tone) =>
      texts.flatMap((text) => wrapped(text, this.cols)).map((line): [string, Tone] => [line, tone]);
    const { untracked, blockers, notes } = this.preview;
    return [
      ...sentences(blockers, 'bad'),
      ...sentences(notes, 'warning'),
      ...list(`It adds ${counted(untracked.length, 'untracked file')}:`, untracked, 'plain'),
    ];
  }

  private toggle(key: 'Tab' | 'C-r'): void {
    if (key === 'C-r') {
      this.remove = !this.remove;
      return;
    }
    const suggested = () => this.preview.messages[this.squash ? 'squash' : 'merge'];
    const untouched = this.message.value === suggested();
    this.squash = !this.squash;
    if (untouched) this.message.set(suggested());
  }

  private async edit(): Promise<void> {
    const edited = await editText(this.app, 'COMMIT_EDITMSG', `${this.message.value}\n`);
    this.message.set(edited.trim());
    this.app.redraw();
  }

  private submit(): void {
    const { app, squash, remove } = this;
    app.close(this);
    this.merge({ squash, remove, message: this.message.value });
  }
}
