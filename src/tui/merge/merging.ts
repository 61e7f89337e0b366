import { mergeSummary, updateSummary } from '../../protocol/merging.ts';
import type { App } from '../app.ts';
import { confirm } from '../dialogs/confirm.tsx';
import { offerToResolve } from './conflicts.ts';
import { type MergeChoices, MergeDialog } from './merge-dialog.ts';
import { removeMerged } from './removal.ts';
import { complete, whenAnswered } from './waiting.ts';

/** The choices of a merge that did not land, by worktree, so that a message is never typed twice. */
const unlanded = new Map<string, MergeChoices>();
const keyOf = (app: App, worktree: string) => `${app.view.project.root}\0${worktree}`;

function land(app: App, worktree: string, tree: string, choices: MergeChoices): void {
  const { squash, message, remove } = choices;
  unlanded.set(keyOf(app, worktree), choices);
  const request = complete(app, app.host.request('merge.land', { worktree, tree, squash, message })).then((merged) => {
    if (merged.conflicts.length > 0) return merged;
    unlanded.delete(keyOf(app, worktree));
    app.say(mergeSummary(worktree, merged), 'good');
    return merged;
  });
  whenAnswered(app, `Merging ${worktree}…`, request, ({ conflicts, into }) => {
    if (conflicts.length > 0) offerToResolve(app, worktree, into, conflicts);
    else if (remove) removeMerged(app, worktree);
  });
}

/** With `tree`, only if those are still its files. Either way, what lands is what the dialog describes. */
export function startMerge(app: App, worktree: string, tree: string | undefined): void {
  const request = app.host.request('merge.preview', { worktree, tree });
  whenAnswered(app, `Working out the merge of ${worktree}…`, request, (preview) => {
    if (preview.conflicts.length > 0) return offerToResolve(app, worktree, preview.into, preview.conflicts);
    if (preview.files === 0) return app.say(`${preview.into} already has all the work of ${worktree}.`);
    const merge = (choices: MergeChoices) => land(app, worktree, preview.tree, choices);
    return app.open(new MergeDialog(app, worktree, preview, unlanded.get(keyOf(app, worktree)), merge));
  });
}

export function startUpdate(app: App, worktree: string, base: string): void {
  const text = `This merges ${base} into ${worktree}. Uncommitted work stays as it is, and a checkpoint is taken first.`;
  confirm(app, { title: `Update ${worktree}?`, text, verb: 'update' }, () => {
    const request = complete(app, app.host.request('merge.update', { worktree }));
    whenAnswered(app, `Updating ${worktree}…`, request, (updated) =>
      updated.conflicts.length > 0
        ? offerToResolve(app, worktree, updated.base, updated.conflicts)
        : app.say(updateSummary(worktree, updated), 'good'),
    );
  });
}

export function startPush(app: App, worktree: string, branch: string | null): void {
  const text = `This pushes the commits of ${branch ?? worktree} to its remote.`;
  confirm(app, { title: `Push ${worktree}?`, text, verb: 'push' }, () => {
    const request = complete(app, app.host.request('merge.push', { worktree }));
    whenAnswered(app, `Pushing ${worktree}…`, request, (pushed) =>
      app.say(`Pushed ${pushed.branch} to ${pushed.remote}.`, 'good'),
    );
  });
}
