// What a host that was started by a keeper finds waiting for it. Hosts of different versions exchange this, so a field
// may be added, but none may change its meaning without a new `version`.
import { closeSync, readdirSync } from 'node:fs';
import { isatty } from 'node:tty';
import { loadNodePtyFrom } from '../../../panes/native-pty.ts';
import type { Terminal } from '../../../panes/pty.ts';

export const HANDOVER_VERSION = 1;

/** The files that the keeper holds open, in the order of their descriptors. */
export const KEPT_FILES = ['host', 'node', 'worker', 'pty', 'even', 'odd', 'suspects', 'listener'] as const;
export const FIRST_KEPT_DESCRIPTOR = 4;

export type KeptFiles = Record<(typeof KEPT_FILES)[number], number>;

/** Says what each of the keeper's descriptors is. It holds no secret. */
export interface Manifest {
  version: number;
  files: KeptFiles;
  terminals: Terminal[];
  lock: { name: string; inode: string };
  ptyFolder: string;
}

interface Inheritance extends Manifest {
  /** It opens the carry file. This host makes a new key and a new file, since its environment can be read. */
  key: Buffer;
  keeper: number;
  /** How many hosts in a row have died young, not counting the last. */
  crashes: number;
  /** This is the last host's program again, from the keeper's copy, rather than an installed one. */
  isRevival: boolean;
  /** The host that `restart-host` asked for did not start. */
  fellBack: boolean;
}

function receive(): Inheritance | undefined {
  const given: Record<string, string | undefined> = {};
  for (const name of Object.keys(process.env).filter((each) => each.startsWith('KEEPER_'))) {
    given[name.slice('KEEPER_'.length)] = process.env[name];
    delete process.env[name];
  }
  if (!given.MANIFEST || !given.KEY) return undefined;
  const manifest: Manifest = JSON.parse(given.MANIFEST);
  if (manifest.version !== HANDOVER_VERSION) throw new Error('This version cannot take over from the last host.');
  // A keeper also inherits second copies of the masters, which would keep a closed pane from hanging up.
  const known = new Set(manifest.terminals.flatMap(({ master, waiter }) => [master, waiter]));
  for (const descriptor of readdirSync('/dev/fd').map(Number))
    if (descriptor > 2 && !known.has(descriptor) && isatty(descriptor)) closeSync(descriptor);
  const isRevival = !process.argv.includes('--be-host');
  if (isRevival) loadNodePtyFrom(manifest.files.pty, manifest.ptyFolder);
  return {
    ...manifest,
    isRevival,
    key: Buffer.from(given.KEY, 'hex'),
    keeper: Number(given.PID),
    crashes: Number(given.CRASHES),
    fellBack: given.FELL_BACK === 'yes',
  };
}

/** Undefined in a host that a client has started. */
export const inherited = receive();
