import type { Attempt } from '../../../protocol/diff.ts';
import { shownState } from '../../../protocol/pane-info.ts';
import type { CheckedParams, Method, Result } from '../../../protocol/requests/index.ts';
import { runPatiently } from '../../../worktree/conflicts/patience.ts';
import type { Host } from '../../core/host.ts';
import { log } from '../../core/log.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import type { Context } from '../../core/socket/context.ts';
import { isAgent } from '../../core/socket/rights.ts';
import { editFile } from '../popup/index.ts';
import { Checkout, checkoutNamed, checkoutOf } from './checkout.ts';
import { addComment, changeComments, listComments, sendComments } from './comments.ts';
import { markViewed, showProgress } from './marks.ts';
import { type Notes, notebookOf } from './notebook.ts';
import { revertChange, undoLastRevert } from './reverts.ts';
import { diffOf, glanceAt } from './scopes.ts';

export { checkoutOf } from './checkout.ts';
export { progressOf } from './marks.ts';

declare module '../../core/host.ts' {
  interface HostEvents {
    /** The user has been given a diff that ends at this tree of the worktree's files. */
    workShown: [worktree: Worktree, tree: string];
  }
}

type AboutCheckout = { [M in Method]: CheckedParams<M> extends { worktree: string } ? M : never }[Method];
type InCheckout<M extends AboutCheckout> = (
  checkout: Checkout,
  params: CheckedParams<M>,
  context: Context,
) => Promise<Result<M>>;

async function attemptIn(worktree: Worktree): Promise<Attempt> {
  const { notes } = await notebookOf(checkoutOf(worktree));
  const { name, panes, summary, badges } = worktree;
  const pane = panes.find(({ agent }) => agent) ?? panes[0];
  const inTurn = pane?.state === 'working' || pane?.state === 'waiting';
  const underWayMs = inTurn && notes.turn?.to === null ? Date.now() - notes.turn.startedAt : 0;
  return {
    name,
    agent: pane?.agent?.name ?? worktree.program.agent,
    state: pane ? shownState(pane) : 'parked',
    files: summary.files,
    added: summary.added,
    removed: summary.removed,
    seconds: Math.round((notes.workedMs + underWayMs) / 1000),
    badges: [...badges].flatMap(([key, badge]) => (key === 'viewed' || key === 'comments' ? [] : badge)),
  };
}

/** Compares the named worktrees, or with no names all of them. */
async function compareAttempts(names: string[], context: Context): Promise<Attempt[]> {
  const named = await Promise.all(names.map((name) => context.worktree(name)));
  const worktrees = named.length > 0 ? named : (await context.project()).worktrees;
  // Only for an attached client are the figures kept fresh already.
  const scans = context.client.attached ? [] : await runPatiently(worktrees.map((each) => () => each.refresh()));
  const attempts = await Promise.all(worktrees.map(attemptIn));
  for (const [index, { status }] of scans.entries()) {
    if (status === 'overdue') attempts[index]?.badges.push({ text: 'git is not answering; old figures', tone: 'bad' });
  }
  return attempts;
}

async function note(worktree: Worktree, change: (notes: Notes) => void): Promise<void> {
  const notebook = await notebookOf(checkoutOf(worktree));
  change(notebook.notes);
  await notebook.save();
}

export function register(host: Host): void {
  const handle = <M extends AboutCheckout>(method: M, handler: InCheckout<M>) =>
    host.handle(method, async (params, context) =>
      handler(await checkoutNamed(context, (params as { worktree: string }).worktree), params, context),
    );
  /** For a request that changes what the sidebar says of the review. */
  const handleChange = <M extends AboutCheckout>(method: M, handler: InCheckout<M>) =>
    handle(method, (checkout, ...rest) =>
      handler(checkout, ...rest).finally(() => void showProgress(checkout).catch(log)),
    );

  handle('review.diff', async (checkout, { against, ...query }, context) => {
    const diff = await diffOf(checkout, {
      ...query,
      against: against ? await checkoutNamed(context, against) : undefined,
    });
    const showsCommits = !query.range && query.scope !== 'uncommitted';
    if (checkout.worktree && showsCommits && !isAgent(context)) host.emit('workShown', checkout.worktree, diff.to);
    return diff;
  });
  handle('review.glance', glanceAt);
  handle('review.text', (checkout, params) => checkout.read('diffText', params));
  handle('review.patches', (checkout, params) => checkout.read('filePatches', params));
  handle('review.blob', (checkout, params) => checkout.read('blobContent', params));
  handle('review.search', (checkout, params) => checkout.read('searchDiff', params));
  handle('review.marks', async (checkout) => (await notebookOf(checkout)).notes.marks);
  handleChange('review.mark', (checkout, { file, viewed }) => markViewed(checkout, file, viewed));
  handle('review.revert', (checkout, { file, hunk }) => revertChange(checkout, { file, hunk }));
  handle('review.take', (checkout, { file, side, line }) => revertChange(checkout, { file, take: { side, line } }));
  handle('review.resolve', (checkout, { file }) => checkout.git('markResolved', { file }));
  handle('review.commits', (checkout, { base = checkout.base }) => checkout.read('branchCommits', { base }));
  handle('review.undo', undoLastRevert);
  host.handle('review.attempts', ({ worktrees }, context) => compareAttempts(worktrees, context));
  handle('comment.list', (checkout, { tree }) => listComments(checkout, tree));
  handleChange('comment.add', addComment);
  handleChange('comment.edit', (checkout, { id, text }) =>
    changeComments(checkout, [id], (comment) => ({ ...comment, text, sent: false })),
  );
  handleChange('comment.delete', (checkout, { ids }) => changeComments(checkout, ids, () => []));
  handleChange('comment.send', (checkout, { worktree }) => sendComments(checkout, worktree));
  handle('file.read', (checkout, { path, stamp }) => checkout.read('fileIfChanged', { file: path, stamp }));
  handle('file.bytes', (checkout, { path, offset }) => checkout.read('fileBytes', { file: path, offset }));
  handle('editor.file', async (checkout, { path, line }, context) =>
    editFile(context, await checkout.read('locateFile', { file: path }), line),
  );
  handle('file.list', (checkout) => checkout.read('listFiles', {}));
  host.handle('file.recognise', async ({ pane: target, words }, context) => {
    const { project, worktree, cwd } = await context.pane(target);
    return new Checkout(project, worktree).read('recognisePaths', { cwd, words });
  });

  host.on('turnStarted', ({ worktree, before, startedAt }) =>
    note(worktree, (notes) => {
      notes.turn = { from: before.tree, to: null, startedAt };
    }).catch(log),
  );
  host.on('turnEnded', ({ worktree, before, startedAt }, after) =>
    note(worktree, (notes) => {
      notes.workedMs += Date.now() - startedAt;
      if (startedAt >= (notes.turn?.startedAt ?? 0)) notes.turn = { from: before.tree, to: after.tree, startedAt };
    }).catch(log),
  );
  host.on('worktreeChanged', (worktree) => void showProgress(checkoutOf(worktree)).catch(log));
  // A new worktree may have the name of one that was removed, and must not get its marks and comments.
  host.on('worktreeCreated', (worktree) => {
    const checkout = checkoutOf(worktree);
    notebookOf(checkout)
      .then((notebook) => notebook.clear())
      .then(() => showProgress(checkout))
      .catch(log);
  });
  host.on('worktreeRemoved', ({ project, name }) => {
    for (const surface of project.workspace.tabs.flatMap((tab) => tab.surfaces)) {
      if (surface === `diff:${name}` || surface.startsWith(`file:${name}:`)) project.workspace.remove(surface);
    }
    project.changed();
  });
}
