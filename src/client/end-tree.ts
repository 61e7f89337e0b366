// For a client's child, which shares its process group in order to prompt, and so cannot be signalled as a group.
import { execFile } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';

const GRACE_MS = 2000;
const POLL_MS = 50;

/** Without `ps` it finds the root alone. */
async function treeOf(root: number): Promise<number[]> {
  const table = await new Promise<string>((resolve) => {
    execFile('ps', ['-A', '-o', 'pid=', '-o', 'ppid='], { timeout: 10_000 }, (_, stdout) => resolve(stdout));
  });
  const rows = [...table.matchAll(/(\d+) +(\d+)/g)];
  const tree = new Set([root]);
  for (const member of tree) for (const [, pid, parent] of rows) if (Number(parent) === member) tree.add(Number(pid));
  return [...tree];
}

/** Returns those that it reached. */
const signal = (pids: number[], name: NodeJS.Signals | 0): number[] =>
  pids.filter((pid) => {
    try {
      return process.kill(pid, name);
    } catch {
      return false;
    }
  });

/** Ends a process and its descendants, politely first. */
export async function endTree(root: number): Promise<void> {
  let left = signal(await treeOf(root), 'SIGTERM');
  for (let waited = 0; left.length > 0 && waited < GRACE_MS; waited += POLL_MS) {
    await delay(POLL_MS);
    left = signal(left, 0);
  }
  signal(left, 'SIGKILL');
}
