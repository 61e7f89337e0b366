import { messageOf, UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { someOf } from '../../text/words.ts';
import { headRef, requireUnlocked } from '../checkout/head-move.ts';
import { listed } from '../checkout/obstacles.ts';
import { switchFiles } from '../checkout/switch-files.ts';
import type { OfWorktree } from '../checkpoints/checkpoints.ts';
import { withMutex } from '../git/mutex.ts';
import { objectId, SUBMODULE } from '../git/objects.ts';
import type { InProject } from '../git/runner.ts';
import { changesBetween, isAncestor, treeOf } from '../git/trees.ts';
import { openToSave } from '../open.ts';
import { publish } from '../store/publish.ts';
import { copyReason } from './base.ts';
import { handOver } from './hand-over.ts';
import type { MergePlan } from './plan.ts';
import { branchTip, clearedCheckout } from './target.ts';
import { commitWork, requireUnmoved } from './work.ts';

interface Request extends InProject, OfWorktree {
  plan: MergePlan;
  /** The worktree's HEAD, or a commit of its uncommitted work. */
  tip: string;
  commit: string;
}

/** Checks the plan once more, as signing may have taken a while, and then moves the branch, unless it has moved. */
export async function landMerge(request: Request): Promise<{ checkout: string | null; warnings: string[] } | 'moved'> {
  const { plan, tip, commit, key } = request;
  const { from, work } = plan;
  const { into } = plan.preview;
  const git = await openToSave(request);
  if ((await treeOf(git, objectId(commit))) !== plan.result)
    throw new UserError('That commit is not the planned merge.');
  await requireUnmoved(git, work);
  if (tip !== work.head) await requireUnlocked(git, headRef(work.branch), work.head);
  const changes = await changesBetween(git, plan.before, plan.result);
  const unpushed = await handOver(request, request.checkout ?? request.root, changes);
  const warnings =
    unpushed.length > 0
      ? [visibleText(`Push the submodule ${someOf(unpushed)} before ${into}: its commit is on no remote yet.`)]
      : [];
  const reason = (await isAncestor(git, objectId(tip), commit)) ? 'merge' : copyReason(tip);
  const landed = await withMutex(`${request.root} ${into}`, async () => {
    if ((await branchTip(git, into)) !== from) return 'moved';
    const holder = await clearedCheckout(request, into, from, commit);
    const head = { branch: into, from, to: commit, reason, keepsStaged: true };
    if (holder) {
      // A branch that was behind its upstream gets there in the same step, so that it lands whole or not at all.
      const order = { action: 'the merge', key, from: await treeOf(git, from), to: plan.result, head };
      warnings.push(...(await switchFiles(holder, order)));
      const moved = (await changesBetween(git, order.from, order.to)).flatMap(({ path, newMode }) =>
        newMode === SUBMODULE ? path : [],
      );
      if (moved.length > 0)
        warnings.push(
          `This moves the submodule ${listed(moved)}. Run "git submodule update --init --recursive" in ${visibleText(holder.path)}.`,
        );
      return { checkout: holder.path, warnings };
    }
    await publish(git, [commit], () =>
      git.text(['update-ref', '-m', `canopy: ${reason}`, `refs/heads/${into}`, commit, from]),
    );
    return { checkout: null, warnings };
  });
  // Left uncommitted, the same work would be merged again next time, and conflict with its own later edits.
  if (landed === 'moved' || tip === work.head) return landed;
  return commitWork(git, key, work, objectId(tip)).then(
    () => landed,
    (error) => ({
      ...landed,
      warnings: [
        ...landed.warnings,
        `The work has landed, but its worktree still shows it as uncommitted: ${messageOf(error)}`,
      ],
    }),
  );
}
