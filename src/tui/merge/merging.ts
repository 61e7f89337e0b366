import { type Merged, mergeSummary, type Pushed, type Updated, updateSummary } from '../../protocol/merging.ts';
import type { App } from '../app.ts';
import { confirm } from '../dialogs/confirm.tsx';
import { conflictSummary, offerToResolve } from './conflicts.ts';
import { type MergeChoices, MergeDialog } from './merge-dialog.ts';
import { removeMerged } from './removal.ts';
import { complete, whenAnswered } from './waiting.ts';

/** The choices of a merge that did not land, by worktree, so that a message is never typed twice. */
const unlanded = new Map<string, MergeChoices>();
const keyOf = (app: App, worktree: string) => `${app.view.project.root}\0${worktree}`;

function showConflicts(app: App, worktree: string, base: string, files: string[], mayAsk: boolean): void {
  if (mayAsk) offerToResolve(app, worktree, base, files);
  else app.say(conflictSummary(worktree, base, files), 'bad');
}

function land(app: App, worktree: string, tree: string, choices: MergeChoices): void {
  const { squash, message, remove } = choices;
  const key = keyOf(app, worktree);
  unlanded.set(key, choices);
  const finish = (mayAsk: boolean) => (merged: Merged) => {
    if (merged.conflicts.length > 0) return showConflicts(app, worktree, merged.into, merged.conflicts, mayAsk);
    unlanded.delete(key);
    app.say(mergeSummary(worktree, merged), 'good');
    // By now the name may mean a worktree of another project.
    if (remove && key === keyOf(app, worktree)) removeMerged(app, worktree, mayAsk);
  };
  const request = complete(app, app.host.request('merge.land', { worktree, tree, squash, message }));
  whenAnswered(app, `Merging ${worktree}…`, request, finish(true), finish(false));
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
    const finish = (mayAsk: boolean) => (updated: Updated) =>
      updated.conflicts.length > 0
        ? showConflicts(app, worktree, updated.base, updated.conflicts, mayAsk)
        : app.say(updateSummary(worktree, updated), 'good');
    whenAnswered(app, `Updating ${worktree}…`, request, finish(true), finish(false));
  });
}

export function startPush(app: App, worktree: string, branch: string | null): void {
  const text = `This pushes the commits of ${branch ?? worktree} to its remote.`;
  confirm(app, { title: `Push ${worktree}?`, text, verb: 'push' }, () => {
    const request = complete(app, app.host.request('merge.push', { worktree }));
    const finish = (pushed: Pushed) => app.say(`Pushed ${pushed.branch} to ${pushed.remote}.`, 'good');
    whenAnswered(app, `Pushing ${worktree}…`, request, finish, finish);
  });
}
