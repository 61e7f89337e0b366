// What reviewers and checks have said of a pull request.
import stripAnsi from 'strip-ansi';
import type { FailedCheck, Forge, Thread } from './forge.ts';
import { downloadEnd } from './gh.ts';
import { type GitHubApi, literal, nodesOf, PAGE_INFO, type Page } from './github-api.ts';
import { CAN_PUSH, POST, postReader, type RawPost } from './github-authors.ts';

const POSTS_PER_THREAD = 50;
const LOG_BYTES = 512 * 1024;
const FAILURES = ['FAILURE', 'ERROR', 'TIMED_OUT', 'CANCELLED', 'ACTION_REQUIRED', 'STARTUP_FAILURE'];

interface RawThread {
  isResolved: boolean;
  path: string;
  diffSide: 'LEFT' | 'RIGHT';
  subjectType: 'LINE' | 'FILE';
  line: number | null;
  startLine: number | null;
  originalLine: number | null;
  originalStartLine: number | null;
  comments: Page<RawPost & { state: string; originalCommit: { oid: string } | null }>;
}

/** A check run, or a commit status under the same names. */
interface RawCheck {
  name: string;
  conclusion?: string | null;
  state?: string;
  link: string | null;
  said: string | null;
  databaseId?: number;
  checkSuite?: { workflowRun: object | null };
}

async function allPages<Node>(ask: (page: string) => Promise<Page<Node> | undefined>): Promise<Node[]> {
  const nodes: Node[] = [];
  for (let cursor: string | null = null; ; ) {
    const page: Page<Node> | undefined = await ask(`first: 100, after: ${literal(cursor)}`);
    nodes.push(...nodesOf(page));
    if (!page?.pageInfo.hasNextPage) return nodes;
    cursor = page.pageInfo.endCursor;
  }
}

export async function unresolvedThreads(api: GitHubApi, number: number): Promise<Thread[]> {
  const all = await allPages(async (page) => {
    const fields = `reviewThreads(${page}) { ${PAGE_INFO} nodes {
      isResolved path diffSide subjectType line startLine originalLine originalStartLine
      comments(first: ${POSTS_PER_THREAD}) { totalCount nodes { ${POST} state originalCommit { oid } pullRequestReview { ${CAN_PUSH} } } } } }`;
    return (await api.pullRequest<{ reviewThreads: Page<RawThread> }>(number, fields)).reviewThreads;
  });
  const open = all.filter(({ isResolved }) => !isResolved);
  const read = await postReader(
    api,
    open.flatMap(({ comments }) => nodesOf(comments)),
  );
  const range = (start: number | null, end: number | null) => ({ start: start ?? end ?? 0, end: end ?? 0 });
  return open.flatMap(({ path, diffSide, subjectType, comments, ...at }): Thread | [] => {
    // A pending comment is the user's own, in a review that they have not submitted.
    const posts = nodesOf(comments).filter(({ state }) => state !== 'PENDING');
    if (posts.length === 0) return [];
    const whole = subjectType === 'FILE' && range(0, 0);
    return {
      path,
      side: diffSide === 'LEFT' ? 'old' : 'new',
      lines: whole || (at.line === null ? null : range(at.startLine, at.line)),
      origin: { commit: posts[0]?.originalCommit?.oid, ...(whole || range(at.originalStartLine, at.originalLine)) },
      posts: posts.map(read),
      more: comments.totalCount - comments.nodes.length,
    };
  });
}

export async function objections(api: GitHubApi, number: number): ReturnType<Forge['objections']> {
  type Answer = {
    latestOpinionatedReviews: Page<RawPost & { state: string }> | null;
    commits: Page<{ commit: { statusCheckRollup: { contexts: Page<RawCheck> } | null } }>;
  };
  let reviews: RawPost[] = [];
  const all = await allPages(async (page) => {
    const fields = `latestOpinionatedReviews(first: 30) { nodes { ${POST} ${CAN_PUSH} state } }
      commits(last: 1) { nodes { commit { statusCheckRollup { contexts(${page}) { ${PAGE_INFO} nodes {
        ... on CheckRun { name conclusion link: detailsUrl said: summary databaseId checkSuite { workflowRun { id } } }
        ... on StatusContext { name: context state link: targetUrl said: description } } } } } } }`;
    const answer = await api.pullRequest<Answer>(number, fields);
    reviews = nodesOf(answer.latestOpinionatedReviews).filter(({ state }) => state === 'CHANGES_REQUESTED');
    return nodesOf(answer.commits)[0]?.commit.statusCheckRollup?.contexts;
  });
  const rank = ({ conclusion, state }: RawCheck) => FAILURES.indexOf(conclusion ?? state ?? '');
  // One failure often cancels the other jobs, which then have little to say.
  const failed = all.filter((check) => rank(check) >= 0).sort((a, b) => rank(a) - rank(b));
  const checks = failed.map(
    ({ name, link, said, databaseId = null, checkSuite }): FailedCheck => ({
      name,
      url: link,
      summary: said ?? '',
      job: checkSuite?.workflowRun ? databaseId : null,
    }),
  );
  return { checks, changeRequests: reviews.map(await postReader(api, reviews)) };
}

export async function jobLog({ env, address }: GitHubApi, job: number): Promise<string> {
  const path = `repos/${address.owner}/${address.name}/actions/jobs/${job}/logs`;
  const log = new TextDecoder().decode(await downloadEnd(env, address.host, path, LOG_BYTES));
  const lines = stripAnsi(log).trimEnd().split(/\r?\n/);
  // A job goes on to clean up after its failure.
  const end = lines.findLastIndex((line) => line.includes('##[error]')) + 1 || lines.length;
  return lines
    .slice(0, end)
    .map((line) => line.replace(/^\d{4}-\d\d-\d\dT[\d:.]+Z /, ''))
    .join('\n');
}
