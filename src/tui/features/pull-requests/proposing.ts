import type { Proposal } from '../../../protocol/pull-requests.ts';
import type { WorktreeView } from '../../../protocol/view.ts';
import { UserError } from '../../../store/errors.ts';
import { counted } from '../../../text/words.ts';
import type { App } from '../../core/app.ts';
import { Choice } from '../../widgets/choice.ts';
import { confirm } from '../../widgets/confirm.ts';
import { CANCEL_KEYS, Dialog, type DialogView } from '../../widgets/dialog.ts';
import { type Field, Form } from '../../widgets/form.ts';
import { type Block, GAP, paragraph } from '../../widgets/stack.ts';
import { TextField } from '../../widgets/text-field.ts';
import { confirmBlockers, whenAnswered, whenDone } from '../merge/index.ts';
import { editText } from '../popup/index.ts';

const [READY, DRAFT] = ['ready for review', 'a draft'];

interface Words {
  title: string;
  body: string;
  message: string;
  draft: boolean;
}

/** What the user changed in a dialog that came to nothing, by worktree, so that it is never typed twice. */
const unsent = new Map<string, Partial<Words>>();

/** Says what will be committed and pushed, and takes the pull request's title and body. */
class ProposalDialog extends Dialog {
  readonly keeps = true;
  private readonly title: TextField;
  private readonly body: TextField;
  private readonly message: TextField;
  private readonly state: Choice;
  private readonly form: Form;
  private readonly offered: Words;

  constructor(
    app: App,
    private readonly draftKey: string,
    private readonly proposal: Proposal,
    private readonly submit: (words: Words, edits: Partial<Words>) => void,
  ) {
    super(app);
    this.offered = { ...proposal, draft: proposal.existing?.state === 'draft' };
    const words = { ...this.offered, ...unsent.get(draftKey) };
    this.title = new TextField(words.title);
    this.body = new TextField(words.body, true).fromTop();
    this.message = new TextField(words.message);
    this.state = new Choice([READY, DRAFT], words.draft ? DRAFT : READY, { ownKey: 'C-r' });
    const entries: (Field | Block | false)[] = [
      { label: 'Title', input: this.title },
      GAP,
      { label: 'Body', input: this.body, rows: 9, placeholder: () => 'What changed, and why' },
      GAP,
      proposal.push.uncommitted > 0 && { label: 'Commit', input: this.message, placeholder: () => this.title.value },
      { label: '  As', input: this.state },
    ];
    this.form = new Form(entries.filter((entry) => entry !== false));
  }

  private get words(): Words {
    const { title, body, message, state } = this;
    return { title: title.value, body: body.value, message: message.value, draft: state.value === DRAFT };
  }

  /** Closes the dialog, and returns what was changed in it. */
  private putAside(): Partial<Words> {
    const edits = Object.fromEntries(
      Object.entries(this.words).filter(([name, value]) => value !== this.offered[name as keyof Words]),
    );
    unsent.set(this.draftKey, edits);
    this.close();
    return edits;
  }

  protected render(): DialogView {
    const { existing, repository, base, push, notes } = this.proposal;
    const commits = push.commits.length + Math.sign(push.uncommitted);
    const names = push.uncommittedNames ? `: ${push.uncommittedNames}` : '';
    const steps = [
      push.uncommitted > 0 && `Commits ${counted(push.uncommitted, 'file')}${names}.`,
      commits > 0
        ? `Pushes ${counted(commits, 'commit')} to ${push.branch} on ${push.remote}.`
        : 'There is no new commit to push.',
    ];
    const go = () => {
      if (this.title.value.trim() === '') throw new UserError('Write a title first.');
      this.submit(this.words, this.putAside());
    };
    return {
      title: existing ? `Update #${existing.number}` : 'Open a pull request',
      detail: `into ${base} of ${repository}`,
      cols: 84,
      body: [
        paragraph(steps.filter(Boolean).join(' '), { tone: 'muted' }),
        ...notes.map((note) => paragraph(note, { tone: 'warning' })),
        GAP,
        this.form,
      ],
      keys: [
        { keys: ['Enter'], does: existing ? 'update' : 'open', run: go },
        { keys: CANCEL_KEYS, does: 'cancel', run: () => void this.putAside() },
        { keys: ['C-o'], does: 'editor', run: () => void this.edit().catch(this.app.fail) },
      ],
      focus: this.form,
    };
  }

  /** As in a commit's message, the first line is the title. */
  private async edit(): Promise<void> {
    const edited = await editText(this.app, 'PULL_REQUEST.md', `${this.title.value}\n\n${this.body.value}\n`);
    const [title = '', ...body] = edited.trim().split(/\r?\n/);
    this.title.set(title);
    this.body.set(body.join('\n').trim());
    this.app.redraw();
  }
}

/** Opens the dialog. With `tree`, it is refused if the worktree's files differ from that tree. */
export function startProposal(app: App, { name: worktree, pr }: WorktreeView, tree: string | undefined): void {
  const key = `${app.projectKey}\0${worktree}`;
  const propose = (another: boolean) =>
    whenAnswered(
      app,
      `Looking at ${worktree}…`,
      app.host.request('pr.propose', { worktree, tree, new: another }),
      (proposal) => {
        const { existing, push } = proposal;
        const create = ({ title, body, draft, message }: Words, edits: Partial<Words>) =>
          confirmBlockers(app, 'Push anyway?', push.leftOut ? [push.leftOut] : [], (anyway) => {
            // What the user has not touched stays as it is on the forge, where somebody may be editing it.
            const text = existing
              ? { title: edits.title, body: edits.body, draft: edits.draft }
              : { title, body, draft };
            const order = {
              worktree,
              ...text,
              message: message.trim() || title,
              tree: push.tree,
              remote: push.remote,
              anyway,
              new: another,
            };
            whenDone(app, `Pushing ${worktree}…`, app.host.request('pr.create', order), ({ pr: made, created }) => {
              unsent.delete(key);
              app.say(`${created ? 'Opened' : 'Updated'} #${made.number}: ${made.url}`, 'good');
            });
          });
        app.open(new ProposalDialog(app, key, proposal, create));
      },
    );
  if (pr?.state !== 'merged' && pr?.state !== 'closed') propose(false);
  else {
    const text = `The pull request of ${worktree}, #${pr.number}, ${pr.state === 'merged' ? 'has been merged' : 'is closed'}.`;
    confirm(app, { title: 'Open another pull request?', text, verb: 'open another' }, () => propose(true));
  }
}
