import type { MergeMethod, MergePreview } from '../../../protocol/merging.ts';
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

const METHODS: MergeMethod[] = ['merge', 'squash', 'rebase'];
const [KEEP, REMOVE] = ['keep the worktree', 'remove it'];

export interface MergeChoices {
  method: MergeMethod;
  remove: boolean;
  /** Undefined while it is the suggested one. */
  message: string | undefined;
}

function notesOf({ blockers, notes, untracked, into, source }: MergePreview): TextLine[] {
  return [
    ...(source === into ? [] : [{ text: `${into} is fast-forwarded to ${source} first.`, prose: true }]),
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
    // The suggested message follows the method, until the user has edited it.
    const onChange = (before: string) => {
      if (this.message.value === this.suggestion(this.methodOf(before))) this.message.set(this.suggestion());
    };
    this.notes = new ScrollingText(notesOf(preview));
    // Where merge.ff rules a merge out, a rebase is the nearest thing to it.
    const offered: MergeMethod[] = preview.plainMerge === 'refused' ? ['rebase', 'squash'] : METHODS;
    const labels = offered.map((method) => this.labelOf(method));
    this.method = new Choice(labels, earlier ? this.labelOf(earlier.method) : '', { ownKey: 'Tab', onChange });
    this.afterwards = new Choice([KEEP, REMOVE], earlier?.remove ? REMOVE : KEEP, { ownKey: 'C-r' });
    this.message = new TextField(earlier?.message ?? this.suggestion(), true);
    this.form = new Form([
      { label: 'As', input: this.method },
      { label: 'Then', input: this.afterwards },
      GAP,
      {
        label: 'Message',
        input: this.message,
        rows: 4,
        placeholder: () => (this.suggestion() ? '' : 'The commits keep their own'),
      },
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
        { keys: ['Enter'], does: this.methodOf(), run: () => this.submit() },
        { keys: CANCEL_KEYS, does: 'cancel' },
        { keys: ['PageDown', 'PageUp'], does: notes.scrolls ? 'more' : undefined, run: pageNotes },
        { keys: ['C-o'], does: 'editor', run: () => void this.edit().catch(this.app.fail) },
      ],
      focus: form,
    };
  }

  private labelOf(method: MergeMethod): string {
    return method === 'merge' && this.preview.plainMerge === 'fast-forward' ? 'a fast-forward' : `a ${method}`;
  }

  private methodOf(label = this.method.value): MergeMethod {
    return METHODS.find((method) => this.labelOf(method) === label) ?? 'merge';
  }

  /** A fast-forward or a rebase keeps the commits' own messages, and needs one only for uncommitted work. */
  private suggestion(method = this.methodOf()): string {
    const { messages, plainMerge } = this.preview;
    if (method === 'squash') return messages.squash;
    return method === 'merge' && plainMerge === 'commit' ? messages.merge : messages.commit;
  }

  private async edit(): Promise<void> {
    const edited = await editText(this.app, 'COMMIT_EDITMSG', `${this.message.value}\n`);
    this.message.set(edited.trim());
    this.app.redraw();
  }

  private submit(): void {
    const { afterwards, message } = this;
    const own = message.value === this.suggestion() ? undefined : message.value;
    this.close();
    this.merge({ method: this.methodOf(), remove: afterwards.value === REMOVE, message: own });
  }
}
