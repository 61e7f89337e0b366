import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { paths } from '../store/paths.ts';

/** The parents of the processes that may lead this one's terminal session. */
function parentsOfLeader(): string[] {
  if (process.platform === 'linux') {
    const fieldsOf = (pid = '') =>
      readFileSync(`/proc/${pid}/stat`, 'utf8')
        .replace(/^.*\) /s, '')
        .split(' ');
    const [, , , session] = fieldsOf('self');
    return fieldsOf(session).slice(1, 2);
  }
  const { stdout } = spawnSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'tty='], { encoding: 'utf8' });
  const rows = stdout.split('\n').map((line) => line.trim().split(/\s+/));
  const terminal = rows.find(([pid]) => pid === `${process.pid}`)?.[2];
  return rows.flatMap(([, parent = '', tty]) => (tty === terminal ? parent : []));
}

/**
 * Whether this process's terminal is one that the host made. The variables alone do not tell, since a tmux server or
 * a window that was once started from a pane hands them to every terminal of its own.
 */
export function isInPane(): boolean {
  if (!process.env.CANOPY_PANE || process.env.CANOPY_HOST !== paths.socket) return false;
  try {
    return parentsOfLeader().includes(readFileSync(paths.pid, 'utf8').trim());
  } catch {
    return false;
  }
}
