import { connect, type Socket } from 'node:net';
import { basename, dirname } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { HostGreeting } from '../protocol/requests/client.ts';
import { PROTOCOL } from '../protocol/wire.ts';
import { readingDirectly } from '../runtime/direct-io.ts';
import { codeOf, messageOf, UserError } from '../store/errors.ts';
import { fitsSocketAddress, paths } from '../store/paths.ts';
import { markFolder } from '../store/state-folder.ts';
import { visibleText } from '../terminal/visible-text.ts';
import { HostClient, HostSilent, type Link, type Request } from './host-client.ts';

const GREETING_TIMEOUT_MS = 20_000;
const RETRY_MS = 10;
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

const hello = (request: Request, cwd: string) =>
  request('hello', { protocol: PROTOCOL, cwd, env: process.env as Record<string, string> });

/** Greets the host if one is running, whatever its version. While a keeper is starting one, it waits for that. */
export async function findHost(
  cwd = currentDirectory(),
  timeoutMs = GREETING_TIMEOUT_MS,
): Promise<Connection | undefined> {
  const ring = async () => (await import('./doorbell.ts')).ringDoorbell(timeoutMs);
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await delay(RETRY_MS)) {
    const socket = (await dial(paths.socket)) ?? ((await ring()) && (await dial(paths.socket)));
    if (!socket) return undefined;
    const host = new HostClient(socket);
    const timer = setTimeout(() => socket.destroy(), deadline - Date.now());
    try {
      const greeting = await hello(host.request.bind(host), cwd);
      // An older host has left no mark to keep other machines out of its folder.
      if (greeting.protocol < PROTOCOL) markFolder(paths.state);
      return { host, greeting };
    } catch (error) {
      // A host that hangs up now is on its way out, and another may follow it.
      if (!socket.destroyed) throw error;
    } finally {
      clearTimeout(timer);
    }
  }
  throw new HostSilent();
}

/** The keeper holds the socket while there is no host, so a refused connection means that none will come. */
function localLink(cwd: string, patienceMs: number): Link {
  let lostAt: number | undefined;
  return {
    async open() {
      if (lostAt !== undefined) await delay(RETRY_MS);
      lostAt ??= Date.now();
      if (Date.now() - lostAt >= patienceMs) throw new HostSilent();
      return dial(paths.socket);
    },
    async greet(request, socket) {
      const timer = Number.isFinite(patienceMs) ? setTimeout(() => socket.destroy(), patienceMs) : undefined;
      const { protocol, version } = await hello(request, cwd).finally(() => clearTimeout(timer));
      lostAt = undefined;
      if (protocol !== PROTOCOL)
        throw new UserError(
          `The host is now canopy ${visibleText(version)}. Panes keep running; run the command again.`,
        );
    },
  };
}

async function startHost(meanwhile?: () => void): Promise<Connection> {
  if (process.env.CANOPY_SANDBOX && process.env.CANOPY_HOST === paths.socket)
    throw new UserError(
      'canopy cannot be reached from inside a sandbox. Run this from a shell pane or another terminal.',
    );
  return (await import('./start-host.ts')).startHost(findHost, meanwhile);
}

/**
 * Connects to the host. If there is none, it starts one and calls `whileStarting`. If the host is replaced later, the
 * client waits `patienceMs` for the next.
 */
export async function connectToHost(patienceMs = GREETING_TIMEOUT_MS, whileStarting?: () => void): Promise<Connection> {
  const found = (await findHost()) ?? (await startHost(whileStarting));
  if (found.greeting.protocol !== PROTOCOL) {
    await (await import('./other-version.ts')).replaceIfAgreed(found, () => findHost('/'));
    return connectToHost(patienceMs, whileStarting);
  }
  if (found.greeting.handsOver) found.host.link = localLink(currentDirectory(), patienceMs);
  return found;
}
