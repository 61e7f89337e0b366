import type { MergePreview } from '../../../protocol/merging.ts';
import { commitSummary, fetchSummary, mergeSummary, updateSummary } from '../../../text/merge-reports.ts';
import { counted, listOf } from '../../../text/words.ts';
import type { App } from '../../core/app.ts';
import { ask, type Question } from '../../widgets/ask.ts';
import { confirm } from '../../widgets/confirm.ts';
import { openDialog } from '../../widgets/dialog.ts';
import { paragraph } from '../../widgets/stack.ts';
import { offerToResolve } from './conflicts.ts';
import { type MergeChoices, MergeDialog } from './merge-dialog.ts';
import { removeMerged } from './removal.ts';
import { whenAnswered, whenDone } from './waiting.ts';

/** The choices of a merge that did not land, by worktree, so that a message is never typed twice. */
const unlanded = new Map<string, MergeChoices>();
/** The message of a commit that was not made, by worktree, for the same reason. */
const uncommitted = new Map<string, string>();
const keyOf = (app: App, worktree: string) => `${app.projectKey}\0${worktree}`;

/** Acts at once, or after a confirmation if there are blockers. */
export function confirmBlockers(app: App, title: string, blockers: string[], act: (anyway: boolean) => void): void {
  if (blockers.length === 0) act(false);
  else confirm(app, { title, text: blockers.join('\n\n'), verb: 'go on anyway' }, () => act(true));
}

function land(app: App, worktree: string, { tree, blockers }: MergePreview, choices: MergeChoices): void {
  const { method, message, remove } = choices;
  const [squash, rebase] = [method === 'squash', method === 'rebase'];
  const key = keyOf(app, worktree);
  unlanded.set(key, choices);
  confirmBlockers(app, `Merge ${worktree} anyway?`, blockers, (anyway) => {
    const request = app.host.request('merge.land', { worktree, tree, squash, rebase, message, anyway });
    whenDone(app, `Merging ${worktree}…`, request, (merged, mayAsk) => {
      if (merged.conflicts.length > 0)
        return offerToResolve(app, { worktree, base: merged.source, files: merged.conflicts, rebase }, mayAsk);
      unlanded.delete(key);
      app.say(mergeSummary(worktree, merged), 'good');
      // By now the name may mean a worktree of another project.
      if (remove && key === keyOf(app, worktree)) removeMerged(app, worktree, mayAsk);
    });
  });
}

/** Opens the merge dialog. With `tree`, the merge is refused if the worktree's files differ from that tree. */
export function startMerge(app: App, worktree: string, tree: string | undefined): void {
  const request = app.host.request('merge.preview', { worktree, tree });
  whenAnswered(app, `Working out the merge of ${worktree}…`, request, (preview) => {
    if (preview.conflicts.length > 0)
      return offerToResolve(app, {
        worktree,
        base: preview.source,
        files: preview.conflicts,
        rebase: preview.plainMerge === 'refused',
      });
    if (preview.files === 0 && preview.leftOut.length > 0) return app.say(preview.blockers.join(' '), 'warning');
    if (preview.files === 0) return app.say(`${preview.source} already has all the work of ${worktree}.`);
    const merge = (choices: MergeChoices) => land(app, worktree, preview, choices);
    return app.open(new MergeDialog(app, worktree, preview, unlanded.get(keyOf(app, worktree)), merge));
  });
}

/** As in a confirmation, any key but the two that act declines. */
export function startUpdate(app: App, worktree: string, base: string): void {
  const update = (rebase: boolean) => {
    const request = app.host.request('merge.update', { worktree, rebase });
    whenDone(app, `Updating ${worktree}…`, request, (updated, mayAsk) => {
      const { source, conflicts: files } = updated;
      if (files.length > 0) offerToResolve(app, { worktree, base: source, files, rebase }, mayAsk);
      else app.say(updateSummary(worktree, updated), 'good');
    });
  };
  const text = `This fetches ${base} and brings it into ${worktree}. Uncommitted work stays as it is, and a checkpoint is taken first.`;
  openDialog(app, (dialog) => ({
    title: `Update ${worktree}?`,
    tone: 'warning',
    cols: 56,
    body: [paragraph(`${text}\n\nPress y to merge, r to rebase, or any other key not to.`)],
    keys: [
      { keys: ['y'], does: 'merge' },
      { keys: ['r'], does: 'rebase' },
      { keys: ['n'], does: 'cancel' },
    ],
    focus: {
      key(name) {
        dialog.close();
        return ['y', 'r'].includes(name.toLowerCase()) && update(name.toLowerCase() === 'r');
      },
    },
  }));
}

export function startFetch(app: App): void {
  const request = app.host.request('remote.fetch', {}).then((outcomes) => ({ outcomes, warnings: [] }));
  whenDone(app, 'Fetching…', request, ({ outcomes }) => {
    const failed = outcomes.some(({ error }) => error);
    app.say(outcomes.map(fetchSummary).join(' ') || 'There is no base to fetch.', failed ? 'bad' : 'good');
  });
}

type UseMessage = (message: string, done: () => void) => void;

/** Asks for a commit message, and offers the last one again until `use` calls `done`. Enter alone takes the suggestion. */
function askMessage(
  app: App,
  worktree: string,
  question: Pick<Question, 'title' | 'verb'>,
  suggested: string,
  use: UseMessage,
): void {
  const key = keyOf(app, worktree);
  ask(app, { ...question, value: uncommitted.get(key) ?? '', placeholder: suggested, rows: 5 }, (typed) => {
    const message = typed.trim() === '' ? suggested : typed;
    uncommitted.set(key, message);
    use(message, () => uncommitted.delete(key));
  });
}

export function startCommit(app: App, worktree: string): void {
  const request = app.host.request('commit.preview', { worktree });
  whenAnswered(app, `Looking at ${worktree}…`, request, ({ tree, files, leftOut, message: suggested }) => {
    if (files === 0) return app.say(leftOut ?? `${worktree} has nothing to commit.`);
    const title = `Commit ${counted(files, 'file')} of ${worktree}`;
    return askMessage(app, worktree, { title, verb: 'commit' }, suggested, (message, done) =>
      confirmBlockers(app, 'Commit anyway?', leftOut ? [leftOut] : [], (anyway) => {
        const request = app.host.request('merge.commit', { worktree, message, tree, anyway });
        whenDone(app, `Committing ${worktree}…`, request, (committed) => {
          done();
          app.say(commitSummary(worktree, committed), 'good');
        });
      }),
    );
  });
}

/** What is pushed is what the dialog describes, so uncommitted work is committed first. */
export function startPush(app: App, worktree: string): void {
  whenAnswered(app, `Looking at ${worktree}…`, app.host.request('push.preview', { worktree }), (preview) => {
    const { remote, branch, tree, uncommitted: files, leftOut, commits, lease } = preview;
    const push = (message?: string, done?: () => void) =>
      confirmBlockers(app, 'Push anyway?', leftOut ? [leftOut] : [], (anyway) => {
        const request = app.host.request('merge.push', { worktree, remote, message, tree, anyway });
        whenDone(app, `Pushing ${worktree}…`, request, () => {
          done?.();
          app.say(`Pushed ${branch} to ${remote}.`, 'good');
        });
      });
    if (files > 0) {
      const title = `Commit ${counted(files, 'file')}, and push ${branch} to ${remote}`;
      return askMessage(app, worktree, { title, verb: 'commit and push' }, preview.message, push);
    }
    const summary = `This pushes ${branch} to ${remote}, with ${counted(commits.length, 'new commit')}.`;
    const replaces = lease ? ' They replace the commits from before the rebase, and no others.' : '';
    const text = `${summary}${replaces}\n${listOf(commits)}`.trim();
    return confirm(app, { title: `Push ${worktree}?`, text, verb: 'push' }, push);
  });
}
