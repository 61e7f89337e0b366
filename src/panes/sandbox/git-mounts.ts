// The least of a repository that a linked worktree must write in order to commit on its branch.
import { lstat, mkdir, open, readFile, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { UserError } from '../../store/errors.ts';

export interface Checkout {
  path: string;
  /** The branch that it may commit on. */
  branch: string;
  base: string;
}

/**
 * A file that keeps a folder of refs from being empty. Git would remove an empty one, and the mount with it. Git
 * ignores this name.
 */
const FOLDER_KEEPER = 'canopy-sandbox.lock';

async function ensureFile(path: string): Promise<string> {
  await mkdir(dirname(path), { recursive: true });
  await open(path, 'wx').then(
    (file) => file.close(),
    () => {},
  );
  return path;
}

async function ensureFolder(path: string): Promise<string> {
  await mkdir(path, { recursive: true });
  return path;
}

async function gitFolderOf(worktree: string): Promise<string> {
  const pointer = async (file: string) =>
    realpath(resolve(dirname(file), (await readFile(file, 'utf8')).replace(/^gitdir: |\r?\n$/g, '')));
  try {
    const own = await pointer(join(worktree, '.git'));
    const pointsBack = (await pointer(join(own, 'gitdir'))) === join(await realpath(worktree), '.git');
    if (pointsBack && basename(dirname(own)) === 'worktrees') return own;
  } catch {
    // The refusal below covers it.
  }
  throw new UserError(`${worktree}/.git does not lead to a linked worktree. Run "git worktree repair" there.`);
}

/** Git locks a ref through its directory, so everything in that directory becomes writable. */
function branchFolder({ branch, base }: Checkout): string {
  const folder = dirname(branch);
  if (folder !== '.' && !base.replace(/^refs\/heads\//, '').startsWith(`${folder}/`)) return folder;
  throw new UserError(
    `To commit on "${branch}", a sandbox would also have to be able to write "${base}" beside it. ` +
      `Give it a branch in a directory of its own, such as --branch sandbox/${basename(branch)}/work.`,
  );
}

/**
 * Refuses a path with a link in it. An earlier sandbox could have left one, so that its target would be made writable.
 */
async function withoutLinks(top: string, folder: string): Promise<string> {
  let path = top;
  for (const name of folder.split('/')) {
    path = join(path, name);
    if ((await lstat(path).catch(() => undefined))?.isSymbolicLink())
      throw new UserError(`${path} is a symbolic link, which git never makes there. Remove it.`);
  }
  return path;
}

export async function gitMounts(checkout: Checkout): Promise<{ common: string; args: string[] }> {
  const own = await gitFolderOf(checkout.path);
  const common = dirname(dirname(own));
  if (await stat(join(common, 'reftable')).catch(() => undefined)) {
    throw new UserError(
      'This repository keeps every branch in one reftable, so a sandbox cannot be held to its own. ' +
        'Convert it with "git refs migrate --ref-format=files", or leave out the sandbox.',
    );
  }
  const refs = await withoutLinks(await realpath(join(common, 'refs/heads')), branchFolder(checkout));
  await ensureFile(join(refs, FOLDER_KEEPER));
  const write = (path: string) => ['--bind', path, path];
  const read = (path: string) => ['--ro-bind', path, path];
  // `git gc` replaces reflogs, which would take a mount in the real folder away, and with it the means to commit.
  const reflog = (path: string) => ['--tmpfs', dirname(path), ...write(path), '--remount-ro', dirname(path)];
  const args = [
    ...[checkout.path, own, refs, join(common, 'objects')].flatMap(write),
    ...['--bind-try', join(common, 'lfs'), join(common, 'lfs')],
    // These say which config and hooks apply, so whoever writes them chooses what the user's git runs.
    ...[join(checkout.path, '.git'), join(own, 'commondir'), join(own, 'gitdir')].flatMap(read),
    ...read(await ensureFile(join(own, 'config.worktree'))),
    ...read(await ensureFolder(join(own, 'modules'))),
    ...read(await ensureFolder(join(common, 'objects/info'))),
    ...read(await ensureFolder(join(common, 'objects/pack'))),
    // Git writes these in place. Mounted singly, none can be swapped for a link to a file outside.
    ...write(await ensureFile(join(own, 'COMMIT_EDITMSG'))),
    ...reflog(await ensureFile(join(own, 'logs/HEAD'))),
    ...reflog(await ensureFile(join(common, 'logs/refs/heads', checkout.branch))),
  ];
  return { common, args };
}
