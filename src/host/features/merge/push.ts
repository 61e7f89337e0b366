import type { Pushed, PushPreview } from '../../../protocol/merging.ts';
import type { CheckedParams } from '../../../protocol/requests/index.ts';
import { UserError } from '../../../store/errors.ts';
import { counted, someOf } from '../../../text/words.ts';
import { commit, requireSeen, requireWhole } from './commit.ts';
import type { Operation } from './operation.ts';

type Order = CheckedParams<'merge.push'>;

/** Refuses a push whose last commit is not what review shows, unless the user has chosen that. */
function requireReviewed(name: string, { uncommitted, leftOut, rewound }: PushPreview, order: Order): void {
  if (order.committed) {
    if (rewound.length === 0 || uncommitted === 0) return;
    throw new UserError(
      `Nothing was pushed, as the branch still has what a rewind has undone: ${someOf(rewound)}. Add -m MESSAGE in place of --committed to commit the rewind first.`,
    );
  }
  if (uncommitted > 0) {
    throw new UserError(
      `${name} has uncommitted work in ${counted(uncommitted, 'file')}, so nothing was pushed. Add -m MESSAGE to commit it first, or --committed to leave it out.`,
    );
  }
  requireWhole(leftOut, order.anyway);
}

export async function push(operation: Operation, order: Order): Promise<Pushed> {
  const { worktree, warnings, verify } = operation;
  const { name, base } = worktree;
  const look = () => operation.git('planPush', { remote: order.remote, base });
  let plan = await look();
  requireSeen(name, plan.tree, order.tree);
  await operation.requireHooks(['pre-push']);
  if (order.message !== undefined) {
    const { tree } = plan;
    await commit(operation, { ...order, message: order.message, tree });
    plan = await look();
    requireSeen(name, plan.tree, tree);
  }
  requireReviewed(name, plan, order);

  const { remote, branch, head } = plan;
  const command = await operation.git('pushCommand', {
    moved: await operation.movedVariables(),
    remote,
    branch,
    head,
    verify,
  });
  await operation.run(command, {
    title: `Pushing ${branch} to ${remote}`,
    failure: `Git could not push ${branch} to ${remote}.`,
  });
  await operation.afterwards(() => operation.git('rememberPush', { remote, branch, head }));
  worktree.report({ kind: 'push', text: `${branch} to ${remote}` });
  return { remote, branch, commit: head, warnings };
}
