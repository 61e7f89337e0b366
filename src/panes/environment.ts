import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter } from 'node:path';
import { version } from '../../package.json';
import { type Agents, fromAll } from '../agents/agent.ts';
import { paths } from '../store/paths.ts';

export type Environment = Record<string, string>;

/** Inherited by everything that a pane starts, so that a daemon which leaves its session is still known as the pane's. */
export const PANE_MARK = 'CANOPY_MARK';

/**
 * The variable with the pane's token. Its name avoids that word, because agents strip `*TOKEN*` from the commands that
 * they run.
 */
export const PANE_TOKEN = 'CANOPY_TICKET';

/**
 * Variables set by whatever the client was started in, such as tmux. They would tell a pane's program that it runs
 * there too.
 */
const MARKERS = new RegExp(
  `^(${[
    'AI_AGENT',
    'TMUX|TMUX_PANE|STY|WINDOW|ZELLIJ|ZELLIJ_(PANE_ID|SESSION_NAME)|CANOPY_(PANE|WORKTREE|PORT|HOST|MARK|TICKET|ACCOUNT|SANDBOX)',
    'CANOPY_(PANE_NAME|PANE_PATH|PROJECT|BRANCH)',
    'COLUMNS|LINES|TERMCAP|WINDOWID|SHLVL|OLDPWD|_|SSH_TTY',
    'KITTY_(WINDOW_ID|PID)|WEZTERM_PANE|ITERM_SESSION_ID|TERM_SESSION_ID|LC_TERMINAL(_VERSION)?|VTE_VERSION|WT_SESSION',
    'GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR)',
  ].join('|')})$`,
);

const NPM_VARIABLES = /^(npm_.*|INIT_CWD|NODE|COLOR)$/;

/** npm puts every `node_modules/.bin` above the package, and then its own node-gyp, in front of the user's PATH. */
function withoutNpmFolders(path: string): string {
  const folders = path.split(delimiter);
  const last = folders.findLastIndex((folder) => folder.endsWith('/node-gyp-bin'));
  return folders
    .filter((folder, index) => index > last || !/\/(node_modules\/\.bin|node-gyp-bin)$/.test(folder))
    .join(delimiter);
}

/** The user's own settings, out of a client's environment. */
export function userEnvironment(client: Environment, agents: Agents): Environment {
  const agentMarkers = fromAll(agents, ({ sessionVariables }) => sessionVariables);
  const underNpm = 'npm_execpath' in client || 'npm_lifecycle_event' in client;
  const kept = Object.entries(client).filter(
    ([name]) => !MARKERS.test(name) && !agentMarkers.includes(name) && !(underNpm && NPM_VARIABLES.test(name)),
  );
  const env = Object.fromEntries(kept);
  // A command run in an account's pane is still the user's, and what it starts belongs in the real home.
  if (client.CANOPY_ACCOUNT && client.CANOPY_HOST === paths.socket) env.HOME = homedir();
  if (underNpm && env.PATH) env.PATH = withoutNpmFolders(env.PATH);
  return env;
}

/** Keeps the path by which the user reached a folder, links and all, since git chooses their identity by it. */
function asTyped(cwd: string, typed = ''): string {
  return typed !== cwd && typed.startsWith('/') && existsSync(typed) && realpathSync(typed) === cwd ? typed : cwd;
}

/** What a pane's program is started with. */
export function paneEnvironment(
  env: Environment,
  pane: { id: string; mark: string; cwd: string; worktree: { path: string; port: number } | undefined },
): Environment {
  return {
    ...env,
    TERM: 'xterm-256color',
    COLORTERM: 'truecolor',
    TERM_PROGRAM: 'canopy',
    TERM_PROGRAM_VERSION: version,
    PWD: asTyped(pane.cwd, env.PWD),
    CANOPY_PANE: pane.id,
    [PANE_MARK]: pane.mark,
    CANOPY_HOST: paths.socket,
    ...(paths.separateHome && { CANOPY_HOME: paths.separateHome }),
    ...(pane.worktree && { CANOPY_WORKTREE: pane.worktree.path, CANOPY_PORT: `${pane.worktree.port}` }),
  };
}
