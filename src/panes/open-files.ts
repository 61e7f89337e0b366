import { spawnSync } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { codeOf, UserError } from '../store/errors.ts';

/** A terminal takes four. The rest are left for clients, saves and git, so that the host can still close a pane. */
const NEEDED = 14;

/** Returns the code of the error that opening so many files gives. */
function shortage(): string | undefined {
  const opened: number[] = [];
  try {
    while (opened.length < NEEDED) opened.push(openSync('/dev/null', 'r'));
    return undefined;
  } catch (error) {
    return codeOf(error);
  } finally {
    for (const descriptor of opened) closeSync(descriptor);
  }
}

/** Refuses, and names the limit, if the host may not open the files that another terminal needs. */
export function requireSpareFiles(): void {
  const code = shortage();
  if (code === 'ENFILE') throw new UserError('The system has reached its limit of open files. Close some programs.');
  if (code !== 'EMFILE') return;
  const limit = spawnSync('/bin/sh', ['-c', 'ulimit -n'], { encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] });
  throw new UserError(
    `The host has reached its limit of open files (${`ulimit -n ${limit.stdout ?? ''}`.trim()}). ` +
      'Close a pane, or run "canopy stop" and start canopy from a shell with a higher limit.',
  );
}
