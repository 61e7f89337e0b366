import type { MergePreview } from '../../../protocol/merging.ts';
import type { MouseEvent } from '../../../terminal/input.ts';
import { counted } from '../../../text/words.ts';
import type { App } from '../../core/app.ts';
import { Choice } from '../../widgets/choice.ts';
import { CANCEL_KEYS, Dialog, type DialogView } from '../../widgets/dialog.ts';
import { Form } from '../../widgets/form.ts';
import { keyStep } from '../../widgets/list-model.ts';
import { ScrollingText, type TextLine } from '../../widgets/scrolling-text.ts';
import { GAP } from '../../widgets/stack.ts';
import { TextField } from '../../widgets/text-field.ts';
import { editText } from '../popup/index.ts';

const [MERGE, SQUASH] = ['a merge', 'a squash'];
const [KEEP, REMOVE] = ['keep the worktree', 'remove it'];

export interface MergeChoices {
  squash: boolean;
  remove: boolean;
  message: string;
}

function notesOf({ blockers, notes, untracked }: MergePreview): TextLine[] {
  return [
    ...blockers.map((text): TextLine => ({ text, tone: 'bad', prose: true })),
    ...notes.map((text): TextLine => ({ text, tone: 'warning', prose: true })),
    ...(untracked.length > 0 ? [{ text: `It adds ${counted(untracked.length, 'untracked file')}:` }] : []),
    ...untracked.map((text): TextLine => ({ text, tone: 'muted', margin: '  ' })),
  ];
}

/** Says what a merge will do, and takes its message. */
export class MergeDialog extends Dialog {
  readonly keeps = true;
  private readonly notes: ScrollingText;
  private readonly method: Choice;
  private readonly afterwards: Choice;
  private readonly message: TextField;
  private readonly form: Form;

  constructor(
    app: App,
    private readonly name: string,
    private readonly preview: MergePreview,
    earlier: MergeChoices | undefined,
    private readonly merge: (choices: MergeChoices) => unknown,
  ) {
    super(app);
    const suggestion = (method: string) => preview.messages[method === SQUASH ? 'squash' : 'merge'];
    // The suggested message follows the method, until the user has edited it.
    const onChange = (before: string) => {
      if (this.message.value === suggestion(before)) this.message.set(suggestion(this.method.value));
    };
    this.notes = new ScrollingText(notesOf(preview));
    this.method = new Choice([MERGE, SQUASH], earlier?.squash ? SQUASH : MERGE, { ownKey: 'Tab', onChange });
    this.afterwards = new Choice([KEEP, REMOVE], earlier?.remove ? REMOVE : KEEP, { ownKey: 'C-r' });
    this.message = new TextField(earlier?.message ?? preview.messages.merge, true);
    this.form = new Form([
      { label: 'As', input: this.method },
      { label: 'Then', input: this.afterwards },
      GAP,
      { label: 'Message', input: this.message, rows: 4 },
    ]);
  }

  override mouse(event: MouseEvent): void {
    this.notes.mouse(event);
  }

  protected render(): DialogView {
    const { notes, form } = this;
    const { into, files } = this.preview;
    const pageNotes = (key: string) => notes.move(keyStep(key, notes.page));
    return {
      title: `Merge ${this.name} into ${into}`,
      cols: 72,
      body: [
        [{ text: `${counted(files, 'file')} of ${into} will change.`, bold: true }],
        notes.lines.length > 0 && notes,
        GAP,
        form,
      ],
      keys: [
        { keys: ['Enter'], does: this.method.value === SQUASH ? 'squash' : 'merge', run: () => this.submit() },
        { keys: CANCEL_KEYS, does: 'cancel' },
        { keys: ['PageDown', 'PageUp'], does: notes.scrolls ? 'more' : undefined, run: pageNotes },
        { keys: ['C-o'], does: 'editor', run: () => void this.edit().catch(this.app.fail) },
      ],
      focus: form,
    };
  }

  private async edit(): Promise<void> {
    const edited = await editText(this.app, 'COMMIT_EDITMSG', `${this.message.value}\n`);
    this.message.set(edited.trim());
    this.app.redraw();
  }

  private submit(): void {
    const { method, afterwards, message } = this;
    this.close();
    this.merge({ squash: method.value === SQUASH, remove: afterwards.value === REMOVE, message: message.value });
  }
}
