import type { Merged, Updated } from '../../../protocol/merging.ts';
import type { CheckedParams } from '../../../protocol/requests/index.ts';
import { UserError } from '../../../store/errors.ts';
import type { MergePlan } from '../../../worktree/merge/plan.ts';
import type { Operation } from './operation.ts';
import { readiness } from './readiness.ts';

type Order = CheckedParams<'merge.land'>;

/** An attempt fails only if another merge has landed meanwhile, so this many merges at once all get through. */
const MOST_ATTEMPTS = 50;

/** `tip` is the worktree's next HEAD, and `commit` the branch's. */
async function makeCommits(operation: Operation, { work, onto, result, preview, dropped }: MergePlan, order: Order) {
  const { head, files } = work;
  const uncommitted = work.tip !== head;
  // A merge commit would say nothing more than the one commit that it brings, or would bring dropped ones back.
  const single = order.squash || head === onto || dropped.length > 0;
  const hooks = [...(uncommitted || single ? ['pre-commit'] : []), ...(single ? [] : ['pre-merge-commit'])];
  await operation.checkFiles(hooks, files.tree);
  const suggested = preview.messages[single ? 'squash' : 'merge'];
  const message = await operation.checkMessage(order.message ?? suggested, single ? 'message' : 'merge', files.tree);

  // The user's own message describes the uncommitted work too. "Merge fix into main" does not.
  const ownMessage = () =>
    head === onto || (order.message ?? suggested) !== suggested
      ? message
      : operation.checkMessage(`Commit the remaining work of ${operation.worktree.name}`, 'message', files.tree);
  const tip = uncommitted
    ? await operation.commit({ tree: files.tree, parents: [head], message: await ownMessage() })
    : head;
  if (head === onto) return { tip, commit: tip };
  return { tip, commit: await operation.commit({ tree: result, parents: single ? [onto] : [onto, tip], message }) };
}

/** No other merge waits while this one is in a hook. If another lands meanwhile, this one is worked out again. */
export async function merge(operation: Operation, order: Order): Promise<Merged> {
  if (order.message?.trim() === '') throw new UserError('The commit message is empty. Write one, or leave it out.');
  const { worktree, warnings } = operation;
  const { name, base } = worktree;
  let { tree } = order;
  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    const plan = await operation.git('planMerge', { name, into: order.into ?? base, tree });
    const { messages, ...preview } = plan.preview;
    const nothing = { ...preview, commit: null, warnings };
    if (preview.conflicts.length > 0 || (preview.files === 0 && preview.leftOut.length === 0)) return nothing;
    const { blockers, notes } = await readiness(worktree, plan);
    if (blockers.length > 0 && !order.anyway) {
      throw new UserError(
        [`${name} was not merged.`, ...blockers, 'To merge it all the same, add --anyway.'].join('\n'),
      );
    }
    // A client that names the files has seen a preview, which said all this. So has an earlier attempt.
    if (tree === undefined) warnings.push(...blockers, ...notes);
    if (preview.files === 0) return nothing;
    ({ tree } = preview);

    const { tip, commit } = await makeCommits(operation, plan, order);
    const landed = await operation.git('landMerge', { plan, tip, commit });
    if (landed === 'moved') continue;
    warnings.push(...landed.warnings);
    const text = `${order.squash ? 'squashed' : 'merged'} into ${preview.into} as ${commit.slice(0, 7)}`;
    worktree.report({ kind: 'merge', text, change: { from: plan.before, to: plan.result } });
    await worktree.refresh();
    if (tip !== plan.work.head) await operation.announce('post-commit');
    if (landed.checkout) await operation.announce('post-merge', landed.checkout);
    return { ...preview, commit, warnings };
  }
  throw new UserError(`${order.into ?? base} keeps moving, so nothing was merged. Try again.`);
}

export async function update(operation: Operation): Promise<Updated> {
  const { worktree, warnings } = operation;
  const { base } = worktree;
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
  await worktree.refresh();
  await operation.announce('post-merge');
  return { base, commit, conflicts, warnings };
}
