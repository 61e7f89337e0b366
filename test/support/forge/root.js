// The top-level fields of queries and mutations.
import { fail, unmodelled } from './graphql.js';
import { now } from './model.js';

export function createRoot({ viewer, nodes, repositories, pulls, user, openPullRequest, sync }, actions) {
  const byId = (id, type) =>
    nodes.has(id) && (!type || nodes.get(id).__typename === type)
      ? nodes.get(id)
      : fail('NOT_FOUND', `Could not resolve to a node with the global id of '${id}'`);
  function edit(id, fields) {
    const pullRequest = Object.assign(byId(id, 'PullRequest'), fields, { updatedAt: now() });
    sync();
    return { pullRequest };
  }

  const mutations = {
    createPullRequest({ headRepositoryId, headRefName, baseRefName, title, body, draft }) {
      const head = headRepositoryId ? `${byId(headRepositoryId).owner.login}:${headRefName}` : headRefName;
      return { pullRequest: openPullRequest({ head, base: baseRefName, title, body, draft }) };
    },
    updatePullRequest({ pullRequestId, clientMutationId, ...fields }) {
      for (const key of Object.keys(fields))
        if (!['title', 'body', 'baseRefName'].includes(key)) unmodelled(`updating ${key}`);
      return edit(pullRequestId, fields);
    },
    markPullRequestReadyForReview: ({ pullRequestId }) => edit(pullRequestId, { isDraft: false }),
    convertPullRequestToDraft: ({ pullRequestId }) => edit(pullRequestId, { isDraft: true }),
    mergePullRequest: (input) => ({
      pullRequest: actions.merge(byId(input.pullRequestId, 'PullRequest'), input.mergeMethod ?? 'MERGE', input),
    }),
  };

  return {
    ...Object.fromEntries(
      Object.entries(mutations).map(([name, run]) => [
        name,
        ({ input }) => ({ clientMutationId: input.clientMutationId, ...run(input) }),
      ]),
    ),
    viewer: () => ({ ...user(viewer), pullRequests: pulls.filter(({ viewerDidAuthor }) => viewerDidAuthor) }),
    node: ({ id }) => byId(id),
    repository: ({ owner, name }) =>
      [...repositories.values()].find(
        ({ nameWithOwner }) => nameWithOwner.toLowerCase() === `${owner}/${name}`.toLowerCase(),
      ) ?? fail('NOT_FOUND', `Could not resolve to a Repository with the name '${owner}/${name}'.`),
  };
}
