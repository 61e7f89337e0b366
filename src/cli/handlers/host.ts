// These commands work whether or not a host is running, and never start one.
import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { version } from '../../../package.json';
import { complain } from '../../client/complain.ts';
import { dial, findHost } from '../../client/connect.ts';
import { HostSilent } from '../../client/host-client.ts';
import { stopHost } from '../../client/stop-host.ts';
import { messageOf, UserError } from '../../store/errors.ts';
import { paths } from '../../store/paths.ts';
import type { Handler } from '../handler.ts';

const STOP_GREETING_MS = 10_000;
const POLL_MS = 50;
const POLLS = 100;

const NO_HOST = { running: false, pid: null, socket: paths.socket, stateDir: paths.state, version, profile: null };

async function describeHost(): Promise<{ json: object; lines: string[] }> {
  const found = await findHost();
  if (!found) return { json: NO_HOST, lines: [`The host is not running. Its state is in ${paths.state}.`] };
  const { pid, version } = found.greeting;
  // A host of another version may not know the request.
  const profile = await found.host.request('host.profile', {}).catch(() => null);
  found.host.close();
  const lines = [`canopy ${version} is running as process ${pid}. Its state is in ${paths.state}.`];
  if (profile) lines.push(`Its profile is ${profile.name}: ${profile.reason}.`);
  return { json: { ...NO_HOST, running: true, pid, version, profile }, lines };
}

export const status: Handler<'status'> = async () => {
  const [{ json, lines }, store] = await Promise.all([
    describeHost(),
    import('../../worktree/store/size.ts')
      .then(({ describeStore }) => describeStore(process.cwd(), process.env as Record<string, string>))
      .catch(() => null),
  ]);
  if (store) lines.push(`This project's saved work takes ${(store.bytes / 2 ** 20).toFixed(1)} MB, in ${store.path}.`);
  return { json: { ...json, store }, lines };
};

/** Returns false if no host was running. */
async function askToStop(force: boolean): Promise<boolean> {
  // Stopping needs no project, so it works from a directory that has been deleted.
  const host = (await findHost('/', STOP_GREETING_MS))?.host;
  if (!host) return false;
  try {
    // The first request is without force, since an older host does not know it and a refusal names what will be lost.
    await stopHost(host, {}).catch(async (error) => {
      if (!force || error instanceof HostSilent) throw error;
      await stopHost(host, { force });
      complain(messageOf(error).replace(/\n.*$/, '').replaceAll('; panes keep running', ''));
    });
  } finally {
    host.close();
  }
  return true;
}

/** The process id on file may be stale, or come from another machine or container that shares the folder. */
async function isHost(pid: number): Promise<boolean> {
  const command = await readFile(`/proc/${pid}/cmdline`, 'utf8')
    .catch(async () => (await promisify(execFile)('ps', ['-o', 'args=', '-p', `${pid}`])).stdout)
    .catch(() => '');
  return command.startsWith('canopy host');
}

/** Kills a host that does not answer. Its panes get a hang-up, as they do when it crashes. */
async function killHost(): Promise<void> {
  const pid = Number(await readFile(paths.pid, 'utf8').catch(() => ''));
  if (!(await isHost(pid)))
    throw new UserError('The canopy host does not answer, and its process was not found. Kill "canopy host" yourself.');
  process.kill(pid, 'SIGKILL');
  for (let poll = 0; poll < POLLS; poll++) {
    const socket = await dial(paths.socket);
    if (!socket) return;
    socket.destroy();
    await delay(POLL_MS);
  }
  throw new UserError(`Process ${pid} was killed but has not ended. It may be stuck on a disk or a network mount.`);
}

export const stop: Handler<'stop'> = async ({ options: { force = false } }) => {
  try {
    if (!(await askToStop(force))) return { json: NO_HOST, lines: ['The host is not running.'] };
  } catch (error) {
    if (!force || !(error instanceof HostSilent)) throw error;
    await killHost();
    complain('The host did not answer and was killed, so its last few seconds may not be saved.');
  }
  return { json: NO_HOST, lines: ['Stopped. Worktrees and their files stay.'] };
};
