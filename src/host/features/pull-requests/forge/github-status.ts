// The status of any number of pull requests, in one request.
import { visibleText } from '../../../../terminal/visible-text.ts';
import type { PullRequest, Search } from './forge.ts';
import { type GitHubApi, literal, nodesOf, PAGE_INFO, type Page } from './github-api.ts';
import { CAN_PUSH, mayWrite } from './github-authors.ts';

/** Other people's forks may have branches of the same name. */
const MATCHES_PER_BRANCH = 10;

type Threads = Page<{ isResolved: boolean }>;

interface Raw {
  id: string;
  number: number;
  url: string;
  title: string;
  state: 'OPEN' | 'CLOSED' | 'MERGED';
  isDraft: boolean;
  isCrossRepository: boolean;
  updatedAt: string;
  closedAt: string | null;
  baseRefName: string;
  headRefName: string;
  headRefOid: string;
  headRepositoryOwner: { login: string } | null;
  mergeable: string;
  reviewDecision: 'APPROVED' | 'CHANGES_REQUESTED' | 'REVIEW_REQUIRED' | null;
  latestOpinionatedReviews: Page<{
    id: string;
    state: string;
    authorAssociation: string;
    authorCanPushToRepository: boolean;
  }> | null;
  commits: Page<{ commit: { statusCheckRollup: { state: string } | null } }>;
  reviewThreads: Threads;
}

const threadsAfter = (cursor: string | null) =>
  `reviewThreads(first: 100, after: ${literal(cursor)}) { ${PAGE_INFO} nodes { isResolved } }`;

const FIELDS = `id number url title state isDraft isCrossRepository updatedAt closedAt
  baseRefName headRefName headRefOid headRepositoryOwner { login } mergeable reviewDecision
  latestOpinionatedReviews(first: 30) { nodes { id state authorAssociation ${CAN_PUSH} } }
  commits(last: 1) { nodes { commit { statusCheckRollup { state } } } } ${threadsAfter(null)}`;

const CHECKS: Record<string, PullRequest['checks']> = {
  SUCCESS: 'passing',
  FAILURE: 'failing',
  ERROR: 'failing',
  PENDING: 'pending',
  EXPECTED: 'pending',
};
const DECISIONS = {
  APPROVED: 'approved',
  CHANGES_REQUESTED: 'changes_requested',
  REVIEW_REQUIRED: 'required',
} as const;

function describe(raw: Raw): Omit<PullRequest, 'unresolved' | 'pages'> {
  const { id, number, url, updatedAt, closedAt, reviewDecision } = raw;
  const isOpen = raw.state === 'OPEN';
  const reviews = nodesOf(raw.latestOpinionatedReviews).filter(mayWrite);
  const changeRequests = reviews.flatMap((review) => (review.state === 'CHANGES_REQUESTED' ? review.id : []));
  // Where no review is required, GitHub gives no decision.
  const approved = reviews.some(({ state }) => state === 'APPROVED');
  const opinion = changeRequests.length > 0 ? 'changes_requested' : approved ? 'approved' : 'none';
  return {
    ...{ id, number, url: visibleText(url), updatedAt, closedAt, changeRequests },
    title: visibleText(raw.title),
    state: isOpen ? (raw.isDraft ? 'draft' : 'open') : raw.state === 'MERGED' ? 'merged' : 'closed',
    checks: CHECKS[nodesOf(raw.commits)[0]?.commit.statusCheckRollup?.state ?? ''] ?? 'none',
    review: reviewDecision ? DECISIONS[reviewDecision] : opinion,
    conflict: isOpen && raw.mergeable === 'CONFLICTING',
    head: raw.headRefOid,
    base: raw.baseRefName,
    branch: raw.headRefName,
    headOwner: raw.headRepositoryOwner?.login ?? null,
    fromFork: raw.isCrossRepository,
  };
}

export async function findPullRequests(api: GitHubApi, searches: Search[]): Promise<PullRequest[][]> {
  const order = 'orderBy: { field: CREATED_AT, direction: DESC }';
  const fields = searches.map((search, index) =>
    'number' in search
      ? `found${index}: pullRequest(number: ${search.number}) { ${FIELDS} }`
      : `found${index}: pullRequests(headRefName: ${literal(search.branch)}, first: ${MATCHES_PER_BRANCH}, ${order}) { nodes { ${FIELDS} } }`,
  );
  const later = searches.flatMap(({ known }) => known?.pages.map((cursor) => ({ id: known.id, cursor })) ?? []);
  const beside = later.map(
    ({ id, cursor }, index) =>
      `page${index}: node(id: ${literal(id)}) { ... on PullRequest { ${threadsAfter(cursor)} } }`,
  );
  const answer = await api.query<Record<string, Raw | Page<Raw> | null>>(fields.join('\n'), beside.join('\n'));

  const pageAfter = async (raw: Raw, cursor: string): Promise<Threads> => {
    type Holder = { reviewThreads: Threads };
    const asked = answer[`page${later.findIndex((page) => page.id === raw.id && page.cursor === cursor)}`];
    return ((asked as Holder | null | undefined) ?? (await api.pullRequest<Holder>(raw.number, threadsAfter(cursor))))
      .reviewThreads;
  };
  const complete = async (raw: Raw, isFirst: boolean): Promise<PullRequest> => {
    let page = raw.reviewThreads;
    const threads = nodesOf(page);
    const pages = [];
    // An old pull request of the same branch is not worth more requests.
    while (page.pageInfo.hasNextPage && (isFirst || raw.state === 'OPEN')) {
      pages.push(page.pageInfo.endCursor);
      page = await pageAfter(raw, page.pageInfo.endCursor);
      threads.push(...nodesOf(page));
    }
    return { ...describe(raw), pages, unresolved: threads.filter(({ isResolved }) => !isResolved).length };
  };
  return Promise.all(
    searches.map((_, index) => {
      const found = answer.repository[`found${index}`];
      const matches = !found ? [] : 'nodes' in found ? nodesOf(found) : [found];
      return Promise.all(matches.map((raw, at) => complete(raw, at === 0)));
    }),
  );
}
