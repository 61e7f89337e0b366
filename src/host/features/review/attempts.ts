import type { Attempt } from '../../../protocol/diff.ts';
import { shownState } from '../../../protocol/pane-info.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import { checkoutOf } from './checkout.ts';
import { notebookOf } from './notebook.ts';

export async function attemptIn(worktree: Worktree): Promise<Attempt> {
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
