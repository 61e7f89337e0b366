import type { Merged, Updated } from '../../../protocol/merging.ts';
import type { CheckedParams } from '../../../protocol/requests/index.ts';
import { UserError } from '../../../store/errors.ts';
import type { MergePlan } from '../../../worktree/merge/plan.ts';
import type { Operation } from './operation.ts';
import { readiness } from './readiness.ts';
import { maskedSubject } from './task.ts';

type Order = CheckedParams<'merge.land'>;

/** An attempt fails only if another merge has landed meanwhile, so this many merges at once all get through. */
const MOST_ATTEMPTS = 50;

/** Lands the branch's own commits, as they are or rebased. Only uncommitted work needs a message. */
async function extendBranch(operation: Operation, { work, result, preview, replay }: MergePlan, order: Order) {
  const { head, files } = work;
  if (work.tip === head) {
    if (order.message !== undefined)
      operation.warnings.push('The message was not used, as the commits have their own.');
    return { tip: head, commit: replay ? await operation.replay(replay, preview.source) : head };
  }
  await operation.checkFiles(['pre-commit'], files.tree);
  const message = await operation.checkMessage(order.message ?? preview.messages.commit, 'message', files.tree);
  const tip = await operation.commit({ tree: files.tree, parents: [head], message });
  const last = replay ? await operation.replay(replay, preview.source) : head;
  if (last === head) return { tip, commit: tip };
  return {
    tip,
    commit: replay?.committed === result ? last : await operation.commit({ tree: result, parents: [last], message }),
  };
}

/** `tip` is the worktree's next HEAD, and `commit` the branch's. */
async function makeCommits(operation: Operation, plan: MergePlan, order: Order) {
  const { work, onto, result, preview, dropped } = plan;
  const { head, files } = work;
  const isLinear =
    head === onto
      ? order.squash || preview.plainMerge !== 'commit'
      : !order.squash && preview.plainMerge === 'fast-forward';
  if (order.rebase || isLinear) return extendBranch(operation, plan, order);

  const uncommitted = work.tip !== head;
  // A merge commit would bring dropped commits back.
  const single = order.squash || dropped.length > 0;
  const hooks = [...(uncommitted || single ? ['pre-commit'] : []), ...(single ? [] : ['pre-merge-commit'])];
  await operation.checkFiles(hooks, files.tree);
  const suggested = preview.messages[single ? 'squash' : 'merge'];
  const message = await operation.checkMessage(order.message ?? suggested, single ? 'message' : 'merge', files.tree);

  // The user's own message describes the uncommitted work too. The suggested one may describe only the commits.
  const ownMessage = () =>
    (order.message ?? suggested) !== suggested || suggested === preview.messages.commit
      ? message
      : operation.checkMessage(preview.messages.commit, 'message', files.tree);
  const tip = uncommitted
    ? await operation.commit({ tree: files.tree, parents: [head], message: await ownMessage() })
    : head;
  return { tip, commit: await operation.commit({ tree: result, parents: single ? [onto] : [onto, tip], message }) };
}

/** The work has been merged on the remote, so the local branch only has to follow its upstream. */
async function catchUp(operation: Operation, plan: MergePlan): Promise<void> {
  const { into, source } = plan.preview;
  const { warnings } = operation;
  if (plan.divergedFrom) warnings.push(`${into} and ${plan.divergedFrom} have diverged. Run "git pull" on ${into}.`);
  if (plan.from === plan.onto) return;
  const landed = await operation.git('landMerge', { plan, tip: plan.work.head, commit: plan.onto });
  if (landed === 'moved') return;
  warnings.push(`Fast-forwarded ${into} to ${source}.`, ...landed.warnings);
  if (landed.checkout) await operation.announce('post-merge', landed.checkout);
}

/** No other merge waits while this one is in a hook. If another lands meanwhile, this one is worked out again. */
export async function merge(operation: Operation, order: Order): Promise<Merged> {
  if (order.message?.trim() === '') throw new UserError('The commit message is empty. Write one, or leave it out.');
  const { worktree, warnings } = operation;
  const { name, base } = worktree;
  if (order.squash && order.rebase) throw new UserError('Choose either a squash or a rebase.');
  const method = order.squash ? 'squash' : order.rebase ? 'rebase' : 'merge';
  let { tree } = order;
  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    const plan = await operation.git('planMerge', {
      name,
      into: order.into ?? base,
      tree,
      method,
      task: await maskedSubject(worktree),
    });
    const { messages, plainMerge, ...preview } = plan.preview;
    const nothing = { ...preview, commit: null, warnings };
    if (preview.conflicts.length > 0) return nothing;
    if (preview.files === 0 && preview.leftOut.length === 0) {
      await catchUp(operation, plan);
      return nothing;
    }
    if (method === 'merge' && plainMerge === 'refused') {
      throw new UserError(
        `${name} was not merged: ${preview.source} has moved on, and git is set to merge only by fast-forward (merge.ff). Add --rebase or --squash.`,
      );
    }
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
    const text = `${{ merge: 'merged into', squash: 'squashed into', rebase: 'rebased onto' }[method]} ${preview.into} as ${commit.slice(0, 7)}`;
    worktree.report({ kind: 'merge', text, change: { from: plan.before, to: plan.result } });
    await worktree.refresh();
    if (tip !== plan.work.head) await operation.announce('post-commit');
    if (landed.checkout) await operation.announce('post-merge', landed.checkout);
    return { ...preview, commit, warnings };
  }
  throw new UserError(`${order.into ?? base} keeps moving, so nothing was merged. Try again.`);
}

export async function update(operation: Operation, order: CheckedParams<'merge.update'>): Promise<Updated> {
  const { worktree, warnings } = operation;
  const { base } = worktree;
  operation.requireAtRest('an update');
  if (order.fetch) await operation.fetchBase();
  const plan = await operation.git('planUpdate', { base, rebase: order.rebase });
  const { conflicts, work, tip, source, way, replay, divergedFrom, parents } = plan;
  if (divergedFrom) {
    const taken = plan.alsoTip ? 'both' : `${source} alone`;
    warnings.push(`${base} and ${divergedFrom} have diverged, so this goes by ${taken}. Run "git pull" on ${base}.`);
  }
  const outcome = { base, source, rebased: order.rebase, conflicts, warnings };
  // The user is about to be told to run git's own rebase.
  if (conflicts.length > 0 && order.rebase) await operation.git('expectRebase', {});
  if (conflicts.length > 0 || way === 'nothing') return { ...outcome, commit: null };

  let commit = replay ? await operation.replay(replay, source) : tip;
  if (way === 'merge') commit = await operation.mergeCommit({ tree: plan.committed, parents }, work.files.tree, source);
  operation.requireAtRest('an update');
  const { before, ...applied } = await operation.git('applyUpdate', { plan, commit });
  warnings.push(...applied.warnings);
  const text = `${replay ? 'rebased onto' : 'from'} ${source}`;
  worktree.report({ kind: 'update', text, change: { from: before.tree, to: plan.files } });
  await worktree.refresh();
  await operation.announce('post-merge');
  return { ...outcome, commit };
}
