import type { reviewRequests } from '../../protocol/requests/review.ts';
import { runPatiently } from '../../worktree/conflicts/patience.ts';
import { log } from '../log.ts';
import { attemptIn } from '../review/attempts.ts';
import { Checkout, checkoutNamed } from '../review/checkout.ts';
import { addComment, changeComments, listComments, sendComments } from '../review/comments.ts';
import { markViewed, showProgress } from '../review/marks.ts';
import { notebookOf } from '../review/notebook.ts';
import { revertChange, undoLastRevert } from '../review/reverts.ts';
import { diffOf, glanceAt } from '../review/scopes.ts';
import type { Context, Handlers } from './context.ts';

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

export const reviewHandlers: Handlers<typeof reviewRequests> = {
  'review.diff': inCheckout(async (checkout, { against, ...query }, context) =>
    diffOf(checkout, { ...query, against: against ? await checkoutNamed(context, against) : undefined }),
  ),
  'review.glance': inCheckout(glanceAt),
  'review.text': inCheckout((checkout, params) => checkout.read('diffText', params)),
  'review.patches': inCheckout((checkout, params) => checkout.read('filePatches', params)),
  'review.blob': inCheckout((checkout, params) => checkout.read('blobContent', params)),
  'review.search': inCheckout((checkout, params) => checkout.read('searchDiff', params)),
  'review.marks': inCheckout(async (checkout) => (await notebookOf(checkout)).notes.marks),
  'review.mark': withProgress((checkout, { file, viewed }) => markViewed(checkout, file, viewed)),
  'review.revert': inCheckout((checkout, { file, hunk }) => revertChange(checkout, file, hunk)),
  'review.undo': inCheckout(undoLastRevert),
  async 'review.attempts'({ worktrees: names }, context) {
    const named = await Promise.all(names.map((name) => context.worktree(name)));
    const worktrees = named.length > 0 ? named : (await context.project()).worktrees;
    // Only for an attached client are the figures kept fresh already.
    const scans = context.client.viewer
      ? []
      : await runPatiently(worktrees.map((worktree) => () => worktree.refresh()));
    const attempts = await Promise.all(worktrees.map(attemptIn));
    for (const [index, { status }] of scans.entries()) {
      if (status === 'overdue')
        attempts[index]?.badges.push({ text: 'git is not answering; old figures', tone: 'bad' });
    }
    return attempts;
  },

  'comment.list': inCheckout((checkout, { tree }) => listComments(checkout, tree)),
  'comment.add': withProgress(addComment),
  'comment.edit': withProgress((checkout, { id, text }) =>
    changeComments(checkout, [id], (comment) => ({ ...comment, text, sent: false })),
  ),
  'comment.delete': withProgress((checkout, { ids }) => changeComments(checkout, ids, () => [])),
  'comment.send': withProgress((checkout, { worktree }) => sendComments(checkout, worktree)),

  'file.read': inCheckout((checkout, { path, stamp }) => checkout.read('fileIfChanged', { file: path, stamp })),
  'file.locate': inCheckout((checkout, { path }) => checkout.read('locateFile', { file: path })),
  'file.list': inCheckout((checkout) => checkout.read('listFiles', {})),
  async 'file.recognise'({ pane: target, words }, context) {
    const { project, worktree, cwd } = await context.pane(target);
    return new Checkout(project, worktree).read('recognisePaths', { cwd, words });
  },
};
