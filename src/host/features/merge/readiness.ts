import type { MergePreview } from '../../../protocol/merging.ts';
import { visibleText } from '../../../terminal/visible-text.ts';
import { counted, someOf } from '../../../text/words.ts';
import type { MergePlan } from '../../../worktree/merge/plan.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import { lookAtSubmodules, savedCheck } from '../checks/index.ts';
import { checkoutOf, progressOf } from '../review/index.ts';

/** What stands in the way of a merge, and what else the user may want to know first. */
export async function readiness(
  worktree: Worktree,
  { preview, dropped, fork, whyLeftOut, divergedFrom, replay }: MergePlan,
): Promise<Pick<MergePreview, 'blockers' | 'notes'>> {
  const { into, tree, markers } = preview;
  const checkout = checkoutOf(worktree);
  const [check, files] = await Promise.all([
    savedCheck(worktree),
    checkout.read('diffFiles', { from: fork, to: tree }),
  ]);
  const { viewed, unsent } = await progressOf(checkout, files);
  const isCurrent = check?.tree === tree && check.submodules === (await lookAtSubmodules(worktree));
  const busy = worktree.busyAgent;
  const sentences = (all: (string | false | null | undefined)[]) =>
    all.flatMap((text) => (text ? visibleText(text) : []));
  return {
    blockers: sentences([
      markers.length > 0 && `It adds conflict markers to ${someOf(markers)}.`,
      whyLeftOut,
      isCurrent && check.status === 'failed' && 'Its check has failed on these very files.',
    ]),
    notes: sentences([
      busy && `${busy.name} is in the middle of a turn, so its work may be unfinished.`,
      check?.status === 'running' && 'Its check is still running.',
      check && check.status !== 'running' && !isCurrent && `Its check is old: it ${check.status} on earlier files.`,
      viewed < files.length && `Not marked as viewed: ${files.length - viewed} of ${counted(files.length, 'file')}.`,
      unsent > 0 && `Not sent to the agent: ${counted(unsent, 'comment')}.`,
      divergedFrom && `${into} and ${divergedFrom} have diverged. Pull before you push ${into}.`,
      dropped.length > 0 && !replay && `It lands as one commit, since ${into} has dropped ${someOf(dropped, 3)}.`,
    ]),
  };
}
