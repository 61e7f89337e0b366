import { connect, type Socket } from 'node:net';
import { basename, dirname } from 'node:path';
import type { HostGreeting } from '../protocol/requests/client.ts';
import { PROTOCOL } from '../protocol/wire.ts';
import { readingDirectly } from '../runtime/direct-io.ts';
import { codeOf, messageOf, UserError } from '../store/errors.ts';
import { fitsSocketAddress, paths } from '../store/paths.ts';
import { markFolder } from '../store/state-folder.ts';
import { HostClient, HostSilent } from './host-client.ts';

const GREETING_TIMEOUT_MS = 20_000;
const NOBODY_THERE = ['ENOENT', 'ECONNREFUSED', 'ENOTSOCK', 'ECONNRESET'];

export interface Connection {
  host: HostClient;
  greeting: HostGreeting;
}

const connectTo = (path: string) => readingDirectly((options) => connect({ ...options, path }));

/** Resolves to undefined if nothing listens there. */
export function dial(path: string): Promise<Socket | undefined> {
  return new Promise<Socket>((resolve, reject) => {
    const socket = fitsSocketAddress(path) ? connectTo(path) : connectFromItsFolder(path);
    socket.once('connect', () => resolve(socket)).once('error', reject);
  }).catch((error) => {
    if (NOBODY_THERE.includes(codeOf(error) ?? '')) return undefined;
    throw new UserError(
      `Cannot reach ${path} (${messageOf(error)}). Check that the folder is yours, or set CANOPY_HOME.`,
    );
  });
}

/** The system call is made before `connect` returns, so a relative name gets round the limit on a socket's path. */
function connectFromItsFolder(path: string): Socket {
  const cwd = process.cwd();
  process.chdir(dirname(path));
  try {
    return connectTo(`./${basename(path)}`);
  } finally {
    process.chdir(cwd);
  }
}

function currentDirectory(): string {
  // `npm start` runs in the package's folder, wherever it was typed.
  const { npm_lifecycle_event: script, npm_package_name: name, INIT_CWD: typedIn } = process.env;
  if (script === 'start' && name === 'canopy-mux' && typedIn) return typedIn;
  try {
    return process.cwd();
  } catch {
    throw new UserError('The current directory no longer exists. Change to another and try again.');
  }
}

/** Greets the host if one is running, whatever its version. */
export async function findHost(
  cwd = currentDirectory(),
  timeoutMs = GREETING_TIMEOUT_MS,
): Promise<Connection | undefined> {
  const ring = async () => (await import('./doorbell.ts')).ringDoorbell(timeoutMs);
  const socket = (await dial(paths.socket)) ?? ((await ring()) && (await dial(paths.socket)));
  if (!socket) return undefined;
  const host = new HostClient(socket);
  let silent = false;
  const timer = setTimeout(() => {
    silent = true;
    socket.destroy();
  }, timeoutMs);
  try {
    const env = process.env as Record<string, string>;
    const greeting = await host.request('hello', { protocol: PROTOCOL, cwd, env });
    // An older host has left no mark to keep other machines out of its folder.
    if (greeting.protocol < PROTOCOL) markFolder(paths.state);
    return { host, greeting };
  } catch (error) {
    if (silent) throw new HostSilent();
    // A host that hangs up now is on its way out.
    if (socket.destroyed) return undefined;
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

async function startHost(): Promise<Connection> {
  if (process.env.CANOPY_SANDBOX && process.env.CANOPY_HOST === paths.socket)
    throw new UserError(
      'canopy cannot be reached from inside a sandbox. Run this from a shell pane or another terminal.',
    );
  return (await import('./start-host.ts')).startHost(findHost);
}

/** Connects to the host, starting it if need be. */
export async function connectToHost(): Promise<HostClient> {
  const found = (await findHost()) ?? (await startHost());
  if (found.greeting.protocol === PROTOCOL) return found.host;
  await (await import('./other-version.ts')).stopIfAgreed(found.host, found.greeting);
  return connectToHost();
}
