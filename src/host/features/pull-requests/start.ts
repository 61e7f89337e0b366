// Starts work from an issue, or on a pull request that exists.

import { recogniseAgent } from '../../../agents/recognise.ts';
import type { IssuePrompt } from '../../../protocol/pull-requests.ts';
import type { CheckedParams } from '../../../protocol/requests/index.ts';
import { UserError } from '../../../store/errors.ts';
import { visibleText } from '../../../terminal/visible-text.ts';
import { FILLERS } from '../../../text/words.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { strangersBranch } from '../../core/projects/create-worktree.ts';
import type { Context } from '../../core/socket/context.ts';
import { newPanes, openExisting } from '../new-pane/index.ts';
import { setTask } from '../tasks/index.ts';
import { Connection } from './connection.ts';
import type { PullRequest, Repository } from './forge/forge.ts';
import { sameName } from './forge/locate.ts';
import { isOpen, recordOf, saveRecords } from './records.ts';
import { adoptPullRequest } from './status.ts';
import { issuePrompt } from './text.ts';

const NAME_LENGTH = 28;

const warn = ({ client }: Context, text: string) => client.send('notice', { text, tone: 'warning' });

function nameFor(number: number, title: string): string {
  const words =
    title
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? [];
  const name = [number, ...words].reduce((sum, word) => `${sum}-${word}`).toString();
  const fitting = `${name}-`
    .slice(0, NAME_LENGTH + 1)
    .split('-')
    .slice(0, -1);
  // A title that is cut should not end on "to" or "the".
  while (name.length > NAME_LENGTH && FILLERS.has(fitting.at(-1) ?? '')) fitting.pop();
  return fitting.length > 1 ? fitting.join('-') : `issue-${number}`;
}

const repositoryIn = (url: string): string => url.split('/').slice(2, 5).join('/');

/** Every repository has a #1, so an address must never be taken for its number alone. */
function requireSameRepository(given: string | undefined, found: string): void {
  if (given === undefined || sameName(repositoryIn(given), repositoryIn(found))) return;
  throw new UserError(
    visibleText(
      `That address is in ${repositoryIn(given)}, but this project's repository is ${repositoryIn(found)}. Run the command in a clone of that repository.`,
    ),
  );
}

export async function readIssue(
  { number, url, allAuthors }: CheckedParams<'issue.prompt'>,
  context: Context,
): Promise<IssuePrompt> {
  const issue = await (await Connection.for(context)).ask('issue', number);
  requireSameRepository(url, issue.url);
  if (!issue.open) warn(context, `Issue #${number} is closed.`);
  const { title, ...prompt } = issuePrompt(number, issue, allAuthors);
  return { number, name: nameFor(number, title), ...prompt };
}

export async function startOnIssue(
  { number, pane: order }: CheckedParams<'issue.start'>,
  context: Context,
): Promise<Pane[]> {
  await context.reloadConfig();
  // A shell would run the issue's text.
  const isAgent = order.agents.length > 0 || recogniseAgent([order.command], context.host.agents.values()) !== null;
  if (!isAgent && order.prompt)
    warn(context, `Only an agent is given the text of issue #${number}. Choose one with --agent.`);
  const [first = ''] = order.prompt?.split('\n') ?? [];
  const task = first.startsWith(`Issue #${number}`) ? first : `Issue #${number}`;
  const opened = async (pane: Pane) => {
    setTask(pane, task);
    if (pane.worktree) recordOf(pane.worktree).issue = number;
    await saveRecords(pane.project);
  };
  return newPanes({ ...order, prompt: isAgent ? order.prompt : undefined }, context, { opened });
}

/** Fetches the pull request, and returns its local branch. A stranger's choice of name is not used. */
async function fetchBranch(
  forge: Connection,
  pr: PullRequest,
  repository: Repository,
  context: Context,
): Promise<string> {
  const { project, location, requester } = forge;
  const { root } = project;
  const { env } = context.client;
  const remoteOf = (owner: string | null) => location.remotes.find((each) => sameName(each.owner, owner));
  const [first] = location.remotes;
  // A clone of a fork may have no remote for the parent, and one of a renamed repository has its old name.
  const parentUrl = first?.url.replace(`${first.owner}/${first.name}`, `${repository.owner}/${repository.name}`) ?? '';
  const from = remoteOf(repository.owner)?.remote ?? parentUrl;
  const source = await forge.ask('headRef', pr.number);
  const isStrangers = pr.fromFork && !sameName(pr.headOwner, repository.viewer);
  const home = isStrangers ? undefined : remoteOf(pr.headOwner)?.remote;
  const isOwnName = pr.branch !== pr.base && pr.branch !== repository.defaultBranch;
  const branch = isStrangers ? strangersBranch(pr.number) : isOwnName ? pr.branch : `pr/${pr.number}`;
  const ref = home && isOpen(pr) ? `refs/remotes/${home}/${pr.branch}` : undefined;
  const head = await project.gitAtOnce('fetchRef', { root, env, remote: from, source, ref }, requester);
  const follows = home ? { remote: home, ref: `refs/heads/${pr.branch}` } : { remote: from, ref: source };
  if (!(await project.git('adoptFetched', { root, env, branch, head, follows }, requester)))
    warn(
      context,
      `The local branch ${visibleText(branch)} lacks the head of #${pr.number}, and was left as it is. "git pull" there brings it.`,
    );
  return branch;
}

export async function openPullRequest(
  { number, url, pane: order }: CheckedParams<'pr.open'>,
  context: Context,
): Promise<Pane[]> {
  const forge = await Connection.for(context);
  const [pr] = (await forge.ask('find', [{ number }])).found.flat();
  if (!pr) throw new UserError(`There is no pull request #${number}. "gh pr list" lists them.`);
  requireSameRepository(url, pr.url);
  if (!isOpen(pr)) warn(context, `#${number} ${pr.state === 'merged' ? 'has been merged' : 'is closed'}.`);
  const repository = await forge.ask('repository', pr.base);
  const branch = await fetchBranch(forge, pr, repository, context);
  const link = async ({ worktree }: Pane) => {
    if (!worktree) return;
    Object.assign(recordOf(worktree), { opened: { number, branch: worktree.branch }, seenHead: pr.head });
    await adoptPullRequest(worktree, pr);
  };
  const {
    agents: [agent],
    command,
    prompt,
    setup,
  } = order;
  const base = await baseFor(forge, pr, repository, context);
  const name = branch === pr.branch ? undefined : `pr-${number}`;
  return openExisting({ what: branch, agent, command, prompt, setup }, context, { name, base, opened: link });
}

/** The pull request's base as it is on the forge, so that review shows what the forge does. */
async function baseFor(forge: Connection, pr: PullRequest, repository: Repository, { client }: Context) {
  const { project, location, tracked, requester } = forge;
  const remote = location.remotes.find(({ owner }) => sameName(owner, repository.owner))?.remote;
  if (!remote || !repository.hasBranch) return undefined;
  const [source, ref] = [`refs/heads/${pr.base}`, `refs/remotes/${remote}/${pr.base}`];
  await project.gitAtOnce('fetchRef', { root: project.root, env: client.env, remote, source, ref }, requester);
  return (
    tracked.find((one) => one.remote === remote && one.name === pr.base && one.branch === pr.base)?.branch ??
    `${remote}/${pr.base}`
  );
}
