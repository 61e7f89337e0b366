import { runPatiently } from '../../../worktree/conflicts/patience.ts';
import type { Host } from '../../core/host.ts';
import { log } from '../../core/log.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import type { Context } from '../../core/socket/context.ts';
import { editFile } from '../popup/index.ts';
import { attemptIn } from './attempts.ts';
import { Checkout, checkoutNamed, checkoutOf } from './checkout.ts';
import { addComment, changeComments, listComments, sendComments } from './comments.ts';
import { markViewed, showProgress } from './marks.ts';
import { type Notes, notebookOf } from './notebook.ts';
import { revertChange, undoLastRevert } from './reverts.ts';
import { diffOf, glanceAt } from './scopes.ts';

export { checkoutOf } from './checkout.ts';
export { progressOf } from './marks.ts';

type Handle<Params, Result> = (checkout: Checkout, params: Params, context: Context) => Promise<Result>;

const inCheckout =
  <Params extends { worktree: string }, Result>(handle: Handle<Params, Result>) =>
  async (params: Params, context: Context) =>
    handle(await checkoutNamed(context, params.worktree), params, context);

/** For a request that changes what the sidebar says of the review. */
const withProgress = <Params extends { worktree: string }, Result>(handle: Handle<Params, Result>) =>
  inCheckout<Params, Result>((checkout, params, context) =>
    handle(checkout, params, context).finally(() => void showProgress(checkout).catch(log)),
  );

function note(worktree: Worktree, change: (notes: Notes) => void): void {
  notebookOf(checkoutOf(worktree))
    .then((notebook) => {
      change(notebook.notes);
      return notebook.save();
    })
    .catch(log);
}

function rememberTurns(host: Host): void {
  host.on('turnStarted', ({ worktree, before, startedAt }) =>
    note(worktree, (notes) => {
      notes.turn = { from: before.tree, to: null, startedAt };
    }),
  );
  host.on('turnEnded', ({ worktree, before, startedAt }, after) =>
    note(worktree, (notes) => {
      notes.workedMs += Date.now() - startedAt;
      if (startedAt >= (notes.turn?.startedAt ?? 0)) notes.turn = { from: before.tree, to: after.tree, startedAt };
    }),
  );
}

function followProgress(host: Host): void {
  host.on('worktreeChanged', (worktree) => void showProgress(checkoutOf(worktree)).catch(log));
}

/** A new worktree may have the name of one that was removed, and must not get its marks and comments. */
function startAfresh(host: Host): void {
  host.on('worktreeCreated', (worktree) => {
    const checkout = checkoutOf(worktree);
    notebookOf(checkout)
      .then((notebook) => notebook.clear())
      .then(() => showProgress(checkout))
      .catch(log);
  });
}

/** A tile has nothing to show once its worktree is gone. */
function closeTiles(host: Host): void {
  host.on('worktreeRemoved', ({ project, name }) => {
    const { workspace } = project;
    for (const surface of workspace.tabs.flatMap((tab) => tab.surfaces)) {
      if (surface === `diff:${name}` || surface.startsWith(`file:${name}:`)) workspace.remove(surface);
    }
    project.changed();
  });
}

export function register(host: Host): void {
  host.handle(
    'review.diff',
    inCheckout(async (checkout, { against, ...query }, context) =>
      diffOf(checkout, { ...query, against: against ? await checkoutNamed(context, against) : undefined }),
    ),
  );
  host.handle('review.glance', inCheckout(glanceAt));
  host.handle(
    'review.text',
    inCheckout((checkout, params) => checkout.read('diffText', params)),
  );
  host.handle(
    'review.patches',
    inCheckout((checkout, params) => checkout.read('filePatches', params)),
  );
  host.handle(
    'review.blob',
    inCheckout((checkout, params) => checkout.read('blobContent', params)),
  );
  host.handle(
    'review.search',
    inCheckout((checkout, params) => checkout.read('searchDiff', params)),
  );
  host.handle(
    'review.marks',
    inCheckout(async (checkout) => (await notebookOf(checkout)).notes.marks),
  );
  host.handle(
    'review.mark',
    withProgress((checkout, { file, viewed }) => markViewed(checkout, file, viewed)),
  );
  host.handle(
    'review.revert',
    inCheckout((checkout, { file, hunk }) => revertChange(checkout, file, hunk)),
  );
  host.handle('review.undo', inCheckout(undoLastRevert));
  host.handle('review.attempts', async ({ worktrees: names }, context) => {
    const named = await Promise.all(names.map((name) => context.worktree(name)));
    const worktrees = named.length > 0 ? named : (await context.project()).worktrees;
    // Only for an attached client are the figures kept fresh already.
    const scans = context.client.attached
      ? []
      : await runPatiently(worktrees.map((worktree) => () => worktree.refresh()));
    const attempts = await Promise.all(worktrees.map(attemptIn));
    for (const [index, { status }] of scans.entries()) {
      if (status === 'overdue')
        attempts[index]?.badges.push({ text: 'git is not answering; old figures', tone: 'bad' });
    }
    return attempts;
  });
  host.handle(
    'comment.list',
    inCheckout((checkout, { tree }) => listComments(checkout, tree)),
  );
  host.handle('comment.add', withProgress(addComment));
  host.handle(
    'comment.edit',
    withProgress((checkout, { id, text }) =>
      changeComments(checkout, [id], (comment) => ({ ...comment, text, sent: false })),
    ),
  );
  host.handle(
    'comment.delete',
    withProgress((checkout, { ids }) => changeComments(checkout, ids, () => [])),
  );
  host.handle(
    'comment.send',
    withProgress((checkout, { worktree }) => sendComments(checkout, worktree)),
  );
  host.handle(
    'file.read',
    inCheckout((checkout, { path, stamp }) => checkout.read('fileIfChanged', { file: path, stamp })),
  );
  host.handle(
    'file.bytes',
    inCheckout((checkout, { path, offset }) => checkout.read('fileBytes', { file: path, offset })),
  );
  host.handle(
    'editor.file',
    inCheckout(async (checkout, { path, line }, context) =>
      editFile(context, await checkout.read('locateFile', { file: path }), line),
    ),
  );
  host.handle(
    'file.list',
    inCheckout((checkout) => checkout.read('listFiles', {})),
  );
  host.handle('file.recognise', async ({ pane: target, words }, context) => {
    const { project, worktree, cwd } = await context.pane(target);
    return new Checkout(project, worktree).read('recognisePaths', { cwd, words });
  });

  rememberTurns(host);
  followProgress(host);
  startAfresh(host);
  closeTiles(host);
}
