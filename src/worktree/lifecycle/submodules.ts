// A new worktree's submodules. Each starts from the copy in the user's checkout, so it needs no network and has their
// unpushed commits. `git submodule update` is not used, as it would run what a submodule's config names.
import { existsSync } from 'node:fs';
import { appendFile, cp, mkdir, readdir, realpath, rm, writeFile } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { messageOf, UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { connected, FETCH } from '../git/fetch.ts';
import { configText, isolated } from '../git/isolation.ts';
import { lookUp } from '../git/objects.ts';
import { Git, type InProject, type InWorktree, SLOW_TIMEOUT_MS } from '../git/runner.ts';
import type { Setting } from '../git/settings.ts';
import { isCheckedOut, type Submodule, submodulesOf } from '../git/submodules.ts';
import { share } from '../store/borrow.ts';
import { checkOut } from './check-out.ts';
import { identityLacking, linkFilterKeys } from './inherit.ts';

/** Settings that describe one git directory or its branches, and not the project. */
const NOT_COPIED =
  /^(core\.(worktree|bare|repositoryformatversion|sparse.*)|extensions\.(?!partialclone).*|(include|includeif|branch)\..*)$/s;

interface Wanted extends Submodule {
  /** Where it is checked out for the user, if it is. */
  source: string | undefined;
}

/** Those that the user has checked out, and those that only this branch has. One that they left empty stays so. */
export async function submodulesToFill(git: Git, users: Git | undefined): Promise<Wanted[]> {
  const empty = (await submodulesOf(git)).filter(({ path }) => !isCheckedOut(git, path));
  const known = users && empty.length > 0 ? await submodulesOf(users) : [];
  return empty.flatMap((submodule): Wanted[] => {
    const theirs = known.find(({ name }) => name === submodule.name);
    if (!users || !theirs) return submodule.optional ? [] : [{ ...submodule, source: undefined }];
    return isCheckedOut(users, theirs.path) ? [{ ...submodule, source: join(users.path, theirs.path) }] : [];
  });
}

/** As in git, an address that starts with `./` or `../` is relative to the remote of the repository around it. */
function addressOf(parent: Git, { name, url }: Submodule): string {
  const chosen = parent.setting(`submodule.${name}.url`) ?? url;
  if (!/^\.\.?\//.test(chosen)) return chosen;
  let base = (parent.setting('remote.origin.url') ?? parent.path).replace(/\/+$/, '');
  for (const part of chosen.split('/')) {
    if (part === '..') base = base.replace(/\/[^/:]*$|(?<=:)[^/:]*$/, '');
    else if (part && part !== '.') base += base.endsWith(':') ? part : `/${part}`;
  }
  return base;
}

/** Gives a repository another's objects, as hard links. */
async function shareObjects(source: Git, git: Git): Promise<void> {
  const [from, to] = [source.directories.common, git.directories.common];
  for (const folder of ['objects', 'lfs/objects']) {
    const entries = await readdir(join(from, folder), { recursive: true, withFileTypes: true }).catch(() => []);
    for (const entry of entries.filter((each) => each.isFile())) {
      const name = relative(from, join(entry.parentPath, entry.name));
      // Unlike an object, what is in `info` may be changed in place.
      if (!name.startsWith('objects/info/')) share(join(from, name), join(to, name));
    }
  }
}

/** Gives a new repository another's objects, remote branches, tags and hooks. */
async function copyRepository(source: Git, git: Git): Promise<void> {
  const [from, to] = [source.directories.common, git.directories.common];
  await shareObjects(source, git);
  for (const name of ['shallow', 'hooks', 'info/exclude', 'info/attributes', 'objects/info/alternates'])
    if (existsSync(join(from, name))) await cp(join(from, name), join(to, name), { recursive: true });
  const format = '--format=%(if)%(symref)%(then)%(else)update %(refname) %(objectname)%(end)';
  await git.lines(['update-ref', '--stdin'], await source.lines(['for-each-ref', format, 'refs/remotes', 'refs/tags']));
}

async function fetchCommit(git: Git, commit: string, isUsersAddress: boolean): Promise<void> {
  // As in git, a path that only .gitmodules names is not followed unless the user allows it.
  const allowsFiles = git.config.some(
    ({ key, value, fromRepository }) => !fromRepository && /^protocol\.(file\.)?allow$/.test(key) && value === 'always',
  );
  const protocols = isUsersAddress || allowsFiles ? undefined : 'git:http:https:ssh';
  const remotes = git.config.flatMap(({ key }) => /^remote\.(.*)\.url$/s.exec(key)?.[1] ?? []);
  const remote = remotes.includes('origin') ? 'origin' : (remotes[0] ?? 'origin');
  const format = '--format=update %(refname) %(objectname)';
  const before = await git.lines(['for-each-ref', format, 'refs/remotes']);
  const after = await isolated(git, async (inside, directory) => {
    // With these, only what is new is fetched.
    await inside.lines(['update-ref', '--stdin'], before);
    const online = connected(inside, directory, protocols);
    const fetch = (what: string) => online.text([...FETCH, '--', remote, what], { timeoutMs: SLOW_TIMEOUT_MS });
    await fetch(`+refs/heads/*:refs/remotes/${remote}/*`);
    if (!(await lookUp(inside, [commit]))[0]) await fetch(commit);
    return inside.lines(['for-each-ref', format, 'refs/remotes']);
  });
  await git.lines(['update-ref', '--stdin'], after);
}

/** Gets a commit that a submodule lacks from the user's copy, or else from its remote. */
export async function obtainCommit(git: Git, commit: string, source: Git | undefined): Promise<void> {
  const isThere = async () => (await isolated(git, (offline) => lookUp(offline, [commit])))[0];
  if (await isThere()) return;
  if (source) await shareObjects(source, git);
  if (!(await isThere())) await fetchCommit(git, commit, source !== undefined);
}

async function fill(where: InWorktree, parent: Git, wanted: Wanted, directory: string): Promise<void> {
  const { commit } = wanted;
  const path = join(parent.path, wanted.path);
  const open = () => Git.open({ ...where, path });
  const source = wanted.source === undefined ? undefined : await Git.open({ ...where, path: wanted.source });
  const configure = (settings: Setting[]) => appendFile(join(directory, 'config'), configText(settings));

  await mkdir(dirname(directory), { recursive: true });
  const format = `--object-format=${commit.length === 64 ? 'sha256' : 'sha1'}`;
  await parent.text(['init', '--quiet', format, `--separate-git-dir=${directory}`, path]);
  await writeFile(join(path, '.git'), `gitdir: ${relative(path, directory)}\n`);
  await configure([
    { key: 'core.worktree', value: relative(directory, path) },
    ...(source?.config.filter(({ key, fromRepository }) => fromRepository && !NOT_COPIED.test(key)) ?? [
      { key: 'remote.origin.url', value: addressOf(parent, wanted) },
      { key: 'remote.origin.fetch', value: '+refs/heads/*:refs/remotes/origin/*' },
    ]),
  ]);
  const git = await open();
  await configure(identityLacking(source ?? parent, git));
  if (source) {
    await copyRepository(source, git);
    await linkFilterKeys(source, git);
  }
  const [found] = await isolated(git, (offline) => lookUp(offline, [commit]));
  if (!found) await fetchCommit(git, commit, source !== undefined);
  // The second ref tells the commit that it started from, which may be on no remote, from work that was done in it.
  await git.lines(
    ['update-ref', '--no-deref', '--stdin'],
    [`update HEAD ${commit}`, `update refs/canopy/start ${commit}`],
  );
  await checkOut(git);
}

export async function fillAll(where: InWorktree, usersPath: string | undefined): Promise<string[]> {
  const git = await Git.open(where);
  const users = usersPath === undefined ? undefined : await Git.open({ ...where, path: usersPath });
  const filled: string[] = [];
  for (const wanted of await submodulesToFill(git, users)) {
    const path = join(await realpath(git.path), wanted.path);
    const directory = resolve(git.directories.own, 'modules', wanted.name);
    const isVacant = (await realpath(path).catch(() => '')) === path && (await readdir(path)).length === 0;
    // A folder is missing where a sparse checkout leaves it out. A repository that is there already may hold work.
    if (!isVacant || existsSync(directory)) continue;
    await fill(where, git, wanted, directory).catch(async (error) => {
      for (const made of [directory, path]) await rm(made, { recursive: true, force: true });
      await mkdir(path);
      throw new UserError(
        `Cannot check out the submodule ${visibleText(wanted.path)}. ${messageOf(error)}\nMend that and retry, or skip this and run "git submodule update --init --recursive" in the worktree.`,
      );
    });
    const inner = await fillAll({ ...where, path }, wanted.source);
    filled.push(wanted.path, ...inner.map((each) => `${wanted.path}/${each}`));
  }
  return filled;
}

/** Returns the paths of those that it checked out. */
export const fillSubmodules = (request: InProject & InWorktree): Promise<string[]> =>
  fillAll(request, request.checkout ?? request.root);
