// A second socket, outside the state folder. A command that finds no host connects to it, and a host whose own socket
// has been deleted then makes that again before it hangs up. Nothing is ever sent over it.
import { createHash } from 'node:crypto';
import { lstatSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { paths } from '../store/paths.ts';
import { HostSilent } from './host-client.ts';

export const doorbellFolder = `/tmp/canopy-${process.getuid?.()}`;

/** Undefined unless its folder is this user's alone. */
export function doorbellPath(): string | undefined {
  const found = lstatSync(doorbellFolder, { throwIfNoEntry: false });
  if (!found?.isDirectory() || found.uid !== process.getuid?.() || found.mode & 0o077) return undefined;
  return join(doorbellFolder, createHash('sha256').update(paths.state).digest('hex').slice(0, 24));
}

/** Resolves to whether a host answered. */
export async function ringDoorbell(timeoutMs: number): Promise<boolean> {
  const path = doorbellPath();
  if (!path) return false;
  return new Promise((resolve, reject) => {
    const socket = connect({ path, timeout: timeoutMs }).resume();
    socket.on('error', () => {}).on('close', (failed) => resolve(!failed));
    socket.on('timeout', () => {
      reject(new HostSilent());
      socket.destroy();
    });
  });
}
