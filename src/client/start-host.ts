import { spawn } from 'node:child_process';
import { accessSync, chmodSync, closeSync, constants, existsSync, mkdirSync, openSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { heapFlags } from '../runtime/heap.ts';
import { messageOf, UserError } from '../store/errors.ts';
import { paths } from '../store/paths.ts';
import { markFolder } from '../store/state-folder.ts';
import { complain } from './complain.ts';
import { requireUsablePty } from './musl.ts';

const START_TIMEOUT_MS = 30_000;
/** The host gets nothing else, so it holds no secret and no NODE_OPTIONS. Panes get their client's environment. */
const HOST_VARIABLES = ['HOME', 'PATH', 'LANG', 'TZ', 'XDG_CONFIG_HOME', 'XDG_STATE_HOME'];

function openLog(): number {
  try {
    mkdirSync(paths.state, { recursive: true, mode: 0o700 });
    if (statSync(paths.state).uid !== process.getuid?.()) throw new Error('it belongs to another user');
    chmodSync(paths.state, 0o700);
    return openSync(paths.log, 'a', 0o600);
  } catch (error) {
    throw new UserError(
      `Cannot use ${paths.state} (${messageOf(error)}). Set CANOPY_HOME to a folder that you can write.`,
    );
  }
}

/** Never the client's TMPDIR, which nix-shell, direnv or a batch job deletes when its shell ends. */
function temporaryFolder(): string {
  try {
    accessSync('/tmp', constants.W_OK);
    return '/tmp';
  } catch {
    const own = join(paths.state, 'tmp');
    mkdirSync(own, { recursive: true, mode: 0o700 });
    return own;
  }
}

/** The command line of this version's host. */
export const hostCommand = () => [process.execPath, ...heapFlags(2), join(__dirname, '../bin/canopy.js'), '--be-host'];

/**
 * Starts a host, calls `meanwhile`, and waits until `find` reaches one. Of several hosts that are started at once, all
 * but one leave or are ended.
 */
export async function startHost<Found extends { greeting: { pid: number } }>(
  find: () => Promise<Found | undefined>,
  meanwhile?: () => void,
): Promise<Found> {
  requireUsablePty();
  const isNewMachine = paths.state !== paths.usualState && !existsSync(paths.state);
  const log = openLog();
  if (!markFolder(paths.state)) throw new UserError(`Another machine has just taken ${paths.state}. Try again.`);
  if (isNewMachine)
    complain(`${paths.usualState} holds another machine's panes and accounts. This machine's are in ${paths.state}.`);
  const env = Object.fromEntries(HOST_VARIABLES.map((name) => [name, process.env[name]]));
  // The host runs lsof there, which is in /usr/sbin, and which garbles names outside ASCII unless it has a locale.
  if (process.platform === 'darwin') Object.assign(env, { PATH: `${env.PATH}:/usr/sbin`, LC_CTYPE: 'UTF-8' });
  const launch = () => {
    const child = spawn(process.execPath, hostCommand().slice(1), {
      cwd: paths.state,
      env: { ...env, TMPDIR: temporaryFolder(), CANOPY_HOME: paths.separateHome },
      detached: true,
      stdio: ['ignore', log, log],
    });
    child.on('error', () => {}).unref();
    return child;
  };
  try {
    let child = launch();
    meanwhile?.();
    for (const deadline = Date.now() + START_TIMEOUT_MS; Date.now() < deadline; await delay(10)) {
      const { exitCode, signalCode } = child;
      const found = await find();
      if (found) {
        // A host that is still loading would otherwise undo a `stop` that comes before it has seen the other.
        if (found.greeting.pid !== child.pid) child.kill();
        return found;
      }
      // It gave way to a host that is now stopping.
      if (exitCode === 0) child = launch();
      else if (exitCode !== null || signalCode) break;
    }
  } finally {
    closeSync(log);
  }
  throw new UserError(`The canopy host did not start. The reason is at the end of ${paths.log}.`);
}
