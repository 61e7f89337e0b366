import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { SUBMODULE } from './objects.ts';
import { fromRaw } from './raw-path.ts';
import type { Git } from './runner.ts';
import { parseConfig } from './settings.ts';

export interface Submodule {
  name: string;
  path: string;
  url: string;
  commit: string;
  /** `.gitmodules` says that it is not to be checked out unasked. */
  optional: boolean;
}

export const isCheckedOut = (git: Git, path: string): boolean => existsSync(join(git.path, path, '.git'));

/** The name becomes a folder in the git directory, so it must not lead out of that, or into another submodule's. */
const isSafe = (name: string, names: string[]): boolean =>
  name.split(/[/\\]/).every((part) => !['', '.', '..'].includes(part)) &&
  !names.some((other) => name.toLowerCase().startsWith(`${other.toLowerCase()}/`));

/** The submodules that are both in a checkout's index and in its `.gitmodules`. */
export async function submodulesOf(git: Git): Promise<Submodule[]> {
  if (!existsSync(join(git.path, '.gitmodules'))) return [];
  const listing = await git.textOrNull([
    'config',
    '--file=.gitmodules',
    '--no-includes',
    '--list',
    '--show-scope',
    '-z',
  ]);
  const settings = new Map(parseConfig(listing ?? '').map(({ key, value }) => [key, value]));
  const names = [...settings.keys()].flatMap((key) => /^submodule\.(.*)\.path$/s.exec(key)?.[1] ?? []);
  const links = (await git.records(['ls-files', '-z', '--stage'])).filter((record) => record.startsWith(SUBMODULE));
  return links.flatMap((record) => {
    const path = fromRaw(record.slice(record.indexOf('\t') + 1));
    const name = names.find((each) => settings.get(`submodule.${each}.path`) === path);
    if (name === undefined || !isSafe(name, names)) return [];
    const [url = '', update] = ['url', 'update'].map((key) => settings.get(`submodule.${name}.${key}`));
    return { name, path, url, commit: record.split(' ')[1] ?? '', optional: update === 'none' };
  });
}

/** The checked-out submodules, each with the user's copy of it, if they have one. */
export async function withUsersCopies(git: Git, users: Git | undefined) {
  const known = users ? (await submodulesOf(users)).filter(({ path }) => isCheckedOut(users, path)) : [];
  return (await submodulesOf(git))
    .filter(({ path }) => isCheckedOut(git, path))
    .map((submodule) => {
      const theirs = known.find(({ name }) => name === submodule.name);
      return { ...submodule, source: users && theirs && join(users.path, theirs.path) };
    });
}

/** Keeps a submodule's commit from being pruned. A removal does not count such a commit as work. */
export const keepCommit = (git: Git, commit: string): Promise<string> =>
  git.text(['update-ref', `refs/canopy-kept/${commit}`, commit]);
