import type { Committed, Merged, MergePreview, Updated } from '../../../protocol/merging.ts';
import { UserError } from '../../../store/errors.ts';
import { commitSummary, mergeSummary, updateSummary } from '../../../text/reports.ts';
import { counted, listOf } from '../../../text/words.ts';
import type { App } from '../../core/app.ts';
import { ask, type Question } from '../../widgets/ask.ts';
import { confirm } from '../../widgets/confirm.ts';
import { conflictSummary, offerToResolve } from './conflicts.ts';
import { type MergeChoices, MergeDialog } from './merge-dialog.ts';
import { removeMerged } from './removal.ts';
import { complete, whenAnswered } from './waiting.ts';

/** The choices of a merge that did not land, by worktree, so that a message is never typed twice. */
const unlanded = new Map<string, MergeChoices>();
/** The message of a commit that was not made, by worktree, for the same reason. */
const uncommitted = new Map<string, string>();
const keyOf = (app: App, worktree: string) => `${app.view.project.root}\0${worktree}`;

function showConflicts(app: App, worktree: string, base: string, files: string[], mayAsk: boolean): void {
  if (mayAsk) offerToResolve(app, worktree, base, files);
  else app.say(conflictSummary(worktree, base, files), 'bad');
}

/** Acts at once, or after a confirmation if there are blockers. */
function confirmBlockers(app: App, title: string, blockers: string[], act: (anyway: boolean) => void): void {
  if (blockers.length === 0) act(false);
  else confirm(app, { title, text: blockers.join('\n\n'), verb: 'go on anyway' }, () => act(true));
}

function land(app: App, worktree: string, { tree, blockers }: MergePreview, choices: MergeChoices): void {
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
  confirmBlockers(app, `Merge ${worktree} anyway?`, blockers, (anyway) => {
    const request = complete(app, app.host.request('merge.land', { worktree, tree, squash, message, anyway }));
    whenAnswered(app, `Merging ${worktree}…`, request, finish(true), finish(false));
  });
}

/** Opens the merge dialog. With `tree`, the merge is refused if the worktree's files differ from that tree. */
export function startMerge(app: App, worktree: string, tree: string | undefined): void {
  const request = app.host.request('merge.preview', { worktree, tree });
  whenAnswered(app, `Working out the merge of ${worktree}…`, request, (preview) => {
    if (preview.conflicts.length > 0) return offerToResolve(app, worktree, preview.into, preview.conflicts);
    if (preview.files === 0 && preview.leftOut.length > 0) return app.say(preview.blockers.join(' '), 'warning');
    if (preview.files === 0) return app.say(`${preview.into} already has all the work of ${worktree}.`);
    const merge = (choices: MergeChoices) => land(app, worktree, preview, choices);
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

/** Asks for a commit message, and offers the last one again until `use` calls `done`. */
function askMessage(
  app: App,
  worktree: string,
  question: Omit<Question, 'value'>,
  use: (message: string, done: () => void) => void,
) {
  const key = keyOf(app, worktree);
  ask(app, { ...question, value: uncommitted.get(key) ?? '', placeholder: 'Commit message', rows: 5 }, (message) => {
    if (message.trim() === '') throw new UserError('Write a commit message first.');
    uncommitted.set(key, message);
    use(message, () => uncommitted.delete(key));
  });
}

export function startCommit(app: App, worktree: string): void {
  const request = app.host.request('commit.preview', { worktree });
  whenAnswered(app, `Looking at ${worktree}…`, request, ({ tree, files, leftOut }) => {
    if (files === 0) return app.say(leftOut ?? `${worktree} has nothing to commit.`);
    const title = `Commit ${counted(files, 'file')} of ${worktree}`;
    return askMessage(app, worktree, { title, verb: 'commit' }, (message, done) =>
      confirmBlockers(app, 'Commit anyway?', leftOut ? [leftOut] : [], (anyway) => {
        const finish = (committed: Committed) => {
          done();
          app.say(commitSummary(worktree, committed), 'good');
        };
        const request = complete(app, app.host.request('merge.commit', { worktree, message, tree, anyway }));
        whenAnswered(app, `Committing ${worktree}…`, request, finish, finish);
      }),
    );
  });
}

/** What is pushed is what the dialog describes, so uncommitted work is committed first. */
export function startPush(app: App, worktree: string): void {
  const request = app.host.request('push.preview', { worktree });
  whenAnswered(
    app,
    `Looking at ${worktree}…`,
    request,
    ({ remote, branch, tree, uncommitted: files, leftOut, commits }) => {
      const push = (message?: string, done?: () => void) =>
        confirmBlockers(app, 'Push anyway?', leftOut ? [leftOut] : [], (anyway) => {
          const finish = () => {
            done?.();
            app.say(`Pushed ${branch} to ${remote}.`, 'good');
          };
          const request = complete(app, app.host.request('merge.push', { worktree, remote, message, tree, anyway }));
          whenAnswered(app, `Pushing ${worktree}…`, request, finish, finish);
        });
      if (files > 0) {
        const title = `Commit ${counted(files, 'file')}, and push ${branch} to ${remote}`;
        return askMessage(app, worktree, { title, verb: 'commit and push' }, push);
      }
      const text =
        `This pushes ${branch} to ${remote}, with ${counted(commits.length, 'new commit')}.\n${listOf(commits)}`.trim();
      return confirm(app, { title: `Push ${worktree}?`, text, verb: 'push' }, push);
    },
  );
}
