import { type ChildProcess, spawn } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { heapFlags } from '../../../runtime/heap.ts';
import { inherited } from '../handover/inheritance.ts';

/** The Node that runs the host may have been uninstalled since. Linux still has it; elsewhere the PATH has to do. */
const nodeProgram = (): string => [process.execPath, `/proc/${process.pid}/exe`].find(existsSync) ?? 'node';

function packageStamp(): string | undefined {
  try {
    const { ino, ctimeMs } = statSync(join(__dirname, 'worker.cjs'));
    return `${ino} ${ctimeMs}`;
  } catch {
    return undefined;
  }
}

const stampAtStart = inherited?.isRevival ? undefined : packageStamp();

/** Whether the package still holds this host's version. */
export const packageIsOurs = (): boolean => stampAtStart !== undefined && stampAtStart === packageStamp();

/** Starts a worker from `source`, or else from the package, where the launcher's code cache makes it quicker. */
export function launchWorker(source?: Buffer): ChildProcess {
  const script = source ? ['-'] : [join(__dirname, '../bin/canopy.js'), '--be-worker'];
  const child = spawn(nodeProgram(), [...heapFlags(1), ...script], {
    // The host's standard output may lead to a keeper, which waits for it to close.
    stdio: ['pipe', 2, 2, 'ipc'],
    cwd: '/',
    serialization: 'advanced',
  });
  // A worker that dies before it has read its program is noticed by its exit.
  child.stdin?.on('error', () => {}).end(source);
  return child;
}

/**
 * The client that starts a host is about to ask which project it is in, and that takes git. So the first worker is
 * launched before the rest of the host is loaded, and the two start side by side.
 */
export const firstWorker = !inherited && packageIsOurs() ? launchWorker() : undefined;
