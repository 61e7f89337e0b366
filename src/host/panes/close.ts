import { setTimeout as delay } from 'node:timers/promises';
import { PANE_MARK } from '../../panes/environment.ts';
import type { Pane } from './pane.ts';

/** Each signal, and how long the processes get to end by it. */
const ESCALATION = [
  ['SIGHUP', 1500],
  ['SIGTERM', 1000],
  ['SIGKILL', 500],
] as const;
const POLL_MS = 20;

function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

/** Ends a pane's process and everything under it, politely first. */
export async function endProcesses(pane: Pane): Promise<void> {
  const root = pane.pty?.pid;
  const found = await pane.project.host.worker
    .run('treeProcesses', { root: root ?? -1, marker: `${PANE_MARK}=${pane.mark}` })
    .catch(() => (root ? [{ pid: root }] : []));
  let pids = found.map(({ pid }) => pid);
  pane.detachProcess();
  for (const [name, graceMs] of ESCALATION) {
    pids = pids.filter((pid) => signal(pid, name));
    for (let waited = 0; pids.length > 0 && waited < graceMs; waited += POLL_MS) {
      await delay(POLL_MS);
      pids = pids.filter((pid) => signal(pid, 0));
    }
  }
}

/** Its files stay as they are. */
export async function closePane(pane: Pane): Promise<void> {
  const ended = endProcesses(pane);
  pane.project.removePane(pane);
  await ended;
}
