import { someOf, type Updated } from '../../../protocol/merging.ts';
import type { Operation } from './operation.ts';

export async function update(operation: Operation): Promise<Updated> {
  const { worktree, warnings } = operation;
  const { base, name } = worktree;
  operation.requireAtRest('an update');
  const plan = await operation.git('planUpdate', { base });
  const { conflicts, work } = plan;
  const { fork, tip } = plan.base;
  if (conflicts.length > 0 || fork === tip) return { base, commit: null, conflicts, warnings };

  const merge = { tree: plan.committed, parents: [work.head, tip] };
  const commit = plan.fastForwards ? tip : await operation.mergeCommit(merge, work.files.tree);
  operation.requireAtRest('an update');
  const { before, ...applied } = await operation.git('applyUpdate', { plan, commit });
  warnings.push(...applied.warnings);
  worktree.report({ kind: 'update', text: `from ${base}`, change: { from: before.tree, to: plan.files } });
  if (plan.submodules.length > 0) {
    warnings.push(
      `${base} has moved the submodule ${someOf(plan.submodules)}. Run "git submodule update" in ${name}, or its merge would move that back.`,
    );
  }
  await worktree.refresh();
  await operation.announce('post-merge');
  return { base, commit, conflicts, warnings };
}
