// The review commands that choose what is shown: the scope, the base and the worktree.
import { SCOPES } from '../../../../protocol/diff.ts';
import { UserError } from '../../../../store/errors.ts';
import { ask } from '../../../widgets/ask.ts';
import { pick } from '../../../widgets/picker.ts';
import type { ReviewScreen } from '../review-screen.ts';

/** Shows the next scope. From a comparison or a past diff, it goes back to the scope that was left. */
export function nextScope(screen: ReviewScreen): void {
  const { query, savesMarks } = screen.source;
  void screen.show({ scope: SCOPES[(SCOPES.indexOf(query.scope) + (savesMarks ? 1 : 0)) % SCOPES.length] });
}

export async function chooseBase(screen: ReviewScreen): Promise<void> {
  const { app, source } = screen;
  const use = (base: string) =>
    void screen.show({ base, scope: source.query.scope === 'unseen' ? 'unseen' : 'branch' });
  const own = screen.worktreeView?.base ?? 'HEAD';
  const { branches } = await app.host.request('pane.choices', {});
  const items = [...new Set([own, ...branches])].map((base) => ({
    label: base,
    aside: base === own ? 'its own base' : '',
    choose: () => use(base),
  }));
  const question = { title: 'A tag or a commit', value: '', placeholder: 'v1.2, HEAD~3' };
  const askForBase = () => ask(app, question, (base) => base.trim() && use(base.trim()));
  const other = { label: 'a tag or a commit…', tone: 'muted', choose: askForBase } as const;
  pick(app, { title: 'Compare with which base?', items: [...items, other] });
}

export async function nextWorktree(screen: ReviewScreen, direction: 1 | -1): Promise<void> {
  const { app, worktree, fullScreen } = screen;
  const names = app.view.worktrees.map(({ name }) => name);
  const next = names.at((names.indexOf(worktree) + direction) % names.length);
  if (next === undefined || next === worktree) throw new UserError('There is no other worktree.');
  if (fullScreen) return screen.manager.openReview(next);
  await app.host.request('layout.open', { surface: `diff:${next}` });
  await screen.manager.leave(screen);
}

export function merge({ app, source, worktreeView: worktree }: ReviewScreen): unknown {
  if (!worktree) throw new UserError('Only a worktree can be merged.');
  if (!source.diff) throw new UserError('There is no diff on screen to merge.');
  return app.run('merge', { argument: source.diff.to, target: { worktree } });
}

/** Runs an action on the worktree's pull request, for the files that are on screen. */
export function onPullRequest(
  { app, source, worktreeView: worktree }: ReviewScreen,
  action: 'pull-request' | 'merge-pull-request',
): unknown {
  if (!worktree) throw new UserError('Only a worktree has a pull request.');
  if (!source.diff) throw new UserError('There is no diff on screen yet.');
  return app.run(action, { argument: source.diff.to, target: { worktree } });
}
