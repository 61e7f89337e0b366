import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { dial } from '../client/connect.ts';
import { paths } from '../store/paths.ts';
import { Refusal } from '../store/refusal.ts';

const POLL_MS = 50;
const POLLS = 100;

/** The number on file may be stale, or from another machine or container that shares the folder. */
async function isHost(pid: number): Promise<boolean> {
  const command = await readFile(`/proc/${pid}/cmdline`, 'utf8').catch(() =>
    promisify(execFile)('ps', ['-o', 'args=', '-p', `${pid}`]).then(
      ({ stdout }) => stdout,
      () => '',
    ),
  );
  return command.startsWith('canopy host');
}

/** For a host that does not answer. Its panes get a hang-up, as when it crashes. */
export async function killHost(): Promise<void> {
  const pid = Number(await readFile(paths.pid, 'utf8').catch(() => ''));
  if (!(await isHost(pid)))
    throw new Refusal('The canopy host does not answer, and its process was not found. Kill "canopy host" yourself.');
  process.kill(pid, 'SIGKILL');
  for (let poll = 0; poll < POLLS; poll++) {
    const socket = await dial(paths.socket);
    if (!socket) return;
    socket.destroy();
    await delay(POLL_MS);
  }
  throw new Refusal(`Process ${pid} was killed but has not ended. It may be stuck on a disk or a network mount.`);
}
