import { messageOf, Refusal } from '../../store/refusal.ts';
import type { OfWorktree } from '../checkpoints/store.ts';
import { objectId } from '../git/objects.ts';
import { Git, type InProject } from '../git/runner.ts';
import { treeOf } from '../git/trees.ts';
import { inTurn } from '../git/turns.ts';
import { workingTree } from '../snapshot/tree.ts';
import type { MergePlan } from './plan.ts';
import { branchTip, clearedCheckout, fastForward } from './target.ts';
import { advanceHead, requireUnlocked, requireUnmoved } from './work.ts';

interface Request extends InProject, OfWorktree {
  plan: MergePlan;
  /** The worktree's HEAD, or a commit of its uncommitted work. */
  tip: string;
  commit: string;
}

/** Checks the plan once more, as signing may have taken a while, and then moves the branch, unless it has moved. */
export async function landMerge(request: Request): Promise<{ checkout: string | null; warnings: string[] } | 'moved'> {
  const { plan, tip, commit, key } = request;
  const { onto, work } = plan;
  const { into } = plan.preview;
  const git = await Git.open(request);
  if ((await treeOf(git, objectId(commit))) !== plan.result) throw new Refusal('That commit is not the planned merge.');
  await requireUnmoved(git, work, (await workingTree(git)).tree, work.files.tree);
  if (tip !== work.head) await requireUnlocked(git, work.head);
  const checkout = await inTurn(`${request.root} ${into}`, async () => {
    if ((await branchTip(git, into)) !== onto) return 'moved';
    const holder = await clearedCheckout(request, into, onto, commit);
    if (holder) await fastForward(holder, into, onto, commit);
    else await git.text(['update-ref', '-m', 'canopy: merge', `refs/heads/${into}`, commit, onto]);
    return holder;
  });
  if (checkout === 'moved') return checkout;

  const warnings: string[] = [];
  // Left uncommitted, the same work would be merged again next time, and conflict with its own later edits.
  if (tip !== work.head) {
    await advanceHead(git, key, work, objectId(tip), 'commit').catch((error) =>
      warnings.push(`The work has landed, but its worktree may still show it as uncommitted: ${messageOf(error)}`),
    );
  }
  return { checkout: checkout?.path ?? null, warnings };
}
