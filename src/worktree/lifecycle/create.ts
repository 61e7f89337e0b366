import { mkdir, realpath, rm, rmdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { NewWorktree } from '../../protocol/git-facts.ts';
import { codeOf, messageOf, UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { checkoutsAround, gitDirectories } from '../git/directories.ts';
import { fetchChanges, promisors } from '../git/fetch.ts';
import { lookUp } from '../git/objects.ts';
import { Git, GitFailure, type InProject } from '../git/runner.ts';
import { mergeBase } from '../git/trees.ts';
import { findTips } from '../remote/upstream.ts';
import { checkOut } from './check-out.ts';
import { deleteBranchAt, removeEmptyFolders } from './discard.ts';
import { chooseProjectBase, remoteBranches } from './existing.ts';
import { forgetSettings, inheritSettings, linkFilterKeys, settingsByPath, withContentSettings } from './inherit.ts';
import { allWorktrees, changingWorktreeList } from './list.ts';
import { branchIsFree, requireRoomFor, sameName, validName, withSuffixes } from './names.ts';

interface Request extends InProject {
  name: string;
  base?: string;
  /** The project's own choice, for when no base is asked for. */
  usualBase?: string;
  branch?: string;
  /** The absolute folder that holds the project's worktrees. */
  directory: string;
  branchPrefix: string;
  /** Names that panes and worktrees already have. */
  taken: string[];
}

/** How to take back each step made so far, oldest first. */
type Undo = (() => Promise<unknown>)[];

export async function createWorktree(request: Request): Promise<NewWorktree> {
  const undo: Undo = [];
  try {
    const { checkout = request.root, typedPath = checkout } = request;
    const openBy = (PWD: string) => Git.open({ ...request, path: checkout, env: { ...request.env, PWD } });
    const users = await openBy(typedPath);
    const byPath = typedPath === checkout ? [] : settingsByPath(users, await openBy(checkout));
    const made = await changingWorktreeList(request.root, () => claim(users, request, undo));
    await forgetSettings(gitDirectories(made.path));
    // Opened afresh, as conditional includes can give the new worktree settings that the main checkout lacks.
    const worktree = await Git.open({ ...request, path: made.path });
    await linkFilterKeys(users, worktree);
    await checkOut(withContentSettings(worktree, byPath));
    await inheritSettings(users, worktree, byPath);
    await fetchForScans(worktree, made);
    return made;
  } catch (error) {
    await changingWorktreeList(request.root, async () => {
      for (const step of undo.reverse()) await step().catch(() => {});
    });
    if (codeOf(error) === undefined) throw error;
    throw new UserError(
      `Cannot make a worktree in ${visibleText(request.directory)} (${visibleText(messageOf(error))}). Make that folder writable, or configure another.`,
    );
  }
}

/** Gives the worktree its name, folder and branch, and registers it with git. It has no files yet. */
async function claim(git: Git, request: Request, undo: Undo): Promise<NewWorktree> {
  const wish = validName(request.name);
  const [{ base, commit }, branches] = await Promise.all([chooseProjectBase(git, request), localBranches(git)]);
  const wantedBranch = request.branch ?? request.branchPrefix + wish;
  await requireValidBranch(git, wantedBranch);
  requireRoomFor(wantedBranch, [...branches.keys()]);

  const outermost = await mkdir(request.directory, { recursive: true });
  const createdDirectory = outermost === undefined ? null : await realpath(outermost);
  undo.push(async () => removeEmptyFolders(await realpath(request.directory), createdDirectory));
  if (createdDirectory) await hideFromOthers(request, undo);
  const { name, path } = await claimFolder(git, request, wish, [...branches.keys()]);
  // Only if it is empty, since a file that somebody saves there is one reason for git to refuse it.
  undo.push(() => rmdir(path));

  let branch = request.branch ?? request.branchPrefix + name;
  const existing = branches.get(branch);
  const head = existing ?? (await remoteTip(git, request)) ?? commit;
  const createdBranch = existing === undefined || !(await registerIfFree(git, path, branch));
  if (createdBranch) {
    branch = freeBranch(branch, [...branches.keys()]);
    // Unlike `git branch`, this sets up no tracking and so never locks the shared config.
    await git.text(['update-ref', '-m', `canopy: created from ${base}`, `refs/heads/${branch}`, head, '']);
    undo.push(() => deleteBranchAt(git, branch, head));
    await register(git, path, branch);
  }
  undo.push(() => git.text(['worktree', 'remove', '--force', path]));
  return { name, path, branch, base, head, createdBranch, createdDirectory };
}

/** Where the folder could not be put outside another repository, it is at least kept out of that one's commits. */
async function hideFromOthers({ directory, root }: Request, undo: Undo): Promise<void> {
  const [around] = checkoutsAround(await realpath(directory));
  if (around === undefined || around === root) return;
  const file = join(directory, '.gitignore');
  await writeFile(file, '*\n');
  undo.push(() => rm(file));
}

/** Scans fetch nothing, so a partial clone gets now what they compare the branch with. */
async function fetchForScans(git: Git, { base, head }: NewWorktree): Promise<void> {
  const tip = promisors(git).length > 0 && (await findTips(git, base))?.tip;
  const fork = tip && (await mergeBase(git, tip, head));
  if (fork && fork !== head) await fetchChanges(git, fork, [head]);
}

async function localBranches(git: Git): Promise<Map<string, string>> {
  const listing = await git.text(['for-each-ref', '--format=%(objectname) %(refname:strip=2)', 'refs/heads']);
  return new Map(Array.from(listing.matchAll(/(\w+) ([^\n]+)/g), ([, id = '', name = '']) => [name, id]));
}

/** As with `git switch`, a branch that so far exists only on a remote starts from there. */
async function remoteTip(git: Git, { branch, base }: Request): Promise<string | undefined> {
  if (branch === undefined || base !== undefined) return undefined;
  const candidates = [...(await remoteBranches(git))].flatMap(([remote, local]) => (local === branch ? remote : []));
  const tips = await lookUp(
    git,
    candidates.map((remote) => `refs/remotes/${remote}`),
  );
  if (tips.every((tip) => tip?.id === tips[0]?.id)) return tips[0]?.id;
  throw new UserError(
    `${visibleText(candidates.join(' and '))} differ. Choose one with "git branch ${visibleText(branch)} REMOTE/${visibleText(branch)}" first.`,
  );
}

async function requireValidBranch(git: Git, branch: string): Promise<void> {
  const reserved = /^(-|HEAD$|@$)|\0/.test(branch);
  if (reserved || (await git.textOrNull(['check-ref-format', `refs/heads/${branch}`])) === null) {
    throw new UserError(`"${visibleText(branch)}" is not a valid branch name. See \`git help check-ref-format\`.`);
  }
}

/** Takes the first name that nothing else has. Making the folder is what claims it. */
async function claimFolder(git: Git, request: Request, wish: string, branches: string[]) {
  const [directory, worktrees] = await Promise.all([realpath(request.directory), allWorktrees(git)]);
  const names = withSuffixes(wish);
  for (;;) {
    const name = names.next().value;
    const path = join(directory, name);
    if (['all', ...request.taken].some((other) => sameName(other, name))) continue;
    if (worktrees.some((worktree) => sameName(worktree.path, path))) continue;
    if (request.branch === undefined && !branchIsFree(request.branchPrefix + name, branches)) continue;
    try {
      await mkdir(path);
      return { name, path };
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
  }
}

function freeBranch(wish: string, branches: string[]): string {
  const names = withSuffixes(wish);
  for (;;) {
    const name = names.next().value;
    if (branchIsFree(name, branches)) return name;
  }
}

const register = (git: Git, path: string, branch: string) =>
  git.text(['worktree', 'add', '--quiet', '--no-checkout', path, branch]);

/** Git is the judge of "free": its list does not show a branch that is being rebased or bisected. */
async function registerIfFree(git: Git, path: string, branch: string): Promise<boolean> {
  try {
    await register(git, path, branch);
    return true;
  } catch (error) {
    if (error instanceof GitFailure && /is already (checked out|used by)/.test(error.message)) return false;
    throw error;
  }
}
