import { access } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { SOCKET, stateFolderIn, usualFolderOf } from './state-folder.ts';

function userFolder(variable: string, fallback: string): string {
  const chosen = process.env[variable];
  return join(chosen && isAbsolute(chosen) ? chosen : join(homedir(), fallback), 'canopy');
}

const separateHome = process.env.CANOPY_HOME ? resolve(process.env.CANOPY_HOME) : undefined;
/** An account's pane has another HOME, so canopy finds its host there through the pane. */
const accountsHost = process.env.CANOPY_ACCOUNT && process.env.CANOPY_HOST;
const usualState = separateHome
  ? join(separateHome, 'state')
  : accountsHost
    ? usualFolderOf(dirname(accountsHost))
    : userFolder('XDG_STATE_HOME', '.local/state');
/** A sandbox hides the state folders, so only its pane can say which is this machine's. */
const sandboxState = process.env.CANOPY_SANDBOX && dirname(process.env.CANOPY_HOST ?? '');
const state = sandboxState && usualFolderOf(sandboxState) === usualState ? sandboxState : stateFolderIn(usualState);

export const paths = {
  separateHome,
  config: join(separateHome ?? userFolder('XDG_CONFIG_HOME', '.config'), 'config.toml'),
  /** It holds the state of every machine that shares this home. */
  usualState,
  state,
  socket: join(state, SOCKET),
  /** For ending a host that no longer answers. */
  pid: join(state, 'host.pid'),
  keeperPid: join(state, 'keeper.pid'),
  /** The command with which the keeper is to start the next host, after `restart-host`. */
  nextHost: join(state, 'next-host'),
  log: join(state, 'host.log'),
  projects: join(state, 'projects'),
  /** Texts that are open in an editor, or were when their client went. */
  drafts: join(state, 'drafts'),
  /** The machines of `machine add`, a file each. */
  sshMachines: join(state, 'ssh-machines'),
  sshAgent: join(state, 'ssh-agent'),
};

/** A socket's path must fit in 104 bytes on macOS and 108 on Linux. */
export const fitsSocketAddress = (path: string): boolean => Buffer.byteLength(path) < 104;

export const expandHome = (path: string): string => path.replace(/^~(?=$|\/)/, homedir());

export const exists = (path: string): Promise<boolean> =>
  access(path).then(
    () => true,
    () => false,
  );
