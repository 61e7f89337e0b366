import type { Removed } from '../../../protocol/merging.ts';
import { Refusal } from '../../../store/refusal.ts';
import type { Worktree } from '../../projects/worktree.ts';
import { type RemovalOrder, removeWorktree, requireRemovable } from './remove.ts';

/** The worktrees of one `canopy new` are made one after the other, which takes a while in a large repository. */
const TOGETHER_MS = 5 * 60_000;

/** `fix` for `fix-claude` and `fix-claude-2`, which is how one task for several agents is named. */
function taskOf({ name, program: { agent } }: Worktree): string | undefined {
  const stem = [name, name.replace(/-\d+$/, '')].find((each) => `-${each}`.endsWith(`-${agent}`));
  return agent === null ? undefined : stem?.slice(0, -agent.length);
}

export function otherAttempts(kept: Worktree): Worktree[] {
  const task = taskOf(kept);
  const isAttempt = (other: Worktree) =>
    taskOf(other) === task && other.base === kept.base && Math.abs(other.createdAt - kept.createdAt) < TOGETHER_MS;
  // Without a task's name, `claude` and `codex` may as well have been started for different things.
  return task ? kept.project.worktrees.filter((other) => other !== kept && isAttempt(other)) : [];
}

export async function keepAttempt(kept: Worktree, others: Worktree[], order: Omit<RemovalOrder, 'force'>) {
  if (others.includes(kept)) throw new Refusal(`${kept.name} cannot be both kept and removed.`);
  if (others.length === 0) {
    throw new Refusal(`No other attempt was started with ${kept.name}. Name them: "canopy keep ${kept.name} A,B".`);
  }
  for (const other of others) requireRemovable(other, order);
  const removed: Removed[] = [];
  for (const other of new Set(others)) removed.push(await removeWorktree(other, { ...order, force: true }));
  return removed;
}
