// What checkpoints, merges and removals all need to know about the worktree that they act on.
import type { TimelineEvent } from '../../../protocol/timeline.ts';
import { Refusal } from '../../../store/refusal.ts';
import type { Pane } from '../../core/panes/pane.ts';
import type { Worktree } from '../../core/projects/worktree.ts';

/** Names its refs. Unlike its name, this is never used again, and it survives removal. */
export const keyOf = ({ createdAt }: { createdAt: number }): string => String(createdAt);

/** The part of a job's input that says which worktree. */
export const whereIs = (worktree: Worktree) => ({
  root: worktree.project.root,
  path: worktree.path,
  key: keyOf(worktree),
});

/** An agent that is in the middle of a turn. One whose set-up asks a question has not started. */
export const busyAgent = ({ panes }: Worktree): Pane | undefined =>
  panes.find(({ agent, monitor, state }) => agent && monitor && (state === 'working' || state === 'waiting'));

export function requireAtRest(worktree: Worktree, action: string): void {
  const busy = busyAgent(worktree);
  if (!busy) return;
  throw new Refusal(
    `${busy.name} is ${busy.state}, and ${action} would change the files of ${worktree.name} under it. Wait for its turn to end, or interrupt it.`,
  );
}

/** Where several panes share the worktree and none is given, the timeline names none. */
export function report(worktree: Worktree, event: Pick<TimelineEvent, 'kind' | 'text' | 'change'>, pane?: Pane): void {
  const { project, panes, name } = worktree;
  const actor = pane ?? (panes.length === 1 ? panes[0] : undefined);
  project.host.emit('timelineEvent', project, { ...event, pane: actor?.name ?? null, worktree: name });
}
