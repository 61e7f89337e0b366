import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Pushed, PushPreview } from '../../../protocol/merging.ts';
import type { CheckedParams } from '../../../protocol/requests/index.ts';
import { Cancelled, messageOf, UserError } from '../../../store/errors.ts';
import { counted, someOf } from '../../../text/words.ts';
import { isSandboxed } from '../../core/projects/sandbox.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import { commit, requireSeen, requireWhole } from './commit.ts';
import { runHooks } from './hooks.ts';
import type { Operation } from './operation.ts';

declare module '../../core/host.ts' {
  interface HostEvents {
    pushed: [worktree: Worktree, head: string];
  }
}

type Order = CheckedParams<'merge.push'>;

const ANSWER_MS = 30_000;
const MOST_REASONS = 10;

/** A remote that declines a push says why at the start of its message, and git's own lines follow that. */
function remotesReasons(lines: string[]): string[] {
  const said = lines.flatMap((line) => /^remote: +(.*[\p{L}\p{N}].*)/u.exec(line)?.[1] ?? []);
  const reasons = said.filter((line) => !/: +\d+% \(/.test(line));
  if (reasons.length <= MOST_REASONS) return reasons;
  return [...reasons.slice(0, MOST_REASONS), '"git push" in the worktree shows the rest.'];
}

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

/** Runs git's push. If the remote has moved, but only over commits that are known, it is tried once more. */
async function send(
  operation: Operation,
  push: Pick<PushPreview, 'remote' | 'branch' | 'head'>,
  lease: string | null,
  isRetry = false,
): Promise<void> {
  const { remote, branch } = push;
  const answered = join(operation.scratch, isRetry ? 'answered-again' : 'answered');
  const moved = await operation.movedVariables();
  // Git calls the hooks with the user's logins, so those of a sandboxed worktree run before it instead.
  const hooksFirst =
    operation.verify && isSandboxed(operation.worktree) && (await operation.git('prePushArguments', push));
  if (hooksFirst) await runHooks(operation, 'pre-push', hooksFirst);
  const verify = operation.verify && !hooksFirst;
  const command = await operation.git('pushCommand', { ...push, lease, moved, answered, verify });
  const failure = `Git could not push ${branch} to ${remote}.`;
  const why = `${remote} did not answer for ${ANSWER_MS / 1000} s. Check the network, and try again.`;
  const patience = { afterMs: ANSWER_MS, isStuck: () => !existsSync(answered), why };
  try {
    const title = `Pushing ${branch} to ${remote}`;
    await operation.runUnlessStuck(command, { title, failure, reasons: remotesReasons }, patience);
  } catch (error) {
    if (error instanceof Cancelled || !existsSync(answered) || messageOf(error).endsWith('It was interrupted.'))
      throw error;
    const found = await operation.git('examineRefusal', { ...push, lease });
    if (found === 'unseen') {
      throw new UserError(
        `${failure} It has commits there that this worktree has never had, and they were left alone. Take them in with "git pull --rebase ${remote} ${branch}" in the worktree, and push again.`,
      );
    }
    if (found === 'rewritten') {
      throw new UserError(
        `${failure} Commits that are there have been rewritten here, and not by canopy. If that is meant, run "git push --force-with-lease" in the worktree.`,
      );
    }
    if (!found || isRetry) throw error;
    await send(operation, push, found.lease, true);
  }
}

export async function push(operation: Operation, order: Order): Promise<Pushed> {
  const { worktree, warnings } = operation;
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
  await send(operation, { remote, branch, head }, plan.lease);
  await operation.afterwards(() => operation.git('rememberPush', { remote, branch, head }));
  worktree.project.host.emit('pushed', worktree, head);
  worktree.report({ kind: 'push', text: `${branch} to ${remote}` });
  await worktree.refresh();
  return { remote, branch, commit: head, warnings };
}
