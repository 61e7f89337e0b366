import type { Committed } from '../../../protocol/merging.ts';
import { UserError } from '../../../store/errors.ts';
import type { Operation } from './operation.ts';

interface Order {
  message: string;
  /** The files that the user has seen. */
  tree?: string | undefined;
  anyway: boolean;
}

export function requireSeen(name: string, tree: string, seen = tree): void {
  if (tree === seen) return;
  throw new UserError(`The files of ${name} have changed since you looked, so nothing was done. Review them again.`);
}

export function requireWhole(leftOut: string | null, anyway: boolean): void {
  if (!leftOut || anyway) return;
  throw new UserError(`Nothing was done. ${leftOut} To go on all the same, add --anyway.`);
}

/** Commits the worktree's files on its branch. */
export async function commit(operation: Operation, order: Order): Promise<Committed> {
  const { worktree, warnings } = operation;
  if (order.message.trim() === '') throw new UserError('The commit message is empty. Write one.');
  const { work, files, leftOut } = await operation.git('planCommit', {});
  const { tree } = work.files;
  requireSeen(worktree.name, tree, order.tree);
  requireWhole(leftOut, order.anyway);
  if (files === 0) return { commit: null, warnings };

  await operation.checkFiles(['pre-commit'], tree);
  const message = await operation.checkMessage(order.message, 'message', tree);
  const made = await operation.commit({ tree, parents: [work.head], message });
  await operation.git('applyCommit', { work, commit: made });
  worktree.report({ kind: 'commit', text: `${made.slice(0, 7)}: ${message.trim().split('\n')[0]}` });
  await worktree.refresh();
  await operation.announce('post-commit');
  return { commit: made, warnings };
}
