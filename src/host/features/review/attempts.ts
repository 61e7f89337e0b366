import type { Attempt } from '../../../protocol/diff.ts';
import { shownState } from '../../../protocol/pane-info.ts';
import { runPatiently } from '../../../worktree/conflicts/patience.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import type { Context } from '../../core/socket/context.ts';
import { checkoutOf } from './checkout.ts';
import { notebookOf } from './notebook.ts';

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
export async function compareAttempts(names: string[], context: Context): Promise<Attempt[]> {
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
