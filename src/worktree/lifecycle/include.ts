import { constants } from 'node:fs';
import { copyFile, lstat, mkdir, readlink, symlink } from 'node:fs/promises';
import { codeOf, UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { fromRaw, onDisk, parentsOf } from '../git/raw-path.ts';
import { Git, GitFailure, type InProject } from '../git/runner.ts';

async function ignoredAmong(git: Git, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  try {
    // `./` keeps a name that starts with a colon from being read as pathspec magic.
    const relative = paths.map((path) => `./${path}`);
    return (await git.records(['check-ignore', '-z', '--stdin'], relative)).map((path) => path.slice(2));
  } catch (error) {
    if (error instanceof GitFailure && error.message.endsWith('exit status 1')) return [];
    throw error;
  }
}

/** Something is there already, or the way there leads through a link, which could point anywhere. */
async function isObstructed(worktree: string, raw: string): Promise<boolean> {
  const find = (path: string) => lstat(onDisk(worktree, path)).catch(() => undefined);
  for (const parent of parentsOf(raw)) {
    const stats = await find(parent.slice(0, -1));
    if (!stats?.isDirectory()) return stats !== undefined;
  }
  return (await find(raw)) !== undefined;
}

async function copy(root: string, worktree: string, raw: string): Promise<void> {
  const [from, to] = [onDisk(root, raw), onDisk(worktree, raw)];
  try {
    await mkdir(onDisk(worktree, parentsOf(raw).at(-1) ?? ''), { recursive: true });
    if ((await lstat(from)).isSymbolicLink()) await symlink(await readlink(from, 'buffer'), to);
    else await copyFile(from, to, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
  } catch (error) {
    throw new UserError(
      `Cannot copy ${visibleText(fromRaw(raw))} (${codeOf(error)}). Check its permissions and the disk, or take it out of .worktreeinclude.`,
    );
  }
}

/**
 * Copies the main checkout's ignored files that match these gitignore patterns. It never overwrites, and leaves out
 * what the worktree's own branch does not ignore, as that would end up in a commit.
 */
export async function copyIncluded(
  request: InProject & { path: string; patterns: string[] },
): Promise<{ copied: string[]; notIgnored: string[] }> {
  const { root, path, patterns } = request;
  const [main, worktree] = await Promise.all([Git.open({ ...request, path: root }), Git.open(request)]);
  const excludes = patterns.map((pattern) => `--exclude=${pattern}`);
  const matching = await main.records(['ls-files', '-z', '--others', '--ignored', ...excludes]);
  const wanted: string[] = [];
  // What ends in a slash is a repository of its own, such as another worktree.
  for (const raw of await ignoredAmong(main, matching))
    if (!raw.endsWith('/') && !(await isObstructed(path, raw))) wanted.push(raw);
  const safe = new Set(await ignoredAmong(worktree, wanted));
  for (const raw of safe) await copy(root, path, raw);
  return { copied: [...safe].map(fromRaw), notIgnored: wanted.filter((raw) => !safe.has(raw)).map(fromRaw) };
}
