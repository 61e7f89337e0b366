// What a command can do to the host and its keeper without the socket, for when no host answers.
import { execFile } from 'node:child_process';
import { renameSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { messageOf, UserError } from '../store/errors.ts';
import { paths } from '../store/paths.ts';
import { shellQuote } from '../text/words.ts';

/** What `ps` shows of a keeper ends with this. */
export const KEEPER_NAME = 'canopy-keeper';

/** The process id on file may be stale, or come from another machine or container that shares the folder. */
async function processOnFile(file: string, pattern: RegExp): Promise<number | undefined> {
  const pid = Number(await readFile(file, 'utf8').catch(() => ''));
  const command = await readFile(`/proc/${pid}/cmdline`, 'utf8')
    .catch(async () => (await promisify(execFile)('ps', ['-ww', '-o', 'args=', '-p', `${pid}`])).stdout)
    .catch(() => '');
  return pid > 0 && pattern.test(command) ? pid : undefined;
}

export const hostProcess = () => processOnFile(paths.pid, /^canopy host|--be-host/);
export const keeperProcess = () => processOnFile(paths.keeperPid, new RegExp(KEEPER_NAME));

export function killIfThere(pid: number | undefined): void {
  try {
    if (pid) process.kill(pid, 'SIGKILL');
  } catch {
    // It has just ended.
  }
}

/** Tells the keeper to try this command when it next starts a host. Every version's keeper reads the same file. */
export function askForHost(command: string[]): void {
  const draft = `${paths.nextHost}.${process.pid}`;
  try {
    writeFileSync(draft, `${command.map(shellQuote).join(' ')}\n`, { mode: 0o600 });
    renameSync(draft, paths.nextHost);
  } catch (error) {
    throw new UserError(`Cannot write ${paths.nextHost} (${messageOf(error)}). The host was not restarted.`);
  }
}
