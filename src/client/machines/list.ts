// The machines that the user has added. Each has a file of its own, so that two commands never undo each other.
import { mkdirSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { UserError } from '../../store/errors.ts';
import { nearest } from '../../store/nearest.ts';
import { paths } from '../../store/paths.ts';
import { markFolder } from '../../store/state-folder.ts';
import { type Format, StoredFile } from '../../store/stored-file.ts';

export interface MachineRecord {
  name: string;
  /** As ssh takes it: an alias from its config, `user@host` or `ssh://user@host:port`. */
  destination: string;
}

type Warn = (message: string) => void;

const NAME = /^\w[\w.@-]{0,62}$/;
/** ssh would take a leading dash for an option, and may hand the rest to a ProxyCommand's shell. */
const DESTINATION = /^(?!-)[\p{L}\p{N}_.@:/%+=[\]\\-]{1,255}$/u;

const FORMAT: Format<{ destination: string }> = {
  version: 1,
  schema: z.object({ destination: z.string().regex(DESTINATION) }),
};

const fileOf = (name: string) => join(paths.sshMachines, `${name}.json`);

async function names(): Promise<string[]> {
  const files = await readdir(paths.sshMachines).catch(() => []);
  const found = files.flatMap((file) => /^(.*)\.json$/.exec(file)?.[1] ?? []);
  return found.filter((name) => NAME.test(name)).sort();
}

export function checkRecord({ name, destination }: MachineRecord): void {
  if (!NAME.test(name))
    throw new UserError(
      `"${name}" cannot name a machine. Use letters, digits, dots and dashes, and give the address after the name: ` +
        'canopy machine add box ssh://me@example.com:2222',
    );
  if (!DESTINATION.test(destination))
    throw new UserError(
      `"${destination}" is no ssh destination. Give a host, user@host or ssh://user@host:port. Options go in ~/.ssh/config.`,
    );
}

/** In the order of their names. One whose file cannot be read is left out, with a warning. */
export async function listMachines(warn: Warn): Promise<MachineRecord[]> {
  const load = async (name: string) => {
    const stored = await new StoredFile(fileOf(name), FORMAT, warn).load();
    return stored ? [{ name, ...stored }] : [];
  };
  return (await Promise.all((await names()).map(load))).flat();
}

function noSuchMachine(name: string, known: string[]): UserError {
  const meant = nearest(name, known);
  const advice = meant ? `Did you mean "${meant}"?` : `"canopy machine add ${name}" adds it.`;
  return new UserError(`There is no machine "${name}". ${advice}`);
}

export async function machineNamed(name: string, warn: Warn): Promise<MachineRecord> {
  const found = (await listMachines(warn)).find((each) => each.name === name);
  if (!found) throw noSuchMachine(name, await names());
  return found;
}

export async function saveMachine({ name, destination }: MachineRecord): Promise<void> {
  mkdirSync(paths.state, { recursive: true, mode: 0o700 });
  markFolder(paths.state);
  let trouble = '';
  const file = new StoredFile(fileOf(name), FORMAT, (message) => {
    trouble = message;
  });
  // Loading protects a file that a newer canopy has written.
  await file.load();
  if (!(await file.save({ destination }))) throw new UserError(trouble);
}

export async function forgetMachine(name: string): Promise<void> {
  const known = await names();
  if (!known.includes(name)) throw noSuchMachine(name, known);
  await rm(fileOf(name));
}
