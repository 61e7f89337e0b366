// Commits, pushes, and opens or updates a pull request. All that can be refused is refused before the commit.
import type { Proposal } from '../../../protocol/pull-requests.ts';
import type { CheckedParams, Result } from '../../../protocol/requests/index.ts';
import { messageOf, UserError } from '../../../store/errors.ts';
import { visibleText } from '../../../terminal/visible-text.ts';
import { counted, shellWord, someOf } from '../../../text/words.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import type { Context } from '../../core/socket/context.ts';
import { maskedSubject, type Operation, push, requireSeen } from '../merge/index.ts';
import { Connection } from './connection.ts';
import type { PullRequest, Repository } from './forge/forge.ts';
import { sameName } from './forge/locate.ts';
import { infoOf, isOpen, recordOf, saveRecords, summaryOf } from './records.ts';
import { CHECKS_START_MS, currentPullRequest, notOpen } from './status.ts';
import { startingText } from './text.ts';
import { watcherOf } from './watch.ts';

type Order = CheckedParams<'pr.propose'>;

/** Where the branch goes, unless git is left to choose: to the pull request's head, or to the user's fork. */
function remoteFor(
  { location }: Connection,
  repository: Repository,
  existing: PullRequest | undefined,
): string | undefined {
  const of = (owner: string | null) => location.remotes.find(({ pushOwner }) => sameName(pushOwner, owner))?.remote;
  if (!existing) return repository.canPush ? undefined : of(repository.viewer);
  const remote = of(existing.headOwner) ?? (existing.fromFork ? undefined : of(location.repository.owner));
  if (remote) return remote;
  throw new UserError(
    `The branch of #${existing.number} is in ${existing.headOwner ?? 'somebody'}'s fork, which is no remote here, so nothing was pushed. Add it with "git remote add", or open a pull request of your own with --new.`,
  );
}

async function plan(forge: Connection, worktree: Worktree, order: Order) {
  const { project, name, path, where } = worktree;
  const { requester, location } = forge;
  const described = await project.gitAtOnce('describeBranch', { path, base: worktree.base }, requester);
  const wanted = order.base ?? described.baseName;
  const [latest, repository] = await Promise.all([
    currentPullRequest(forge, worktree),
    forge.ask('repository', wanted ?? 'HEAD'),
  ]);
  if (latest && !isOpen(latest) && !order.new) throw notOpen(worktree, latest);
  const isOthers = order.new && latest?.branch !== worktree.branch;
  const existing = isOpen(latest) && !isOthers ? latest : undefined;
  const fullName = `${repository.owner}/${repository.name}`;
  const base = existing?.base ?? (wanted === null ? repository.defaultBranch : repository.hasBranch && wanted);
  if (!base)
    throw new UserError(
      `${fullName} has no branch "${visibleText(wanted ?? worktree.base)}" to land on. Push it first, or name another with --base.`,
    );
  if (existing && order.base && order.base !== base)
    throw new UserError(
      `#${existing.number} lands on ${visibleText(base)}. "gh pr edit ${existing.number} --base BRANCH" changes that.`,
    );

  const remote = order.remote ?? remoteFor(forge, repository, existing);
  const pushing = await project.git('planPush', { ...where, remote, base: worktree.base }, requester);
  requireSeen(name, pushing.tree, order.tree);
  const headOwner = location.remotes.find((each) => each.remote === pushing.remote)?.pushOwner;
  if (!headOwner)
    throw new UserError(`The remote ${pushing.remote} is not on ${repository.host}. Choose one that is with --remote.`);
  if (!repository.canPush && sameName(headOwner, repository.owner))
    throw new UserError(`You cannot push to ${fullName}. Run "gh repo fork --remote" to get a fork, and try again.`);
  if (existing && existing.branch !== pushing.branch) {
    const refspec = visibleText(`${pushing.remote} ${shellWord(`HEAD:${existing.branch}`)}`);
    throw new UserError(
      `The branch of #${existing.number} has another name than that of ${name}. Update it with "git push ${refspec}" there.`,
    );
  }
  if (!existing && pushing.branch === base && sameName(headOwner, repository.owner))
    throw new UserError(`${name} is on ${base} itself. Make a branch there with "git switch -c NAME".`);
  if (!existing && pushing.uncommitted + described.subjects.length === 0)
    throw new UserError(`${name} has no work that ${worktree.base} lacks, so there is nothing to propose.`);

  const { unpushedBase } = described;
  const notes =
    unpushedBase.length > 0
      ? [
          visibleText(
            `It also holds ${counted(unpushedBase.length, 'unpushed commit')} of ${worktree.base}: ${someOf(unpushedBase, 3)}.`,
          ),
        ]
      : [];
  // This masks the whole task as well.
  const brief = await maskedSubject(worktree);
  const text =
    existing ??
    startingText({
      ...described,
      task: worktree.task,
      brief,
      issue: recordOf(worktree).issue,
      name,
    });
  return { ...described, repository, fullName, base, existing, pushing, headOwner, notes, text };
}

/** A later commit would only repeat the title, so it says what it answers. */
const messageFor = (existing: PullRequest | undefined): string => {
  if (existing?.review === 'changes_requested' || existing?.unresolved)
    return `Address the review of #${existing.number}`;
  return existing?.checks === 'failing' ? `Fix the checks of #${existing.number}` : '';
};

export async function propose(order: Order, context: Context): Promise<Proposal> {
  const worktree = await context.worktree(order.worktree);
  const forge = await Connection.for(context, worktree.project);
  const { fullName, base, existing, pushing, notes, text } = await plan(forge, worktree, order);
  const body = 'body' in text ? text.body : await forge.ask('body', text.number);
  return {
    ...{ repository: fullName, base, push: pushing, notes },
    existing: existing ? summaryOf(existing) : null,
    title: text.title,
    body: body.replaceAll('\r\n', '\n'),
    message: messageFor(existing),
  };
}

export async function create(
  operation: Operation,
  order: CheckedParams<'pr.create'>,
  context: Context,
): Promise<Result<'pr.create'>> {
  const { worktree, warnings } = operation;
  const { name, project } = worktree;
  const title = order.title?.replace(/\s+/g, ' ').trim();
  if (title === '') throw new UserError('The title is empty. Write one.');
  const asking = await Connection.for(context, project);
  const { repository, base, existing, pushing, headOwner, notes, text, hasWorkflows } = await plan(
    asking,
    worktree,
    order,
  );
  const { remote, branch, tree, uncommitted } = pushing;
  const message = uncommitted > 0 ? (order.message ?? (messageFor(existing) || title || text.title)) : undefined;
  const { anyway, verify, terminal, draft, body } = order;
  await push(operation, {
    worktree: order.worktree,
    remote,
    message,
    tree,
    anyway,
    verify,
    terminal,
    committed: false,
  });
  warnings.push(...notes);

  const forge = asking.uncancellable();
  const record = recordOf(worktree);
  let number = existing?.number;
  try {
    if (existing) await forge.ask('edit', existing, { title, body, draft });
    else {
      const fields = {
        title: title ?? text.title,
        body: body ?? ('body' in text ? text.body : ''),
        draft: draft ?? false,
      };
      number = await forge.ask('create', repository, { base, headOwner, branch, ...fields });
      record.opened = undefined;
      worktree.report({ kind: 'pr', text: `#${number}: opened` });
    }
  } catch (error) {
    throw new UserError(
      `${branch} was pushed to ${remote}, but its pull request ${existing ? 'was not edited' : 'may not have been opened'}. ${messageOf(error)} It is safe to run "canopy pr create ${name}" again.`,
    );
  }
  const pr = await currentPullRequest(forge, worktree).catch((error) => {
    throw new UserError(
      `#${number} was ${existing ? 'updated' : 'opened'}, but its status could not be read. ${messageOf(error)}`,
    );
  });
  if (!pr) throw new UserError(`#${number} was opened, but is not listed yet. "canopy pr status ${name}" asks again.`);
  // The forge takes a moment to notice a push, and to start its checks.
  if (hasWorkflows || (existing && existing.checks !== 'none'))
    record.awaitedUntil = Math.max(record.awaitedUntil, Date.now() + CHECKS_START_MS);
  watcherOf(project).adjust();
  await saveRecords(project);
  return { pr: infoOf(worktree, pr), created: !existing, warnings };
}
