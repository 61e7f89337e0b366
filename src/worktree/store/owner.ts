// Several hosts may share one store, so whatever is unfinished in it carries the name of the process that is at work.
import { readFileSync } from 'node:fs';
import { hostname, uptime } from 'node:os';
import { codeOf } from '../../store/errors.ts';

const MACHINE = hostname().replace(/[^\w-]/g, '_');

export const ownerName = (pid: number): string => `${MACHINE}-${pid}`;

/**
 * `changedAt` is when that process last wrote what it owns. One on another machine cannot be asked, and counts as ended
 * once it has been silent for `patienceMs`.
 */
export function hasEnded(owner: string, changedAt: number, patienceMs: number): boolean {
  const pid = Number(/-(\d+)$/.exec(owner)?.[1]);
  if (owner !== ownerName(pid)) return Date.now() - changedAt > patienceMs;
  // After a reboot the number may be another process's.
  if (changedAt < Date.now() - uptime() * 1000) return true;
  try {
    process.kill(pid, 0);
    // A killed process keeps its number until it is collected, which in a container may be never.
    return process.platform === 'linux' && /\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch (error) {
    return codeOf(error) !== 'EPERM';
  }
}
