import { constants } from 'node:fs';
import { copyFile, lstat, mkdir, readdir, readlink, rm, stat, symlink } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { codeOf, UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { fromRaw, onDisk, parentsOf, toRaw } from '../git/raw-path.ts';
import { Git, GitFailure, type InProject, type InWorktree } from '../git/runner.ts';
import { matchingUnlisted } from './unlisted.ts';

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

const bytes = (raw: string): Buffer => Buffer.from(raw, 'latin1');
const isThere = async (path: Buffer): Promise<boolean> => (await lstat(path).catch(() => null)) !== null;

/** Copies from the user's checkout to a worktree. Its paths are raw, and relative to the top of either. */
class Copier {
  constructor(
    private readonly from: string,
    private readonly to: string,
    /** What is being copied, with the folders that hold it. */
    private readonly arriving: Set<string>,
  ) {}

  async copy(raw: string): Promise<void> {
    try {
      for (const parent of parentsOf(raw)) await this.makeFolder(parent);
      await this.copyEntry(raw);
    } catch (error) {
      throw new UserError(
        `Cannot copy ${visibleText(fromRaw(raw))} (${codeOf(error)}). Check its permissions and the disk, or take it out of .worktreeinclude.`,
      );
    }
  }

  /** A private folder stays private. */
  private async makeFolder(raw: string): Promise<void> {
    if (await isThere(onDisk(this.to, raw))) return;
    await mkdir(onDisk(this.to, raw), { mode: (await stat(onDisk(this.from, raw))).mode | 0o700 });
  }

  private async copyEntry(raw: string): Promise<void> {
    const [from, to] = [onDisk(this.from, raw), onDisk(this.to, raw)];
    const found = await lstat(from);
    if (found.isFile()) return copyFile(from, to, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
    if (found.isSymbolicLink()) return symlink(bytes(await this.linkTarget(raw)), to);
    // A pipe or a socket, such as the `.env` that a password manager serves, is of use only as the original.
    if (!found.isDirectory()) return symlink(from, to);
    await this.makeFolder(raw);
    for (const name of await readdir(from, 'latin1')) await this.copyEntry(`${raw}/${name}`);
  }

  /** A link leads to the worktree's own version of its target if there is one, and otherwise to where it did. */
  private async linkTarget(raw: string): Promise<string> {
    const written = await readlink(onDisk(this.from, raw), 'latin1');
    const top = toRaw(this.from);
    const target = resolve(top, dirname(raw), written);
    const inside = relative(top, target);
    if (`${inside}/`.startsWith('../')) return isAbsolute(written) ? written : target;
    const isOwn =
      this.arriving.has(inside) ||
      (await isThere(onDisk(this.to, inside))) ||
      // What is not in the checkout either is yet to be built, and a link within a copied folder needs no change.
      !(await isThere(bytes(target))) ||
      parentsOf(raw).some((folder) => this.arriving.has(`${folder}.git`) && inside.startsWith(folder));
    if (!isOwn) return target;
    const leavesOnTheWay = isAbsolute(written) || join(dirname(raw), written).startsWith('../');
    return leavesOnTheWay ? relative(dirname(join(top, raw)), target) || '.' : written;
  }
}

/** Git lists a repository within the checkout with a final slash. A linked worktree is not one that can be copied. */
async function clonesAndFiles(top: string, listed: string[]): Promise<string[]> {
  const paths: string[] = [];
  for (const raw of listed) {
    if (!raw.endsWith('/')) paths.push(raw);
    else if ((await lstat(onDisk(top, `${raw}.git`)).catch(() => null))?.isDirectory()) paths.push(raw.slice(0, -1));
  }
  return paths;
}

interface Outcome {
  copied: string[];
  notIgnored: string[];
}

/** With a `folder`, it looks no further than that. */
async function copyIgnored(request: InProject & InWorktree, patterns: string[], folder?: string): Promise<Outcome> {
  const { root, checkout = root, path } = request;
  const [main, worktree] = await Promise.all([Git.open({ ...request, path: checkout }), Git.open(request)]);
  const excludes = patterns.map((pattern) => `--exclude=${pattern}`);
  const within = folder ? [`:(literal)${folder}`] : [];
  const [listed, unlisted] = await Promise.all([
    main.records(['ls-files', '-z', '--others', '--ignored', ...excludes, '--', ...within]),
    folder ? [] : matchingUnlisted(main, excludes),
  ]);
  const matching = new Set([...(await clonesAndFiles(checkout, listed)), ...unlisted]);
  const wanted: string[] = [];
  for (const raw of await ignoredAmong(main, [...matching])) if (!(await isObstructed(path, raw))) wanted.push(raw);
  const clones = listed.filter((raw) => raw.endsWith('/')).map((raw) => `${raw}.git`);
  const folders = wanted.flatMap(parentsOf).map((parent) => parent.slice(0, -1));
  const copier = new Copier(checkout, path, new Set([...wanted, ...folders, ...clones]));

  // A folder may ignore itself, as husky's and a virtual environment do, so those rules have to be there first.
  const rules = new Set(wanted.filter((raw) => basename(raw) === '.gitignore'));
  for (const raw of rules) await copier.copy(raw);
  // Git cannot see that what is not there yet is a folder.
  const asked: string[] = [];
  for (const raw of wanted) asked.push((await lstat(onDisk(checkout, raw))).isDirectory() ? `${raw}/` : raw);
  const safe = new Set((await ignoredAmong(worktree, asked)).map((raw) => raw.replace(/\/$/, '')));
  for (const raw of rules) if (!safe.has(raw)) await rm(onDisk(path, raw));
  for (const raw of safe) if (!rules.has(raw)) await copier.copy(raw);
  return { copied: [...safe].map(fromRaw), notIgnored: wanted.filter((raw) => !safe.has(raw)).map(fromRaw) };
}

/**
 * Copies the ignored files of the user's checkout that match these gitignore patterns. It never overwrites, and leaves
 * out what the worktree's own branch does not ignore, as that would end up in a commit.
 */
export const copyIncluded = (request: InProject & InWorktree & { patterns: string[] }): Promise<Outcome> =>
  copyIgnored(request, request.patterns);

/** Copies the ignored files of a hooks folder, without which git would let the worktree's commits past the hooks. */
export const copyHooks = (request: InProject & InWorktree & { folder: string }): Promise<Outcome> =>
  copyIgnored(request, ['*'], request.folder);
