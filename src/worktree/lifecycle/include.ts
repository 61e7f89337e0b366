import { lstat, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { fromRaw, onDisk, parentsOf, toRaw } from '../git/raw-path.ts';
import { Git, GitFailure, type InProject, type InWorktree } from '../git/runner.ts';
import { isCheckedOut, submodulesOf } from '../git/submodules.ts';
import { Copier } from './copier.ts';
import { matching, matchingUnlisted } from './unlisted.ts';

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

/** The untracked paths that these options of `ls-files` match. A clone comes whole, with a final slash. */
async function untracked(git: Git, options: string[]): Promise<string[]> {
  const paths: string[] = [];
  for (const raw of await git.records(['ls-files', '-z', '--others', '--ignored', ...options])) {
    // A linked worktree cannot be copied.
    if (!raw.endsWith('/') || (await lstat(onDisk(git.path, `${raw}.git`)).catch(() => null))?.isDirectory())
      paths.push(raw);
  }
  return paths;
}

interface Outcome {
  copied: string[];
  notIgnored: string[];
}

const withoutSlash = (raw: string): string => raw.replace(/\/$/, '');

/** A folder's path has a final slash, since git cannot see what is not in the worktree yet. */
async function copyIgnored(main: Git, worktree: Git, paths: string[]): Promise<Outcome> {
  const wanted: string[] = [];
  for (const raw of await ignoredAmong(main, [...new Set(paths)]))
    if (!(await isObstructed(worktree.path, withoutSlash(raw)))) wanted.push(raw);
  const copier = new Copier(main.path, worktree.path, wanted.map(withoutSlash));
  // A folder may ignore itself, as husky's and a virtual environment do, so those rules have to be there first.
  const rules = new Set(wanted.filter((raw) => basename(raw) === '.gitignore'));
  for (const raw of rules) await copier.copy(withoutSlash(raw));
  const safe = new Set(await ignoredAmong(worktree, wanted));
  for (const raw of rules) if (!safe.has(raw)) await rm(onDisk(worktree.path, raw), { recursive: true });
  for (const raw of safe) if (!rules.has(raw)) await copier.copy(withoutSlash(raw));
  return { copied: [...safe].map(fromRaw), notIgnored: wanted.filter((raw) => !safe.has(raw)).map(fromRaw) };
}

type Request = InProject & InWorktree;

const openBoth = (request: Request, folder = '') =>
  Promise.all([
    Git.open({
      ...request,
      path: join(request.checkout ?? request.root, folder),
      env: { ...request.env, ...(request.typedPath && { PWD: join(request.typedPath, folder) }) },
    }),
    Git.open({ ...request, path: join(request.path, folder) }),
  ]);

/**
 * Copies the ignored files of the user's checkout that match these gitignore patterns. It never overwrites, and leaves
 * out what the worktree's own branch does not ignore, as that would end up in a commit.
 */
export async function copyIncluded(request: Request & { patterns: string[] }): Promise<Outcome> {
  const [main, worktree] = await openBoth(request);
  const excludes = request.patterns.map((pattern) => `--exclude=${pattern}`);
  const found = await Promise.all([untracked(main, excludes), matchingUnlisted(main, excludes)]);
  let { copied, notIgnored } = await copyIgnored(main, worktree, found.flat());

  const copyInSubmodules = async (around: Git, prefix: string): Promise<void> => {
    for (const { path } of await submodulesOf(around)) {
      const folder = prefix + path;
      if (!isCheckedOut(main, folder) || !isCheckedOut(worktree, folder)) continue;
      const [from, to] = await openBoth(request, folder);
      const start = toRaw(`${folder}/`);
      const ignored = (await untracked(from, ['--exclude-standard'])).map((raw) => start + raw);
      const listed = (await matching(main, excludes, ignored)).map((raw) => raw.slice(start.length));
      const inner = await copyIgnored(from, to, listed);
      copied = [...copied, ...inner.copied.map((name) => `${folder}/${name}`)];
      notIgnored = [...notIgnored, ...inner.notIgnored.map((name) => `${folder}/${name}`)];
      await copyInSubmodules(to, `${folder}/`);
    }
  };
  await copyInSubmodules(worktree, '');
  return { copied, notIgnored };
}

/** Copies the ignored files of a hooks folder, without which git would let the worktree's commits past the hooks. */
export async function copyHooks(request: Request & { folder: string }): Promise<void> {
  const [main, worktree] = await openBoth(request);
  await copyIgnored(main, worktree, await untracked(main, ['--exclude=*', '--', `:(literal)${request.folder}`]));
}
