// An action's handler is given its target, which is checked first against the action's record.
import type { Action, ActionEntry, ActionName } from '../../commands/index.ts';
import type { PaneView, WorktreeView } from '../../protocol/view.ts';
import { UserError } from '../../store/errors.ts';
import type { Target } from './app.ts';

export interface ActionInput extends Target {
  /** The key that was pressed, if a key ran the action. */
  key?: string;
  /** A value from the feature that ran the action. */
  argument?: string;
}

/** A handler is sure to get the target that its command's record names. */
export type ActionHandler<Name extends ActionName> = (
  input: ActionInput &
    (ActionEntry<Name> extends { target: 'pane' } ? { pane: PaneView } : unknown) &
    (ActionEntry<Name> extends { target: 'worktree' } ? { worktree: WorktreeView } : unknown),
) => unknown;

export function requirePane({ pane }: Target): PaneView {
  if (pane) return pane;
  throw new UserError('That needs a pane, and none is chosen.');
}

/** Throws if the action needs a pane or a worktree, and the target has none. */
export function checkTarget(action: Action | undefined, target: Target): void {
  if (action?.target === 'pane') requirePane(target);
  if (action?.target === 'worktree' && !target.worktree)
    throw new UserError(`${target.pane?.name ?? 'This'} has no worktree of its own. Choose an agent's pane first.`);
}
