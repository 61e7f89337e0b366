import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { WAITER_NAME } from '../protocol/processes.ts';
import { paths } from '../store/paths.ts';

/** The command lines of the parents of the processes that may lead this one's terminal session. */
function parentsOfLeader(): string[] {
  if (process.platform === 'linux') {
    const fieldsOf = (pid = '') =>
      readFileSync(`/proc/${pid}/stat`, 'utf8')
        .replace(/^.*\) /s, '')
        .split(' ');
    const [, , , session] = fieldsOf('self');
    const [, parent] = fieldsOf(session);
    return [readFileSync(`/proc/${parent}/cmdline`, 'utf8')];
  }
  const columns = ['pid=', 'ppid=', 'tty=', 'args='].flatMap((column) => ['-o', column]);
  const { stdout } = spawnSync('ps', ['-Aww', ...columns], { encoding: 'utf8' });
  const rows = stdout.split('\n').map((line) => line.trim().split(/\s+/));
  const rowOf = (wanted = '') => rows.find(([pid]) => pid === wanted) ?? [];
  const [, , terminal] = rowOf(`${process.pid}`);
  return rows.flatMap(([, parent, tty]) => (tty === terminal ? rowOf(parent).join(' ') : []));
}

/**
 * Whether this process's terminal is one that the host made. The variables alone do not tell, since a tmux server or
 * a window that was once started from a pane hands them to every terminal of its own.
 */
export function isInPane(): boolean {
  if (!process.env.CANOPY_PANE || process.env.CANOPY_HOST !== paths.socket) return false;
  try {
    return parentsOfLeader().some((command) => command.includes(WAITER_NAME));
  } catch {
    return false;
  }
}
