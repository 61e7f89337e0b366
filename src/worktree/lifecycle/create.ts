import { lutimesSync } from 'node:fs';
import { mkdir, realpath, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { NewWorktree } from '../../protocol/git-facts.ts';
import { codeOf, messageOf, UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { lookUp } from '../git/objects.ts';
import { onDisk } from '../git/raw-path.ts';
import { Git, GitFailure, type InProject, SLOW_TIMEOUT_MS } from '../git/runner.ts';
import { requireFilters } from '../git/trust.ts';
import { inspect } from '../snapshot/caps.ts';
import { copyIndex, withIndexCopy } from '../snapshot/private-index.ts';
import { deleteBranchAt, removeEmptyFolders } from './discard.ts';
import { chooseProjectBase, remoteBranches } from './existing.ts';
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

/** Fewer are reread in less time than it takes to start git. */
const WORTH_SETTLING = 200;

/**
 * For a checkout that has just been made. Git rereads each file that dates from the same second as the index, until
 * the index is next written, which a scan never does. Dating those files a second earlier spares every scan that.
 */
async function settleIndex(git: Git): Promise<void> {
  const second = Math.floor(Date.now() / 1000);
  const files = await git.records(['ls-files', '-z']);
  if (files.length < WORTH_SETTLING) return;
  for (const path of files) {
    const found = inspect(git.path, path);
    if (typeof found === 'string' || found.mtimeMs < second * 1000) continue;
    try {
      lutimesSync(onDisk(git.path, path), found.atime, second - 1);
    } catch {
      // It stays as it is, and is reread.
    }
  }
  await git.textOrNull(['update-index', '-q', '--ignore-submodules', '--refresh'], { timeoutMs: SLOW_TIMEOUT_MS });
}

export async function createWorktree(request: Request): Promise<NewWorktree> {
  const undo: Undo = [];
  try {
    const made = await changingWorktreeList(request.root, () => claim(request, undo));
    // Opened afresh, as conditional includes can give the new worktree settings that the main checkout lacks.
    await checkOut(await Git.open({ ...request, path: made.path }));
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
async function claim(request: Request, undo: Undo): Promise<NewWorktree> {
  const git = await Git.open({ ...request, path: request.root });
  const wish = validName(request.name);
  const [{ base, commit }, branches] = await Promise.all([chooseProjectBase(git, request), localBranches(git)]);
  const wantedBranch = request.branch ?? request.branchPrefix + wish;
  await requireValidBranch(git, wantedBranch);
  requireRoomFor(wantedBranch, [...branches.keys()]);

  const outermost = await mkdir(request.directory, { recursive: true });
  const createdDirectory = outermost === undefined ? null : await realpath(outermost);
  undo.push(async () => removeEmptyFolders(await realpath(request.directory), createdDirectory));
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

async function checkOut(worktree: Git): Promise<void> {
  await withIndexCopy(worktree, async (git, file) => {
    if (git.withheldFilters.length > 0) {
      await git.text(['read-tree', 'HEAD']);
      await requireFilters(git);
    }
    await git.text(['read-tree', '--reset', '-u', '--no-recurse-submodules', 'HEAD'], { timeoutMs: SLOW_TIMEOUT_MS });
    await settleIndex(git);
    await copyIndex(file, join(git.directories.own, 'index'));
  });
}
