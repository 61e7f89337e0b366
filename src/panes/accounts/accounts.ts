// An account is a folder under canopy's state that panes get as their HOME.
import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { NO_ACCOUNT } from '../../protocol/pane-info.ts';
import { codeOf, UserError } from '../../store/errors.ts';
import { nearest } from '../../store/nearest.ts';
import { paths } from '../../store/paths.ts';

const NAME = /^[\p{L}\p{N}][\p{L}\p{N}\p{M}_.@+-]{0,63}$/u;

const folder = join(paths.state, 'accounts');

export const homeOf = (name: string): string => join(folder, name);

export async function accountNames(): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  return entries.flatMap((entry) => (entry.isDirectory() && NAME.test(entry.name) ? entry.name : [])).sort();
}

export async function existingHome(name: string): Promise<string> {
  const names = await accountNames();
  if (names.includes(name)) return homeOf(name);
  const meant = nearest(name, names);
  const remedy = meant ? `Did you mean "${meant}"?` : `"canopy account add ${name}" makes it.`;
  throw new UserError(`There is no account "${name}". ${remedy}`);
}

export async function addAccount(name: string): Promise<void> {
  if (name === NO_ACCOUNT) throw new UserError(`"${NO_ACCOUNT}" stands for your real home. Choose another name.`);
  if (!NAME.test(name)) {
    throw new UserError(
      `"${name}" cannot name an account. Use up to 64 letters, digits and _ . @ + -, beginning with a letter or digit.`,
    );
  }
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await mkdir(homeOf(name), { mode: 0o700 }).catch((error) => {
    if (codeOf(error) !== 'EEXIST') throw error;
    throw new UserError(`The account "${name}" exists already. Use it with "canopy new --account ${name}".`);
  });
}

/** Deletes the account's folder. Its links into the real home are removed, but their targets stay. */
export const removeAccount = async (name: string): Promise<void> => rm(await existingHome(name), { recursive: true });
