// Decides who is making a request, and whether they may. An agent may make no request that is not listed here.
import { randomUUID } from 'node:crypto';
import { without } from '../../../panes/credentials.ts';
import { type Environment, PANE_TOKEN } from '../../../panes/environment.ts';
import type { Method } from '../../../protocol/requests/index.ts';
import { UserError } from '../../../store/errors.ts';
import { paths } from '../../../store/paths.ts';
import type { Host } from '../host.ts';
import type { Pane } from '../panes/pane.ts';
import { until } from '../panes/until.ts';
import { findPane } from '../projects/lookup.ts';
import type { Context } from './context.ts';

/** Anyone may make these requests, which reveal nothing about any pane. */
const OPEN: Method[] = ['hello', 'host.profile'];

/** Requests that change nothing. With its own rights an agent must name its own pane in them, and no other. */
const READS: Method[] = [
  'pane.list',
  'pane.capture',
  'pane.rows',
  'pane.wait',
  'pane.explain',
  'process.list',
  'prompt.list',
  'review.diff',
  'review.text',
  'review.patches',
  'file.read',
  'file.bytes',
  'comment.list',
  'checkpoint.list',
];
const TARGET_FIELDS = ['pane', 'worktree', 'against'];

/** An agent may never make these requests, whatever the config allows. */
const USERS_ALONE: Method[] = ['trust.approve', 'dialog.read', 'dialog.answer'];

const USERS = 'user-';
/** The process table is read a few times a second, so an agent that has just left its shell is still on record. */
const AGENT_LEAVING_MS = 1000;

/** A token names its kind of holder, because a terminal or editor started from a shell pane may outlive the pane. */
export const newToken = (holder: 'agent' | 'user'): string => `${holder}-${randomUUID()}`;

/** A token from another host's pane means nothing to this one. */
export const tokenIn = (env: Environment): string | undefined =>
  (env.CANOPY_HOST ?? paths.socket) === paths.socket ? env[PANE_TOKEN] || undefined : undefined;

/** A pane from `[[panes]]` does not count as its token's holder, and so has no rights at all. */
export const holderOf = (host: Host, token: string): Pane | undefined =>
  host.projects.panes().find((pane) => pane.pty && !pane.program.service && pane.launch?.env[PANE_TOKEN] === token);

/**
 * Returns the variables that were withheld from the token's pane. An agent started from a shell pane must still get
 * its own key.
 */
export function withheldFrom(host: Host, token: string | undefined): Environment {
  const launch = token ? holderOf(host, token)?.launch : undefined;
  return launch ? without(launch.given, Object.keys(launch.env)) : {};
}

/** A CLI that canopy does not know by name counts as an agent from when it shows an agent's input box. */
const runsAgent = (pane: Pane | undefined): boolean => Boolean(pane?.agent ?? pane?.monitor?.actsAsAgent);

/** Whether the request needs `authorise`. It is asked anew each time, so a token ends with its process. */
export function isAgent({ host, client: { token } }: Context): boolean {
  if (token === undefined) return false;
  return !token.startsWith(USERS) || runsAgent(holderOf(host, token));
}

function namesOnly(own: Pane, params: object): boolean {
  const targets = Object.entries(params).filter(
    ([field, value]) => TARGET_FIELDS.includes(field) && value !== undefined,
  );
  const isOwn = (target: string) => {
    const pane = findPane(own.project, target);
    return pane ? pane === own : target === own.worktree?.name;
  };
  return targets.length > 0 && targets.every(([, target]) => isOwn(`${target}`));
}

/** Refuses what an agent may not do. Returns the one pane that it may see, if it is held to one. */
export async function authorise(context: Context, method: Method, params: object): Promise<Pane | undefined> {
  const { host, client } = context;
  if (OPEN.includes(method)) return undefined;
  await host.reloadConfig();
  const { agent_rights: rights } = host.config;
  const own = holderOf(host, client.token ?? '');
  if (own && rights === 'full' && !USERS_ALONE.includes(method)) return undefined;
  if (own && client.token?.startsWith(USERS))
    await until(own, () => !runsAgent(own), { timeoutMs: AGENT_LEAVING_MS, signal: client.gone });
  if (!isAgent(context)) return undefined;
  if (!own) {
    throw new UserError(
      'This command comes from an agent that has ended, or from a check, a teardown or one of the [[panes]], so it has no rights. ' +
        'Run it from a shell pane or another terminal.',
    );
  }
  if (USERS_ALONE.includes(method)) throw new UserError('Only the user can approve that. Run it from a shell pane.');
  // An agent's directory must not choose the project: it could then open any, and give git its own environment.
  client.project = own.project;
  const readsAll = rights === 'read';
  if (READS.includes(method) && (readsAll || method === 'pane.list' || namesOnly(own, params)))
    return readsAll ? undefined : own;
  const why =
    !own.agent && client.token?.startsWith(USERS)
      ? `The program in ${own.name} shows an input box, so it counts as an agent. `
      : '';
  throw new UserError(
    `${why}An agent may only read ${readsAll ? 'panes' : `its own pane (${own.name})`}, so "${method}" is refused. ` +
      `The user can run this from ${why ? 'another' : 'a shell'} pane, or allow it with agent_rights in the config.`,
  );
}
