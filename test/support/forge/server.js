// GitHub's API as gh sees it: GraphQL, and the one REST route that gives a job's log.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { runGraphql } from './graphql.js';

export const TOKEN = 'gho_forge';

/** Rate limits are 403, 429 and, as GraphQL reports them, 200. */
function failure(status) {
  const message = 'API rate limit exceeded for user ID 1.';
  const limit = { 'x-ratelimit-remaining': 0, 'x-ratelimit-reset': Math.floor(Date.now() / 1000) + 600 };
  const known = {
    200: [200, { errors: [{ type: 'RATE_LIMITED', message }] }, limit],
    401: [401, { message: 'Bad credentials' }],
    403: [403, { message }, limit],
    429: [429, { message: 'You have exceeded a secondary rate limit.' }, { 'retry-after': 60 }],
  };
  return known[status] ?? [status, { message: 'Server Error' }];
}

export function createForgeServer({ model, rootValue, requests, failures }) {
  async function answer(request) {
    const { url: path, headers } = request;
    const entry = { at: Date.now(), path, ...(path === '/graphql' && (await json(request))) };
    requests.push(entry);
    const planned = failures.find(({ times, match }) => times > 0 && `${path} ${entry.query ?? ''}`.match(match));
    if (planned) {
      planned.times -= 1;
      return planned.status === 'hang' ? new Promise(() => {}) : failure(planned.status);
    }
    if (headers.authorization?.split(' ')[1] !== TOKEN) return failure(401);
    model.sync();
    if (path === '/graphql') return [200, runGraphql(rootValue, entry)];
    const job = model.nodes.get(`CheckRun_${/\/actions\/jobs\/(\d+)\/logs$/.exec(path)?.[1]}`);
    if (!job?.conclusion) return [404, { message: 'Not Found' }];
    const stamp = job.startedAt.replace('Z', '.0000000Z ');
    return [200, `\uFEFF${stamp}${job.log.trimEnd().replaceAll('\n', `\n${stamp}`)}\n`];
  }

  return createServer(async (request, response) => {
    const [status, body, headers] = await answer(request);
    const isText = typeof body === 'string';
    response.writeHead(status, {
      'Content-Type': isText ? 'text/plain' : 'application/json; charset=utf-8',
      ...headers,
    });
    response.end(isText ? body : JSON.stringify(body));
  });
}
