// Several hosts may share one store, so whatever is unfinished in it carries the name of the process that is at work.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { uptime } from 'node:os';
import { codeOf } from '../../store/errors.ts';
import { thisBoot, thisMachine } from '../../store/machine.ts';
import { paths } from '../../store/paths.ts';

const digest = (...parts: string[]) => createHash('sha256').update(parts.join('\0')).digest('hex').slice(0, 12);

const { id, name } = thisMachine();
/** This outlasts a reboot. */
export const MACHINE = digest(id, name);
/** This outlasts a change of hostname. The processes that share it can see each other by number. */
export const PROCESSES = digest(
  thisBoot() || MACHINE,
  existsSync('/proc/self/ns/pid') ? readlinkSync('/proc/self/ns/pid') : '',
);

/** Goes in the name of whatever is kept for one state folder's sake, so that no other host replaces or drops it. */
export const STATE_NAME = digest(id, paths.state);

export const ownerName = (pid: number): string => `${MACHINE}-${PROCESSES}-${pid}`;

/**
 * `changedAt` is when that process last wrote what it owns. One on another machine cannot be asked, and counts as ended
 * once it has been silent for `patienceMs`.
 */
export function hasEnded(owner: string, changedAt: number, patienceMs: number): boolean {
  const [machine, processes, number] = owner.split('-');
  const pid = Number(number);
  if (machine !== MACHINE && processes !== PROCESSES) return Date.now() - changedAt > patienceMs;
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
