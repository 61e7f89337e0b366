// Gives a worktree's sandbox a git directory of its own, and says how to mount it. Inside, it takes the place of the
// worktree's real one, so the `.git` file and every conditional include mean the same on both sides.
import { existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { configText, lfsFolder } from '../git/isolation.ts';
import { withMutex } from '../git/mutex.ts';
import { parentsOf } from '../git/raw-path.ts';
import { Git, type InWorktree } from '../git/runner.ts';
import type { Setting } from '../git/settings.ts';
import { setText } from '../store/store.ts';
import { exchangeWithSandbox } from './exchange.ts';
import { LENT, type Pin, readAgreed, refuseLinks, type SandboxFolder, sandboxFolder } from './folder.ts';
import { ensureGitDirectory } from './git-directory.ts';
import { type Confiner, gitDirectoryMounts } from './inside.ts';
import { lendObjects } from './objects.ts';

/** What describes the real git directory, has been followed already, or may be a login. */
const NOT_SHOWN = [
  /^(include|includeif|extensions|credential|sendemail|imap|maintenance)\./,
  /^core\.(bare|worktree|repositoryformatversion|fsmonitor|splitindex|logallrefupdates|askpass)$/,
  /\.(extraheader|cookiefile|gpgsign|forcesignannotated|[\w-]*(token|password|secret|apikey))$/,
  /^url\..*:\/\/[^/]*@/,
];
const NAMES_A_FILE = ['core.excludesfile', 'core.attributesfile', 'commit.template', 'http.sslcainfo'];

export const withoutLogin = (text: string): string => text.replace(/(https?:\/\/)[^/\s]*@/g, '$1');

const shown = (settings: Setting[]): Setting[] =>
  settings
    .filter(({ key }) => !NOT_SHOWN.some((pattern) => pattern.test(key)) && key !== 'lfs.storage')
    .map(({ key, value }) => ({ key, value: withoutLogin(value) }));

function requireLinked(git: Git): void {
  const { own } = git.directories;
  const link = join(own, 'gitdir');
  const back = existsSync(link) && resolve(own, readFileSync(link, 'utf8').replace(/\r?\n$/, ''));
  const isThis = back && existsSync(back) && realpathSync(back) === join(realpathSync(git.path), '.git');
  if (isThis && basename(dirname(own)) === 'worktrees') return;
  throw new UserError(
    `${visibleText(git.path)}/.git does not lead to a linked worktree. Run "git worktree repair" there.`,
  );
}

/**
 * A folder that is mounted cannot be renamed, to make way for another. That holds even under a later mount, so the
 * worktree is mounted over these again: no file could be moved or linked from one mount to another.
 */
function worktreeMounts(git: Git, pins: Pick<Pin, 'path' | 'isReadOnly'>[]): string[] {
  const inWorktree = (path: string) => resolve(git.path, path);
  const folders = pins.flatMap(({ path, isReadOnly }) => [...parentsOf(path), ...(isReadOnly ? [] : [path])]);
  const fixed = [...new Set(folders.map(inWorktree))].sort();
  const readOnly = pins.flatMap(({ path, isReadOnly }) => (isReadOnly ? inWorktree(path) : []));
  refuseLinks([...fixed, ...readOnly]);
  return [
    ...[git.path, ...(fixed.length > 0 ? [...fixed, git.path] : [])].flatMap((path) => ['--bind', path, path]),
    ...readOnly.flatMap((path) => ['--ro-bind', path, path]),
  ];
}

/** The user's git runs a hooks folder that is among the worktree's files, so a sandbox must not change it. */
async function guardHooks(git: Git, folder: SandboxFolder, hooks: string) {
  const name = hooks.slice(git.path.length + 1);
  if (!hooks.startsWith(`${git.path}/`) || name.split('/')[0] === '.git') return { pins: [], mounts: [] };
  refuseLinks([...parentsOf(name).map((parent) => resolve(git.path, parent)), hooks]);
  mkdirSync(hooks, { recursive: true });
  const pins = [{ path: name, isReadOnly: true }];
  // Husky writes this folder anew at each install, which would fail. It gets a copy that nothing outside runs.
  if (basename(hooks) !== '_') return { pins, mounts: [] };
  const copy = join(folder.top, 'hooks');
  refuseLinks([copy]);
  if (!existsSync(copy)) await cp(hooks, copy, { recursive: true, verbatimSymlinks: true });
  return { pins, mounts: ['--bind', copy, hooks] };
}

/**
 * The repository's hooks folder, as links to its entries. An entry is often a relative link to a script in the main
 * checkout, and would lead nowhere if the folder itself were mounted in another place.
 */
function repositoryHooks(git: Git) {
  const { own, common } = git.directories;
  const [source, place] = [join(common, 'hooks'), join(own, 'hooks')];
  const entries = existsSync(source) ? readdirSync(source, { withFileTypes: true }) : [];
  const scripts = entries
    .filter((entry) => entry.isSymbolicLink())
    .map(({ name }) => resolve(realpathSync(source), readlinkSync(join(source, name))))
    // A sandbox could turn a script in a worktree into a link to anything, so no further link is followed.
    .filter((path) => existsSync(path) && realpathSync(path) === path && statSync(path).isFile());
  const links = entries.flatMap(({ name }) => ['--symlink', join(source, name), join(place, name)]);
  return { readable: [source, ...scripts], mounts: ['--tmpfs', place, ...links, '--remount-ro', place] };
}

export interface SandboxGit {
  mounts: string[];
  /** The files and folders that git's settings name. */
  readable: string[];
  /** The repository, its main checkout and the folder of its worktrees. */
  hidden: string[];
  /** The user's own settings, as a file in the sandbox. */
  globalConfig: string;
  /** The branch that comes back. */
  branch: string;
}

/** `branch` counts only the first time. After that the sandbox follows the worktree. */
export async function prepareSandbox(
  request: InWorktree & { branch: string; wasSandboxed: boolean; confiner: Confiner },
): Promise<SandboxGit> {
  const git = await Git.open(request);
  requireLinked(git);
  const { own, common } = git.directories;
  const folder = sandboxFolder(own);
  const ownMounts = gitDirectoryMounts(folder, common, own);
  await withMutex(`changes in ${git.path}`, async () => {
    for (const path of [folder.borrowed, folder.settings]) mkdirSync(path, { recursive: true });
    for (const [name, isRepositorys] of [['global', false] as const, ['repository', true] as const]) {
      const settings = git.config.filter(({ fromRepository }) => fromRepository === isRepositorys);
      setText(join(folder.settings, name), configText(shown(settings)));
    }
    await ensureGitDirectory(git, request.env, folder, request.branch, request.wasSandboxed);
  });
  await exchangeWithSandbox(request);
  // The exchange follows refs and the index, and the files that a hook is to find staged are in neither.
  lendObjects(common, folder);

  const home = request.env.HOME ?? '';
  const named = (value: string) =>
    resolve(
      git.path,
      value.replace(/^~(?=\/)/, () => home),
    );
  const hooks = named(git.setting('core.hookspath') || join(common, 'hooks'));
  // A filter such as git-crypt finds its key through one of these links.
  const keys = readdirSync(own, { withFileTypes: true }).flatMap((entry) => {
    const path = join(own, entry.name);
    const isKey = entry.isSymbolicLink() && existsSync(path) && dirname(realpathSync(path)) === realpathSync(common);
    return isKey ? [[path, entry.name]] : [];
  });
  const lent = [[join(own, 'modules'), 'modules'], ...keys];
  refuseLinks(['hooks', ...lent.map(([, name = '']) => name)].map((name) => join(folder.git, name)));
  const usualHooks = repositoryHooks(git);
  const readOnly = ([source = '', name = '']: string[]) =>
    existsSync(source)
      ? ['--ro-bind', source, join(own, name)]
      : ['--tmpfs', join(own, name), '--remount-ro', join(own, name)];
  const agreed = readAgreed(own);
  const ownHooks = await guardHooks(git, folder, hooks);
  const submodules = agreed?.pins.flatMap(({ pins }) => pins) ?? [];
  const usual = ['ignore', 'attributes'].map((name) =>
    join(request.env.XDG_CONFIG_HOME || `${home}/.config`, 'git', name),
  );
  return {
    mounts: [
      ...worktreeMounts(git, [{ path: '.git', isReadOnly: true }, ...submodules, ...ownHooks.pins]),
      ...ownHooks.mounts,
      ...ownMounts,
      ...usualHooks.mounts,
      ...lent.flatMap(readOnly),
      ...['--ro-bind-try', join(lfsFolder(git), 'objects'), join(LENT.lfs, 'objects')],
    ],
    readable: [
      hooks,
      ...usualHooks.readable,
      ...usual,
      ...NAMES_A_FILE.flatMap((key) => git.setting(key) || []).map(named),
    ],
    hidden: [basename(common) === '.git' ? dirname(common) : common, dirname(git.path)],
    globalConfig: `${LENT.settings}/global`,
    branch: agreed?.branch.replace(/^refs\/heads\//, '') ?? request.branch,
  };
}
