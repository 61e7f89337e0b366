import type { Environment } from '../../../../panes/environment.ts';
import { MERGE_METHODS } from '../../../../protocol/pull-requests.ts';
import { visibleText } from '../../../../terminal/visible-text.ts';
import { type Forge, ForgeError, type Issue, type Repository } from './forge.ts';
import { GitHubApi, literal, nodesOf, type Page } from './github-api.ts';
import { POST, postReader, type RawPost } from './github-authors.ts';
import { jobLog, objections, unresolvedThreads } from './github-feedback.ts';
import { findPullRequests } from './github-status.ts';
import type { Location } from './locate.ts';

interface RawRepository extends Record<(typeof MERGE_METHODS)[number], boolean> {
  id: string;
  viewerPermission: string | null;
  viewerDefaultMergeMethod: string;
  defaultBranchRef: { name: string } | null;
  ref: object | null;
}

async function repository(api: GitHubApi, branch: string): Promise<Repository> {
  const { repository: raw } = await api.query<RawRepository>(`id viewerPermission viewerDefaultMergeMethod
    merge: mergeCommitAllowed squash: squashMergeAllowed rebase: rebaseMergeAllowed
    defaultBranchRef { name } ref(qualifiedName: ${literal(`refs/heads/${branch}`)}) { name }`);
  const isUsual = (method: string) => Number(method === raw.viewerDefaultMergeMethod.toLowerCase());
  return {
    ...api.address,
    id: raw.id,
    viewer: api.viewer,
    canPush: !['READ', 'TRIAGE'].includes(raw.viewerPermission ?? ''),
    defaultBranch: raw.defaultBranchRef?.name ?? null,
    hasBranch: raw.ref !== null,
    methods: MERGE_METHODS.filter((method) => raw[method]).sort((a, b) => isUsual(b) - isUsual(a)),
  };
}

async function issue(api: GitHubApi, number: number): Promise<Issue> {
  type Raw = RawPost & { __typename: string; title: string; url: string; closed: boolean; comments: Page<RawPost> };
  const { repository } = await api.query<{
    found: Raw | null;
  }>(`found: issueOrPullRequest(number: ${number}) { __typename
    ... on Issue { title url closed ${POST} comments(last: 100) { totalCount nodes { ${POST} } } } }`);
  const { found } = repository;
  if (!found)
    throw new ForgeError(
      `${api.address.owner}/${api.address.name} has no issue #${number}. "gh issue list" lists them.`,
    );
  if (found.__typename !== 'Issue')
    throw new ForgeError(`#${number} is a pull request. Open it with "canopy open --pr ${number}".`);
  const comments = nodesOf(found.comments);
  const read = await postReader(api, [found, ...comments]);
  const { title, url, closed } = found;
  return {
    title,
    url,
    open: !closed,
    posts: [read(found), ...comments.map(read)],
    more: found.comments.totalCount - comments.length,
  };
}

/** GitHub and GitHub Enterprise, through `gh api`. */
export function github(env: Environment, location: Location): Forge {
  const api = new GitHubApi(env, location);
  return {
    repository: (branch) => repository(api, branch),
    issue: (number) => issue(api, number),
    threads: (number) => unresolvedThreads(api, number),
    objections: (number) => objections(api, number),
    log: (job) => jobLog(api, job),
    body: async (number) => (await api.pullRequest<{ body: string }>(number, 'body')).body,
    headRef: async (number) => `refs/pull/${number}/head`,

    async find(searches) {
      const found = await findPullRequests(api, searches);
      return { viewer: api.viewer, found };
    },

    async list(kind) {
      type Listed = Page<{ number: number; title: string; author: { login: string } | null }>;
      const { repository } = await api.query<{ listed: Listed }>(`listed: ${kind}(states: [OPEN], first: 100,
        orderBy: { field: UPDATED_AT, direction: DESC }) { nodes { number title author { login } } }`);
      return nodesOf(repository.listed).map(({ number, title, author }) => ({
        number,
        title: visibleText(title),
        author: author?.login ?? 'ghost',
      }));
    },

    create({ id, owner }, { base, headOwner, branch, ...text }) {
      const headRefName = headOwner.toLowerCase() === owner.toLowerCase() ? branch : `${headOwner}:${branch}`;
      return api.mutate('createPullRequest', { repositoryId: id, baseRefName: base, headRefName, ...text });
    },

    async edit({ id: pullRequestId, state }, { title, body, draft }) {
      if (title !== undefined || body !== undefined)
        await api.mutate('updatePullRequest', { pullRequestId, title, body });
      if (draft === undefined || draft === (state === 'draft')) return;
      await api.mutate(draft ? 'convertPullRequestToDraft' : 'markPullRequestReadyForReview', { pullRequestId });
    },

    async merge({ id, head }, method) {
      await api.mutate('mergePullRequest', {
        pullRequestId: id,
        expectedHeadOid: head,
        mergeMethod: method.toUpperCase(),
      });
    },
  };
}
