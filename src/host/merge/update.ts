import { someOf, type Updated } from '../../protocol/merging.ts';
import type { Operation } from './operation.ts';
import { report, requireAtRest } from './subject.ts';

export async function update(operation: Operation): Promise<Updated> {
  const { worktree, warnings } = operation;
  const { base, name } = worktree;
  requireAtRest(worktree, 'an update');
  const plan = await operation.git('planUpdate', { base });
  const { conflicts, fork, work } = plan;
  if (conflicts.length > 0 || fork === plan.base) return { base, commit: null, conflicts, warnings };

  const parents = [work.head, plan.base];
  const message = `Merge ${base} into ${work.branch ?? name}`;
  const commit = fork === work.head ? plan.base : await operation.commit({ tree: plan.committed, parents, message });
  requireAtRest(worktree, 'an update');
  const before = await operation.git('applyUpdate', { plan, commit });
  report(worktree, { kind: 'update', text: `from ${base}`, change: { from: before.tree, to: plan.files } });
  if (plan.submodules.length > 0) {
    warnings.push(
      `${base} has moved the submodule ${someOf(plan.submodules)}. Run "git submodule update" in ${name}, or its merge would move that back.`,
    );
  }
  await worktree.refresh();
  await operation.postMerge(worktree.path);
  return { base, commit, conflicts, warnings };
}
