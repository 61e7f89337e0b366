import { mergeSummary, someOf, updateSummary } from '../../protocol/merging.ts';
import type { App } from '../app.ts';
import { confirm } from '../dialogs/confirm.tsx';
import { offerToResolve } from './conflicts.ts';
import { type MergeChoices, MergeDialog } from './merge-dialog.ts';
import { removeMerged } from './removal.ts';
import { complete, whenAnswered } from './waiting.ts';

/** The choices of a merge that did not land, by worktree, so that a message is never typed twice. */
const unlanded = new Map<string, MergeChoices>();

async function land(app: App, worktree: string, tree: string, choices: MergeChoices): Promise<void> {
  const { squash, message, remove } = choices;
  unlanded.set(worktree, choices);
  const merged = await complete(app, app.host.request('merge.land', { worktree, tree, squash, message }));
  if (merged.conflicts.length > 0) return sayConflicts(app, worktree, merged.into, merged.conflicts);
  unlanded.delete(worktree);
  app.say(mergeSummary(worktree, merged), 'good');
  if (remove) await removeMerged(app, worktree);
}

/** A notice, and no dialog: by now the user may be typing in a pane again. */
function sayConflicts(app: App, worktree: string, base: string, files: string[]): void {
  app.say(`${worktree} now conflicts with ${base} in ${someOf(files)}. Nothing was changed.`, 'bad');
}

/** With `tree`, only if those are still its files. Either way, what lands is what the dialog describes. */
export function startMerge(app: App, worktree: string, tree: string | undefined): void {
  const request = app.host.request('merge.preview', { worktree, tree });
  whenAnswered(app, `Working out the merge of ${worktree}…`, request, (preview) => {
    if (preview.conflicts.length > 0) return offerToResolve(app, worktree, preview.into, preview.conflicts);
    if (preview.files === 0) return app.say(`${preview.into} already has all the work of ${worktree}.`);
    const merge = (choices: MergeChoices) => land(app, worktree, preview.tree, choices).catch(app.fail);
    return app.open(new MergeDialog(app, worktree, preview, unlanded.get(worktree), merge));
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
    complete(app, app.host.request('merge.push', { worktree })).then(
      (pushed) => app.say(`Pushed ${pushed.branch} to ${pushed.remote}.`, 'good'),
      app.fail,
    );
  });
}
