// Lays out a sandbox's file system, which starts empty. A later mount covers an earlier one, so the order here is the
// policy.

import { mkdir, readdir, readFile, readlink, realpath, stat } from 'node:fs/promises';
import { homedir, userInfo } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import type { Agent, Agents } from '../../agents/agent.ts';
import { paths } from '../../store/paths.ts';
import { writeAtomically } from '../../store/stored-file.ts';
import { isWithin } from '../../store/within.ts';
import { without } from '../credentials.ts';
import type { Environment } from '../environment.ts';
import { agentState } from './agent-state.ts';
import {
  findSystemProgram,
  ISOLATION,
  NO_NESTING,
  SYSTEM,
  systemMounts,
  underBubblewrap,
  workingBubblewrap,
} from './bubblewrap.ts';
import { agentPlaces, placeIn } from './places.ts';
import { toolchainPlaces } from './toolchains.ts';

export interface Confinement {
  worktree: string;
  /** The mounts of the worktree and its git directory, and what git needs besides. */
  git: { mounts: string[]; readable: string[]; hidden: string[]; globalConfig: string };
  /** The folder for what this worktree's sandboxes have in place of the user's own files. */
  store: string;
  cwd: string;
  /** The user's environment before any account, which says where the real home and its agents' state are. */
  userEnv: Environment;
  /** The agent that runs in the sandbox, and has its state there. */
  agent: Agent | undefined;
  /** All agents. The private state of the others is hidden. */
  agents: Agents;
  /** Further places that the sandbox may read, and write. */
  readable: string[];
  writable: string[];
  network: 'open' | 'none';
  /** Whether programs inside may make sandboxes of their own. */
  nesting: boolean;
}

/** These stay hidden even in a folder that is shown, unless the config names them. */
const SECRETS = `.ssh .gnupg .git-credentials .netrc .aws .azure .kube .docker/config.json .config/gh .config/gcloud
  .config/git/credentials .cargo/credentials .cargo/credentials.toml .pypirc`.split(/\s+/);
/** Tools expect to write these. A shared cache could be poisoned, so each sandbox gets empty ones. */
const SCRATCH = ['.cache', '.npm', '.tmp'];
/** Tools keep their settings and downloads in these. They start empty too, but for what is shown in them. */
const TOOL_FOLDERS = '.config .local/share .local/state .cargo .gradle .m2 go'.split(' ');
const OUTSIDE_ONLY = `SSH_AUTH_SOCK XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS XDG_CACHE_HOME GIT_CONFIG_GLOBAL
  ZDOTDIR`.split(/\s+/);
/** Each names a file that a program cannot do without. One that is a credential is here only if it passed the filter. */
const NAMES_A_FILE = `NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO
  TERMINFO GOOGLE_APPLICATION_CREDENTIALS RUSTUP_HOME JAVA_HOME GOROOT`.split(/\s+/);
const INTERPRETER = /^(node|bun|python[\d.]*|ruby|perl|(ba|z|da)?sh)$/;

/** Where ssh looks, whatever HOME says. A container's user may have no entry. */
function loginHome(): string {
  try {
    return userInfo().homedir;
  } catch {
    return homedir();
  }
}

/** Returns the paths that exist, each also with its links resolved. A folder comes before its contents. */
async function bothNames(places: (string | undefined)[]): Promise<string[]> {
  const named = async (place: string) => [join(place, '.'), await realpath(place)];
  const found = places.map((place) => (place && isAbsolute(place) ? named(place).catch(() => []) : []));
  return [...new Set((await Promise.all(found)).flat())].sort();
}

const isInAny = (path: string, folders: string[]) => folders.some((folder) => isWithin(path, folder));
const outermost = (places: string[]) =>
  places.filter((path) => !places.some((other) => other !== path && isWithin(path, other)));
const mountEach = (how: string, places: string[]) => outermost(places).flatMap((path) => [how, path, path]);

/** Leaves out each place that lies in a folder which a sandbox can write, and is a link that leads out of there. */
async function withoutPlantedLinks(places: string[], untrusted: string[]): Promise<string[]> {
  const real = await Promise.all(places.map((path) => realpath(path).catch(() => path)));
  const isBelow = (path: string) => untrusted.some((folder) => path !== folder && isWithin(path, folder));
  return places.filter((path, at) => !isBelow(join(path, '.')) || isInAny(real[at] ?? path, untrusted));
}

/** A read-only mount does not keep a program from connecting to a socket, so those that are listening are covered. */
async function listeningSockets(): Promise<string[]> {
  const table = await readFile('/proc/net/unix', 'utf8').catch(() => '');
  return [...new Set(table.match(/(?<= )\/.*$/gm))];
}

/** The files that stand in for the user's own, which may hold secrets. Returns their mounts. */
async function homeFiles(home: string, userHome: string, { store, git }: Confinement): Promise<string[]> {
  const npmrc = await readFile(join(userHome, '.npmrc'), 'utf8').catch(() => '');
  // The system's profile resets the PATH of a login shell, and the user's, which would mend it, is hidden.
  const profile = 'export PATH="$CANOPY_SANDBOX_PATH"\n';
  const files = {
    '.profile': profile,
    '.zprofile': profile,
    '.zshrc': '',
    '.npmrc': (npmrc.match(/^\s*(@[\w.-]+:)?registry\s*=[^@\n]*$/gm) ?? []).join('\n'),
  };
  await mkdir(join(store, 'home'), { recursive: true, mode: 0o700 });
  const mounts = ['--symlink', git.globalConfig, join(home, '.gitconfig')];
  for (const [name, text] of Object.entries(files)) {
    const file = join(store, 'home', name);
    if ((await readFile(file, 'utf8').catch(() => undefined)) !== text) await writeAtomically(file, text);
    mounts.push('--ro-bind', file, join(home, name));
  }
  return mounts;
}

/** What is shown in one of these folders is mounted again on top. In a home that is shown, only those that exist count. */
async function scratchMounts(home: string, isEmpty: boolean, readable: string[], writable: string[]) {
  const all = SCRATCH.map((name) => join(home, name)).filter((path) => ![...readable, ...writable].includes(path));
  const existing = await bothNames(all);
  const folders = all.filter((path) => isEmpty || existing.includes(path));
  const isCovered = (path: string) => isInAny(path, folders);
  return [
    ...folders.flatMap((path) => ['--tmpfs', path]),
    ...mountEach('--ro-bind-try', readable.filter(isCovered)),
    ...mountEach('--bind', writable.filter(isCovered)),
  ];
}

/** An account's home has links to the user's toolchains. Those whose targets are shown work inside too. */
async function accountLinks(home: string, shown: string[]): Promise<string[]> {
  const links = (await readdir(home)).map(async (name) => {
    const target = await readlink(join(home, name)).catch(() => undefined);
    const isNeeded = target && name !== '.npmrc' && shown.some((path) => isWithin(path, target));
    return isNeeded ? ['--symlink', target, join(home, name)] : [];
  });
  return (await Promise.all(links)).flat();
}

async function readablePlaces(command: string[], env: Environment, confinement: Confinement, untrusted: string[]) {
  const { userEnv, agent, git } = confinement;
  const [program = '', script = ''] = command;
  const configured = command.filter((word) => agent?.command.includes(word));
  const programs = [program, ...(INTERPRETER.test(basename(program)) ? [script] : []), ...configured].filter(
    isAbsolute,
  );
  const folders = (env.PATH ?? '').split(delimiter);
  const tools = await toolchainPlaces({ folders, programs }, userEnv.HOME || homedir(), untrusted);
  const named = [...tools, ...git.readable, ...NAMES_A_FILE.flatMap((name) => env[name] ?? []), '/etc/resolv.conf'];
  return (await bothNames(named.filter((path) => !isInAny(path, untrusted)))).filter(
    (path) => !isInAny(path, untrusted),
  );
}

export async function confine(command: string[], env: Environment, confinement: Confinement) {
  const { worktree, git, cwd, userEnv, agent, agents, nesting } = confinement;
  const bwrap = await workingBubblewrap(userEnv, nesting);
  const [home, userHome] = [join(env.HOME || homedir(), '.'), join(userEnv.HOME || homedir(), '.')];
  const expand = (places: string[]) => places.map((place) => placeIn(home, env, place));
  const state = await agentState(agent, home, env, confinement.store);
  const named = [...state.writable, ...expand([...confinement.writable, ...(agent?.state ?? [])])];
  const untrusted = await bothNames([worktree, ...outermost(named)]);
  const wanted = await withoutPlantedLinks(named, untrusted);
  // A folder that cannot be made is left out of the mounts below.
  await Promise.allSettled(wanted.map((path) => mkdir(path, { recursive: true, mode: 0o700 })));
  const writable = await bothNames(wanted);
  const inBothHomes = confinement.readable.flatMap((place) => [
    placeIn(home, env, place),
    ...(home === userHome ? [] : [placeIn(userHome, userEnv, place)]),
  ]);
  const asked = await bothNames(await withoutPlantedLinks(inBothHomes, untrusted));
  const homes = await bothNames([home, userHome, loginHome()]);
  const needed = await readablePlaces(command, env, confinement, await bothNames([worktree, ...writable]));
  // The folders that hold the homes, the worktrees or every temporary file are never shown for a program's sake.
  const tooWide = (path: string) =>
    [...homes, worktree, '/tmp', '/var/tmp', '/run'].some((each) => isWithin(each, path));
  // A home or a repository may be in one of the system's folders.
  const hidden = (await bothNames([...homes, ...git.hidden])).filter(
    (path) => ![...SYSTEM, '/', '/tmp'].includes(path),
  );
  const isInSystem = (path: string) => isInAny(path, SYSTEM) && !isInAny(path, hidden);
  const readable = [...needed.filter((path) => !tooWide(path)), ...asked].filter((path) => !isInSystem(path)).sort();

  const shown = [...readable, ...writable];
  const sockets = await bothNames(await listeningSockets());
  const secrets = await bothNames([
    paths.usualState,
    ...homes.flatMap((each) => SECRETS.map((name) => join(each, name))),
    ...agentPlaces(agents, userHome, userEnv),
    ...agentPlaces(agents, home, env),
    userEnv.XDG_RUNTIME_DIR,
    ...sockets,
  ]);
  const exposed = secrets.filter(
    (path) => (isInAny(path, shown) || isInSystem(path)) && ![...asked, ...writable].includes(path),
  );
  const covered = await Promise.all(
    outermost(exposed).map(async (path) => {
      const [found, real] = await Promise.all([stat(path), realpath(path)]).catch(() => []);
      // A link needs no cover, since its target has one.
      const isLink = real !== join(await realpath(dirname(path)).catch(() => ''), basename(path));
      return found && !isLink ? [{ path, isFolder: found.isDirectory() }] : [];
    }),
  ).then((all) => all.flat());
  const hiddenFolders = covered.flatMap(({ path, isFolder }) => (isFolder ? path : []));
  const isBelowCover = (path: string) => hiddenFolders.some((folder) => path !== folder && isWithin(path, folder));

  const emptied = outermost(hidden).filter((path) => !isInAny(path, shown));
  const hasOwnHome = !isInAny(home, shown) || isBelowCover(home);
  const ownHome = async () => {
    const links = home === userHome ? [] : await accountLinks(home, shown);
    const folders = TOOL_FOLDERS.filter((name) => !links.includes(join(home, name.replace(/\/.*/, ''))));
    const files = await homeFiles(home, userHome, confinement);
    return [...files, ...links, ...folders.flatMap((name) => ['--tmpfs', join(home, name)])];
  };
  const mounts = [
    ...(confinement.network === 'none' ? ['--unshare-net'] : []),
    ...(nesting ? [] : [NO_NESTING]),
    ...(await systemMounts()),
    ...emptied.flatMap((path) => ['--tmpfs', path]),
    ...(hasOwnHome && !isInAny(home, shown) ? await ownHome() : []),
    ...mountEach('--ro-bind-try', readable),
    ...mountEach('--bind', writable),
    ...covered.flatMap(({ path, isFolder }) => (isFolder ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path])),
    ...(hasOwnHome && isInAny(home, shown) ? await ownHome() : []),
    ...mountEach('--ro-bind-try', readable.filter(isBelowCover)),
    ...mountEach('--bind', writable.filter(isBelowCover)),
    ...(await scratchMounts(home, hasOwnHome, readable, writable)),
    ...state.mounts,
    ...sockets.filter((path) => isInAny(path, state.shown)).flatMap((path) => ['--ro-bind', '/dev/null', path]),
    ...git.mounts,
    ...[...emptied, ...hiddenFolders.filter((path) => !state.mounts.includes(path)), '/'].flatMap((path) => [
      '--remount-ro',
      path,
    ]),
    ...['--chdir', cwd],
  ];
  const variables = { TMPDIR: '/tmp', CANOPY_SANDBOX: '1', CANOPY_SANDBOX_PATH: env.PATH ?? '' };
  return {
    ...underBubblewrap(bwrap, mounts, command),
    env: { ...without(env, OUTSIDE_ONLY), ...state.variables, ...variables },
  };
}

/** How the worker runs git in a sandbox's git directory: with the system, that git, and nothing else. */
export async function gitConfiner(env: Environment) {
  const [file, git = '/usr/bin/git'] = await Promise.all([workingBubblewrap(env, true), findSystemProgram('git', env)]);
  const places = await bothNames(await toolchainPlaces({ folders: [], programs: [git] }, env.HOME || homedir(), []));
  const tools = mountEach(
    '--ro-bind-try',
    places.filter((path) => !isInAny(path, SYSTEM)),
  );
  const args = [
    ...ISOLATION,
    '--unshare-net',
    '--die-with-parent',
    '--new-session',
    ...(await systemMounts()),
    ...tools,
  ];
  return { file, args, path: [dirname(git), '/usr/bin', '/bin', '/run/current-system/sw/bin'].join(delimiter) };
}
