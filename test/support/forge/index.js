// A stand-in for GitHub that the real gh talks to, through a Unix socket. Queries are checked against GitHub's published
// schema. Its repositories are bare ones on disk, which git reaches by `insteadOf`. actions.js has what people and CI
// can do there. It is a model: its error texts and merge states are not recorded from GitHub.
import { once } from 'node:events';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { test as base } from '../canopy.js';
import { needsGh } from '../needs.js';
import { createActions } from './actions.js';
import { createStore } from './git.js';
import { createModel, HOST } from './model.js';
import { createRoot } from './root.js';
import { createForgeServer, TOKEN } from './server.js';

/** Makes `acme/shop` the origin of the test's repository, and signs its gh in as `dev`. */
export async function startForge(canopy, gh) {
  const { repo, sandbox, home } = canopy;
  const root = join(sandbox, 'forge');
  const model = createModel(createStore(root, 'acme', 'shop'), {
    owner: 'acme',
    name: 'shop',
    viewer: 'dev',
    defaultBranch: 'main',
  });
  const actions = createActions(model);
  const [requests, failures] = [[], []];
  const server = createForgeServer({ model, rootValue: createRoot(model, actions), requests, failures });
  const socket = join(sandbox, 'api.sock');
  await once(server.listen(socket), 'listening');
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);

  const config = join(home, '.config/gh');
  mkdirSync(config, { recursive: true });
  writeFileSync(join(config, 'config.yml'), JSON.stringify({ version: '1', http_unix_socket: socket }));
  const login = { user: 'dev', oauth_token: TOKEN, users: { dev: { oauth_token: TOKEN } } };
  writeFileSync(join(config, 'hosts.yml'), JSON.stringify({ [HOST]: login }));
  symlinkSync(gh, join(canopy.bin, 'gh'));
  canopy.env.GH_TELEMETRY = '0';

  const { repository, issues, pulls, rules } = model;
  repo.git('config', '--global', `url.${root}/.insteadOf`, `http://${HOST}/`);
  repo.git('remote', 'add', 'origin', `${repository.url}.git`);
  repo.git('push', '--quiet', '--set-upstream', 'origin', 'main');
  // A push goes straight to the disk, so the model looks there before it acts.
  const synced = Object.entries(actions).map(([name, act]) => [
    name,
    (...args) => {
      model.sync();
      return act(...args);
    },
  ]);
  return {
    ...Object.fromEntries(synced),
    ...{ repository, issues, pulls, rules, requests, stop },
    /** `status` may be `hang`. `match` is a pattern for the path or the query. */
    failNext: (status, { times = 1, match = '' } = {}) => void failures.push({ status, times, match }),
    recover: () => void failures.splice(0),
  };
}

export const test = base.extend({
  forge: async ({ canopy, skip }, use) => use(await startForge(canopy, needsGh({ skip }))),
});
