import type { MergeMethod, PullRequestMergePreview } from '../../../protocol/pull-requests.ts';
import type { WorktreeView } from '../../../protocol/view.ts';
import { statusWords } from '../../../text/pull-requests.ts';
import type { App } from '../../core/app.ts';
import { Choice } from '../../widgets/choice.ts';
import { CANCEL_KEYS, openDialog } from '../../widgets/dialog.ts';
import { Form } from '../../widgets/form.ts';
import { GAP, paragraph } from '../../widgets/stack.ts';
import { confirmBlockers, removeMerged, whenAnswered, whenDone } from '../merge/index.ts';

const [KEEP, REMOVE] = ['keep the worktree', 'remove it'];

function askHow(
  app: App,
  { pr, base, methods, blockers }: PullRequestMergePreview,
  merge: (method: MergeMethod, remove: boolean) => void,
) {
  const labels = methods.map((name) => `a ${name}`);
  const method = new Choice(labels, '', { ownKey: 'Tab' });
  const afterwards = new Choice([KEEP, REMOVE], KEEP, { ownKey: 'C-r' });
  const form = new Form([
    { label: 'As', input: method },
    { label: 'Then', input: afterwards },
  ]);
  const submit = () => {
    dialog.close();
    merge(methods[labels.indexOf(method.value)] ?? 'merge', afterwards.value === REMOVE);
  };
  const dialog = openDialog(app, () => ({
    title: `Merge #${pr.number} into ${base}`,
    cols: 72,
    body: [
      [{ text: pr.title, bold: true, yields: 'truncate-end' }],
      paragraph(`At ${pr.head.slice(0, 7)}: ${statusWords(pr)}.`, { tone: 'muted' }),
      ...blockers.map((text) => paragraph(text, { tone: 'bad' })),
      GAP,
      form,
    ],
    keys: [
      { keys: ['Enter'], does: 'merge', run: submit },
      { keys: CANCEL_KEYS, does: 'cancel' },
    ],
    focus: form,
  }));
}

/** The merge names the head that the dialog showed, so it is refused if that moves while the dialog is open. */
export function startMerge(app: App, { name: worktree }: WorktreeView, tree: string | undefined): void {
  const { root } = app.view.project;
  whenAnswered(
    app,
    'Asking about the pull request…',
    app.host.request('pr.mergePreview', { worktree, tree }),
    (preview) => {
      const { number, head } = preview.pr;
      askHow(app, preview, (method, remove) =>
        confirmBlockers(app, `Merge #${number} anyway?`, preview.blockers, (anyway) => {
          const request = app.host
            .request('pr.merge', { worktree, head, method, anyway })
            .then(() => ({ warnings: [] }));
          // By then the name may mean a worktree of another project.
          whenDone(
            app,
            `Merging #${number}…`,
            request,
            (_, mayAsk) => remove && root === app.view.project.root && removeMerged(app, worktree, mayAsk),
          );
        }),
      );
    },
  );
}
