import { closeSync, copyFileSync, openSync, statSync, truncateSync, writeSync } from 'node:fs';
import { maskText } from '../../panes/masking.ts';
import { paths } from '../../store/paths.ts';

const MAX_LOG_BYTES = 1024 * 1024;

let descriptor = 2;

export const logDescriptor = (): number => descriptor;

/** For when host.log may have been deleted. */
export function reopenLog(): void {
  const old = descriptor;
  descriptor = openSync(paths.log, 'a', 0o600);
  if (old !== 2) closeSync(old);
}

/** Only for the host that holds the lock. The log is copied rather than renamed, since other processes have it open. */
export function rotateLog(): void {
  if ((statSync(paths.log, { throwIfNoEntry: false })?.size ?? 0) <= MAX_LOG_BYTES) return;
  copyFileSync(paths.log, `${paths.log}.1`);
  truncateSync(paths.log);
}

/** Appends to host.log, which is the host's standard error. Never give it an environment or a user's input. */
export function log(what: unknown): void {
  try {
    writeSync(descriptor, `${new Date().toISOString()} ${maskText(`${what instanceof Error ? what.stack : what}`)}\n`);
  } catch {
    // A full disk must not take the panes down.
  }
}

/** Runs something whose failure must not keep the host from starting. Returns undefined if it fails. */
export function logFailure<Result>(task: () => Result): Result | undefined {
  try {
    return task();
  } catch (error) {
    log(error);
    return undefined;
  }
}
