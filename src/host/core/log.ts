import { writeSync } from 'node:fs';
import { maskText } from '../../panes/masking.ts';

/** Appends to host.log, which is the host's standard error. Never give it an environment or a user's input. */
export function log(what: unknown): void {
  try {
    writeSync(2, `${new Date().toISOString()} ${maskText(`${what instanceof Error ? what.stack : what}`)}\n`);
  } catch {
    // A full disk must not take the panes down.
  }
}
