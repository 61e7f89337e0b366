import { setTimeout as delay } from 'node:timers/promises';
import type { ProcessId } from '../../protocol/processes.ts';
import type { Member } from './attribution.ts';
import { identity, type ProcessTable } from './process-table.ts';
import type { ProcessInfo, ProcessScanner } from './scanner.ts';

/** Each signal, and how long the processes get to end by it. The last is repeated for what was forked meanwhile. */
const ESCALATION = [
  ['SIGHUP', 1500],
  ['SIGTERM', 1000],
  ['SIGKILL', 500],
  ['SIGKILL', 500],
] as const;
const FIRST_POLL_MS = 5;
const LONGEST_POLL_MS = 100;

async function stillRunning<Process extends ProcessId>(table: ProcessTable, processes: Process[]): Promise<Process[]> {
  const entries = await table.lookUp(processes.map(({ pid }) => pid));
  const living = new Set(entries.filter(({ zombie }) => !zombie).map(identity));
  return processes.filter((each) => living.has(identity(each)));
}

/** Signals each process unless its pid has been reused, and returns the ones that the signal reached. */
export async function signalProcesses<Process extends ProcessId>(
  table: ProcessTable,
  processes: Process[],
  signal: NodeJS.Signals,
): Promise<Process[]> {
  return (await stillRunning(table, processes)).filter(({ pid }) => {
    try {
      process.kill(pid, signal);
    } catch {
      return false; // It has just ended, or is another user's.
    }
    try {
      // A stopped job acts on no signal until it runs again.
      process.kill(pid, 'SIGCONT');
    } catch {}
    return true;
  });
}

type Found = Member & ProcessInfo;

/** Ends a pane's processes, politely first, and whatever they start on their way out. */
export async function endAll(
  scanner: ProcessScanner,
  { found, marker }: { found: Found[]; marker: string },
): Promise<void> {
  const { table } = scanner;
  let left = found;
  for (const [signal, graceMs] of ESCALATION) {
    left = await signalProcesses(table, left, signal);
    // To a daemon a hang-up means "reload", and `nohup` ignores it.
    const inBackground = left.filter(({ group, foregroundGroup }) => group !== foregroundGroup);
    if (signal === 'SIGHUP') await signalProcesses(table, inBackground, 'SIGTERM');
    const deadline = performance.now() + graceMs;
    for (let pollMs = FIRST_POLL_MS; left.length > 0 && performance.now() < deadline; pollMs *= 2) {
      await delay(Math.min(pollMs, LONGEST_POLL_MS));
      left = await stillRunning(table, left);
    }
    const marked = await scanner.members({ root: -1, marker });
    left = [...new Map([...left, ...marked].map((each) => [identity(each), each])).values()];
    if (left.length === 0) return;
  }
}
