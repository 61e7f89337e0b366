// Lays out a sandbox's file system. A later mount covers an earlier one, so the order here is the policy.
import { mkdir, realpath, stat } from 'node:fs/promises';
import { homedir, userInfo } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import type { Agent, Agents } from '../../agents/agent.ts';
import { paths } from '../../store/paths.ts';
import { without } from '../credentials.ts';
import type { Environment } from '../environment.ts';
import { underBubblewrap, workingBubblewrap } from './bubblewrap.ts';
import { type Checkout, gitMounts } from './git-mounts.ts';
import { agentPlaces, homeMounts, moveHomeFile, placeIn, SECRET_PLACES } from './home-mounts.ts';

export interface Confinement {
  checkout: Checkout;
  cwd: string;
  /** The user's environment before any account, which says where the real home and its agents' state are. */
  userEnv: Environment;
  /** The agent that runs in the sandbox, and may write its own state. */
  agent: Agent | undefined;
  /** All agents. The private state of the others is hidden. */
  agents: Agents;
  /** Further folders that the sandbox may write. */
  writable: string[];
}

/** Sockets live here, and through many of them (tmux, D-Bus, Docker) a program could have something run outside. */
const EMPTIED = ['/tmp', '/var/tmp', '/run'];
const NEEDED_FROM_RUN = ['/run/current-system', '/run/wrappers'];
const OUTSIDE_ONLY = ['SSH_AUTH_SOCK', 'XDG_RUNTIME_DIR', 'DBUS_SESSION_BUS_ADDRESS', 'XDG_CACHE_HOME'];
/** The signing keys are hidden, and housekeeping would write the shared refs. */
const GIT_SETTINGS = {
  'commit.gpgSign': 'false',
  'gc.auto': '0',
  'maintenance.auto': 'false',
  'rerere.enabled': 'false',
  // Git's default rebase backend stops in the middle of a cherry-pick when it cannot lock `packed-refs`.
  'rebase.backend': 'apply',
};

const isWithin = (path: string, folder: string) => `${path}/`.startsWith(`${folder}/`);

/** Where ssh looks, whatever HOME says. A container's user may have no entry. */
function loginHome(): string {
  try {
    return userInfo().homedir;
  } catch {
    return homedir();
  }
}

/** Returns the paths that exist, with links resolved and no repeats. A folder comes before its contents. */
async function resolved(places: (string | undefined)[]): Promise<string[]> {
  const found = places.flatMap((place) => (place && isAbsolute(place) ? realpath(place).catch(() => []) : []));
  return [...new Set((await Promise.all(found)).flat())].sort();
}

/** Empties the temporary folders, and puts back those of their subfolders that hold something in `needed`. */
async function temporaryMounts(needed: string[]): Promise<string[]> {
  const emptied = await resolved(EMPTIED);
  const subfolders = [...needed, ...(await resolved(needed))].flatMap(
    (path) => /^(\/var)?\/tmp\/[^/]+/.exec(path)?.[0] ?? [],
  );
  const kept = new Set([...subfolders, ...NEEDED_FROM_RUN, ...(await resolved(['/etc/resolv.conf']))]);
  return [
    ...emptied.flatMap((path) => ['--tmpfs', path]),
    ...[...kept].flatMap((path) => ['--ro-bind-try', path, path]),
  ];
}

function withGitSettings(env: Environment): Environment {
  const first = Number(env.GIT_CONFIG_COUNT) || 0;
  const settings = Object.entries(GIT_SETTINGS);
  const variables = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return { ...env, ...Object.fromEntries(variables), GIT_CONFIG_COUNT: `${first + settings.length}` };
}

interface Homes {
  /** The user's home and the pane's, with links resolved. They differ in an account. */
  user: string;
  pane: string;
}

/** The homes read-only, the secrets covered, and the agent's state writable. `seal` goes after every other mount. */
async function homeLayout(homes: Homes, secrets: string[], writable: string[], worktree: string) {
  const sealed: string[] = [];
  const leftOut = new Set<string>();
  const rebuild = async (home: string) => {
    if (home === '/' || EMPTIED.includes(home) || writable.includes(home)) return [];
    sealed.push(home);
    for (const name of SECRET_PLACES) leftOut.add(join(home, name));
    return homeMounts(home);
  };
  const cover = async (path: string) => {
    if (!(await stat(path)).isDirectory()) return ['--ro-bind', '/dev/null', path];
    sealed.push(path);
    return ['--tmpfs', path];
  };
  const hide = async (among: (path: string) => boolean) => {
    const places = secrets.filter(
      (path) => among(path) && !leftOut.has(path) && !writable.includes(path) && !isWithin(worktree, path),
    );
    const outermost = places.filter((path) => !places.some((other) => other !== path && isWithin(path, other)));
    return (await Promise.all(outermost.map(cover))).flat();
  };
  const hasAccount = homes.pane !== homes.user;
  const inAccount = (path: string) => hasAccount && isWithin(path, homes.pane);
  const mounts = [
    ...(await rebuild(homes.user)),
    ...(await hide((path) => !inAccount(path))),
    ...(hasAccount ? await rebuild(homes.pane) : []),
    ...(await hide(inAccount)),
    ...writable.flatMap((path) => ['--bind', path, path]),
    // A writable folder from the config may hold secrets.
    ...(await hide((path) => writable.some((folder) => isWithin(path, folder)))),
  ];
  return { mounts, seal: sealed.flatMap((path) => ['--remount-ro', path]) };
}

export async function confine(command: string[], env: Environment, confinement: Confinement) {
  const { checkout, cwd, userEnv, agent, agents } = confinement;
  const bwrap = await workingBubblewrap(env);
  const git = await gitMounts(checkout);
  const [home, userHome] = [env.HOME || homedir(), userEnv.HOME || homedir()];
  const moved = await moveHomeFile(agent, home, env);
  const places = [...(agent?.privateState ?? []), ...confinement.writable, ...(agent?.state ?? [])];
  const state = places.map((place) => placeIn(home, env, place));
  // A folder that cannot be made is left out of the mounts below.
  await Promise.allSettled(state.map((path) => mkdir(path, { recursive: true, mode: 0o700 })));
  const secrets = await resolved([
    paths.usualState,
    ...[userHome, loginHome()].flatMap((each) => SECRET_PLACES.map((name) => join(each, name))),
    ...agentPlaces(agents, userHome, userEnv),
    ...agentPlaces(agents, home, env),
    userEnv.SSH_AUTH_SOCK,
    EMPTIED.includes(userEnv.XDG_RUNTIME_DIR ?? '') ? undefined : userEnv.XDG_RUNTIME_DIR,
  ]);
  const [[user = '/'], [pane = '/']] = await Promise.all([resolved([userHome]), resolved([home])]);
  const layout = await homeLayout({ user, pane }, secrets, await resolved(state), checkout.path);
  const needed = [userHome, git.common, checkout.path, ...command, ...(env.PATH ?? '').split(delimiter)];
  const mounts = [...(await temporaryMounts(needed)), ...layout.mounts, ...git.args, ...layout.seal, '--chdir', cwd];
  const inside = { ...without(env, OUTSIDE_ONLY), ...moved, TMPDIR: '/tmp', CANOPY_SANDBOX: '1' };
  return { ...underBubblewrap(bwrap, mounts, command), env: withGitSettings(inside) };
}
