// What git gives the user's checkout and would not give a linked worktree: settings that depend on the checkout's
// path, and the keys that filters keep in its git directory.
import { existsSync } from 'node:fs';
import { mkdir, readdir, rm, symlink, writeFile } from 'node:fs/promises';
import { basename, isAbsolute, join, relative, resolve } from 'node:path';
import { configText } from '../git/isolation.ts';
import { withMutex } from '../git/mutex.ts';
import type { Git } from '../git/runner.ts';
import type { Setting } from '../git/settings.ts';
import { setText } from '../store/store.ts';

/** Who the user is to git: in a commit, in its signature and to a remote. */
const IDENTITY = /^((user|author|committer|gpg)\..*|(commit|tag)\.gpgsign|core\.sshcommand|credential\..*username)$/s;

/** In the common git directory, beside the config that includes it. */
const SETTINGS_FOLDER = 'canopy-settings';

/** Each value of these counts, and not only the last. */
const LIST = /\.((push)?insteadof|helper|extraheader|event|fetch|push|pushoption)$/;
/** What decides how a file is checked out. */
const CONTENT = /^(core\.(autocrlf|eol|symlinks|attributesfile)$|filter\.)/;

const times = (git: Git, { key, value }: Setting) =>
  git.config.filter((entry) => entry.key === key && entry.value === value).length;

/** The settings in force that git finds in a checkout by the path that was typed, and not by its real path. */
export const settingsByPath = (typed: Git, real: Git): Setting[] =>
  typed.config.filter(
    (entry) =>
      !/^include(if)?\./.test(entry.key) &&
      times(typed, entry) > times(real, entry) &&
      (LIST.test(entry.key) || typed.setting(entry.key) === entry.value),
  );

export const withContentSettings = (git: Git, settings: Setting[]): Git =>
  settings.reduce((result, { key, value }) => (CONTENT.test(key) ? result.withSetting(key, value) : result), git);

/** The identity in force in one checkout, as far as it comes from files that the other does not read. */
export function identityLacking(from: Git, to: Git): Setting[] {
  const inForce = new Map(from.config.map((entry) => [entry.key, entry]));
  return [...inForce.values()].filter(
    (entry) =>
      IDENTITY.test(entry.key) && to.setting(entry.key) !== entry.value && times(from, entry) > times(to, entry),
  );
}

/** A relative hooks folder that is not among the checkout's files, such as `.git/hooks`, is lost to a worktree. */
function hooksLacking(from: Git): Setting[] {
  const setting = from.setting('core.hookspath');
  if (!setting || isAbsolute(setting) || setting.startsWith('~')) return [];
  const folder = resolve(from.path, setting);
  return /^\.(\.|git)(\/|$)/.test(relative(from.path, folder)) ? [{ key: 'core.hookspath', value: folder }] : [];
}

/** Call before the worktree's config is read: an earlier worktree of the same name may have left settings. */
export const forgetSettings = ({ common, own }: Git['directories']): Promise<void> =>
  rm(join(common, SETTINGS_FOLDER, 'worktrees', basename(own)), { force: true });

/**
 * They go into a file that the repository's config includes for this worktree alone, so they hold for every git that
 * runs there. Where nothing is lacking, as is usual, nothing is written.
 */
export async function inheritSettings(from: Git, worktree: Git, byPath: Setting[]): Promise<void> {
  const settings = [...byPath, ...identityLacking(from, worktree), ...hooksLacking(from)];
  if (settings.length === 0) return;
  const { common, own } = worktree.directories;
  const folder = join(common, SETTINGS_FOLDER);
  await withMutex(folder, async () => {
    await mkdir(join(folder, 'worktrees'), { recursive: true });
    await writeFile(join(folder, 'worktrees', basename(own)), configText(settings));
    const includes = (await readdir(join(folder, 'worktrees'))).map((name) => ({
      key: `includeIf.gitdir:**/worktrees/${name}.path`,
      value: `worktrees/${name}`,
    }));
    setText(join(folder, 'config'), configText(includes));
    const file = `${SETTINGS_FOLDER}/config`;
    if (worktree.config.some(({ key, value }) => key === 'include.path' && value === file)) return;
    await worktree.text(['config', '--local', '--replace-all', 'include.path', file, `^${file}$`]);
  });
}

/** What git, Git LFS and canopy keep in a git directory. */
const NOT_A_KEY =
  /^([A-Z_]+(\..*)?|.*\.(lock|pid|log)|(canopy|config|index|sharedindex|rebase-|fsmonitor|packed-refs).*|branches|commondir|description|gitdir|hooks|info|lfs|locked|logs|modules|objects|refs|reftable|remotes|rr-cache|sequencer|shallow|worktrees)$/;

/** A filter such as git-crypt looks for its key in the git directory of the checkout that it runs in. */
export async function linkFilterKeys(from: Git, to: Git): Promise<void> {
  if (to.filters.every(({ key, value }) => value === '' || key.startsWith('filter.lfs.'))) return;
  const { own } = to.directories;
  for (const folder of new Set([from.directories.own, from.directories.common])) {
    for (const name of await readdir(folder)) {
      const source = join(folder, name);
      // A bare repository may have its checkouts inside it.
      if (NOT_A_KEY.test(name) || existsSync(join(own, name)) || existsSync(join(source, '.git'))) continue;
      await symlink(relative(own, source), join(own, name));
    }
  }
}
