import type { Merged } from '../../protocol/merging.ts';
import type { CheckedParams } from '../../protocol/requests/index.ts';
import { Refusal } from '../../store/refusal.ts';
import type { MergePlan } from '../../worktree/merge/plan.ts';
import type { Operation } from './operation.ts';
import { busyAgent, report } from './subject.ts';

type Order = CheckedParams<'merge.land'>;

/** `tip` is the worktree's next HEAD, and `commit` the branch's. */
async function makeCommits(operation: Operation, { work, onto, result, preview }: MergePlan, order: Order) {
  const { head, files } = work;
  const uncommitted = work.tip !== head;
  // A merge commit would say nothing more than the one commit that it brings.
  const single = order.squash || head === onto;
  if (uncommitted || single) await operation.hook('pre-commit', { staged: files.tree });
  if (!single) await operation.hook('pre-merge-commit', { staged: files.tree });
  const message = await operation.approvedMessage(order.message ?? preview.messages[single ? 'squash' : 'merge']);

  const ownMessage = head === onto ? message : `Commit the remaining work of ${operation.worktree.name}`;
  const tip = uncommitted ? await operation.commit({ tree: files.tree, parents: [head], message: ownMessage }) : head;
  if (head === onto) return { tip, commit: tip };
  return { tip, commit: await operation.commit({ tree: result, parents: single ? [onto] : [onto, tip], message }) };
}

async function land(operation: Operation, order: Order): Promise<Merged> {
  const { worktree, warnings } = operation;
  const { name, base } = worktree;
  const plan = await operation.git('planMerge', { name, into: order.into ?? base, tree: order.tree });
  const { messages, ...preview } = plan.preview;
  if (preview.conflicts.length > 0 || preview.files === 0) return { ...preview, commit: null, warnings };

  // The TUI has said so in its dialog, and lands only what that described.
  const busy = order.tree === undefined && busyAgent(worktree);
  if (busy) warnings.push(`${busy.name} is in the middle of a turn, so what was merged may be unfinished.`);
  const { tip, commit } = await makeCommits(operation, plan, order);
  const landed = await operation.git('landMerge', { plan, tip, commit });
  warnings.push(...landed.warnings);
  const text = `${order.squash ? 'squashed' : 'merged'} into ${preview.into} as ${commit.slice(0, 7)}`;
  report(worktree, { kind: 'merge', text, change: { from: plan.before, to: plan.result } });
  await worktree.refresh();
  if (landed.checkout) await operation.postMerge(landed.checkout);
  return { ...preview, commit, warnings };
}

/** One at a time in a project, so that each is worked out against the last one's result. */
export function merge(operation: Operation, order: Order): Promise<Merged> {
  if (order.message?.trim() === '') throw new Refusal('The commit message is empty. Write one, or leave it out.');
  const { worktree, requester } = operation;
  const { host, root } = worktree.project;
  const entry = { doing: `the merge of ${worktree.name}`, requester };
  return host.worker.queues.run(`merges ${root}`, entry, () => land(operation, order));
}
