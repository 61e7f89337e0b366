import type { Removed } from '../../../protocol/merging.ts';
import { UserError } from '../../../store/errors.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import { type RemovalOrder, removeWorktree, requireRemovable } from './remove.ts';

/** The worktrees of one `canopy new` are made one after the other, which takes a while in a large repository. */
const TOGETHER_MS = 5 * 60_000;

/** One task for several agents is named `fix-claude` and `fix-codex`; a second time, `fix-claude-2` and so on. */
function taskOf({ name, program: { agent } }: Worktree): string | undefined {
  const at = agent === null ? -1 : name.lastIndexOf(`-${agent}`);
  const suffix = name.slice(at + `-${agent}`.length);
  return at > 0 && /^(-\d+)?$/.test(suffix) ? `${name.slice(0, at)}/${suffix}` : undefined;
}

export function otherAttempts(kept: Worktree): Worktree[] {
  const task = taskOf(kept);
  const isAttempt = (other: Worktree) =>
    taskOf(other) === task && other.base === kept.base && Math.abs(other.createdAt - kept.createdAt) < TOGETHER_MS;
  // Without a task's name, `claude` and `codex` may as well have been started for different things.
  return task ? kept.project.worktrees.filter((other) => other !== kept && isAttempt(other)) : [];
}

export async function keepAttempt(kept: Worktree, others: Worktree[], order: Omit<RemovalOrder, 'force'>) {
  if (others.includes(kept)) throw new UserError(`${kept.name} cannot be both kept and removed.`);
  if (others.length === 0) {
    throw new UserError(`No other attempt was started with ${kept.name}. Name them: "canopy keep ${kept.name} A,B".`);
  }
  for (const other of others) requireRemovable(other, order);
  const removed: Removed[] = [];
  for (const other of new Set(others)) removed.push(await removeWorktree(other, { ...order, force: true }));
  return removed;
}
