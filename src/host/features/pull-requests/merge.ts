// Merges a pull request on the forge, at the commit that the user saw and at no other.
import type { PullRequestMergePreview } from '../../../protocol/pull-requests.ts';
import type { CheckedParams, Result } from '../../../protocol/requests/index.ts';
import { messageOf, UserError } from '../../../store/errors.ts';
import { visibleText } from '../../../terminal/visible-text.ts';
import { counted } from '../../../text/words.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import type { Context } from '../../core/socket/context.ts';
import { requireSeen } from '../merge/index.ts';
import { Connection } from './connection.ts';
import type { PullRequest } from './forge/forge.ts';
import { infoOf, recordOf, summaryOf } from './records.ts';
import { adoptPullRequest, currentPullRequest, requireOpen } from './status.ts';

type Order = Pick<CheckedParams<'pr.merge'>, 'tree' | 'head'>;

/** Review shows the worktree, so unless the user names a commit, they can have seen only its HEAD. */
async function requireKnownHead(worktree: Worktree, pr: PullRequest, local: string, named: string | undefined) {
  if (named === undefined ? pr.head === local : pr.head.startsWith(named)) return;
  const { project, name, path } = worktree;
  const head = pr.head.slice(0, 10);
  if (named !== undefined)
    throw new UserError(
      `#${pr.number} has moved from ${named.slice(0, 10)} to ${head} since you looked, so it was not merged. Review it again.`,
    );
  const isAhead = await project.gitAtOnce('holdsCommit', { path, commit: pr.head });
  // The refusal names this head, and it lands only if the user goes on to pull it.
  if (!isAhead) recordOf(worktree).seenHead = pr.head;
  throw new UserError(
    isAhead
      ? `${name} has commits that #${pr.number} lacks, so it was not merged. Push them with "canopy pr create ${name}", or leave them out with --head ${head}.`
      : `#${pr.number} has moved to ${head}, which ${name} does not have, so it was not merged. Run "git pull" there and review that, or add --head ${head} if you have read it elsewhere.`,
  );
}

/** An agent can push too, so a pull request may be level with its worktree and still be news to the user. */
function hasMovedUnseen(worktree: Worktree, pr: PullRequest, tree: string): boolean {
  const { seenHead, seenTree } = recordOf(worktree);
  return (seenHead ?? seenTree) !== undefined && seenHead !== pr.head && seenTree !== tree;
}

async function plan(forge: Connection, worktree: Worktree, order: Order) {
  const { project, name, where } = worktree;
  const pr = await requireOpen(forge, worktree);
  const { number } = pr;
  const [{ work, files }, { methods }] = await Promise.all([
    project.git('planCommit', { ...where, preview: true }, forge.requester),
    forge.ask('repository', pr.base),
  ]);
  requireSeen(name, work.files.tree, order.tree);
  await requireKnownHead(worktree, pr, work.head, order.head);
  if (pr.state === 'draft')
    throw new UserError(`#${number} is a draft. Mark it ready with "canopy pr create ${name} --ready".`);
  if (pr.conflict)
    throw new UserError(
      `#${number} conflicts with ${visibleText(pr.base)}. Resolve that with "canopy update ${name}", and push again.`,
    );
  const blockers = [
    files > 0 && `${name} has uncommitted work in ${counted(files, 'file')}, which #${number} lacks.`,
    pr.checks === 'failing' && `The checks of #${number} have failed.`,
  ].filter((text) => text !== false);
  const isUnseen = !order.head && !order.tree && hasMovedUnseen(worktree, pr, work.files.tree);
  return { pr, methods, blockers, isUnseen };
}

export async function previewMerge(
  order: CheckedParams<'pr.mergePreview'>,
  context: Context,
): Promise<PullRequestMergePreview> {
  const worktree = await context.worktree(order.worktree);
  const { pr, isUnseen, ...rest } = await plan(await Connection.for(context, worktree.project), worktree, order);
  if (isUnseen) rest.blockers.unshift(`#${pr.number} has changed since you last looked. Review shows it as it is now.`);
  return { ...rest, pr: summaryOf(pr), base: visibleText(pr.base) };
}

export async function merge(order: CheckedParams<'pr.merge'>, context: Context): Promise<Result<'pr.merge'>> {
  const worktree = await context.worktree(order.worktree);
  const forge = await Connection.for(context, worktree.project);
  const { pr, methods, blockers, isUnseen } = await plan(forge, worktree, order);
  if (isUnseen) {
    const head = pr.head.slice(0, 10);
    throw new UserError(
      `#${pr.number} has moved to ${head} since you looked, so it was not merged. Read it in review or with "canopy diff ${worktree.name}", or add --head ${head} if you have read it elsewhere.`,
    );
  }
  if (blockers.length > 0 && !order.anyway)
    throw new UserError(`Nothing was merged. ${blockers.join(' ')} To go on all the same, add --anyway.`);
  const method = order.method ?? methods[0] ?? 'merge';
  if (!methods.includes(method))
    throw new UserError(`The repository does not allow a ${method}. It allows: ${methods.join(', ') || 'none'}.`);

  const failure = await forge.ask('merge', pr, method).then(() => undefined, messageOf);
  // A request that timed out may have gone through.
  const after = await currentPullRequest(forge.uncancellable(), worktree).catch(() => undefined);
  if (failure !== undefined && after?.state !== 'merged') {
    const outcome = after ? 'was not merged' : 'may not have been merged';
    const waitsFor = [
      pr.checks === 'pending' && 'Its checks are still running.',
      pr.review === 'required' && 'It needs a review.',
    ];
    throw new UserError(
      [`#${pr.number} ${outcome}. ${failure}`, ...waitsFor.filter(Boolean), `See ${pr.url}`].join(' '),
    );
  }
  const merged = { ...(after ?? pr), state: 'merged' } as const;
  if (after?.state !== 'merged') await adoptPullRequest(worktree, merged);
  return infoOf(worktree, merged);
}
