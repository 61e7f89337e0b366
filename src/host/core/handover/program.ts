import { closeSync, existsSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { nodePty } from '../../../panes/native-pty.ts';
import { inherited, type KeptFiles } from './inheritance.ts';
import { copyToMemory } from './memory-file.ts';

export type ProgramFiles = Pick<KeptFiles, 'host' | 'worker' | 'node' | 'pty'>;

let held: ProgramFiles | undefined;

function open(): ProgramFiles {
  if (inherited) {
    const { host, worker, node, pty } = inherited.files;
    if (inherited.isRevival) return { host, worker, node, pty };
    for (const descriptor of [host, worker, node, pty]) closeSync(descriptor);
  }
  return {
    host: copyToMemory(join(__dirname, 'host.cjs')),
    worker: copyToMemory(join(__dirname, 'worker.cjs')),
    node: openSync(existsSync('/proc/self/exe') ? '/proc/self/exe' : process.execPath, 'r'),
    pty: openSync(join(nodePty().folder, 'pty.node'), 'r'),
  };
}

/** Everything that it takes to run this version again, held open in case its package is replaced or removed. */
export const programFiles = (): ProgramFiles => (held ??= open());
