// A snapshot records the commit that each submodule is on. So one that stays behind when its worktree moves looks like
// work, and merging that would undo the move.
import { rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf, UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { listed, obstaclesTo } from '../checkout/obstacles.ts';
import { connected, fetchChanges, promisors } from '../git/fetch.ts';
import { lookUp, SUBMODULE } from '../git/objects.ts';
import { toRaw } from '../git/raw-path.ts';
import { Git, type InProject, type InWorktree, SLOW_TIMEOUT_MS } from '../git/runner.ts';
import { keepCommit, submodulesOf, withUsersCopies } from '../git/submodules.ts';
import { type Change, changesBetween, mergeBase } from '../git/trees.ts';
import { requireFilters } from '../git/trust.ts';
import { fillAll, obtainCommit } from '../lifecycle/submodules.ts';
import { copyIndex, withIndexCopy } from '../snapshot/private-index.ts';
import { requireNoOperation, type Work } from './work.ts';

/** As `git checkout --detach`: an edit stays, and one that is in the way stops it. Returns what changed. */
async function move(git: Git, from: string, to: string): Promise<Change[]> {
  for (const commit of [from, to]) await keepCommit(git, commit);
  await requireNoOperation(git);
  await fetchChanges(git, from, [to]);
  const changes = await changesBetween(git, from, to);
  await requireFilters(
    git,
    changes.map(({ path }) => path),
  );
  // Git would overwrite an ignored file.
  const obstacles = obstaclesTo(git.path, changes);
  if (obstacles.length > 0) throw new UserError(`That would overwrite ${listed(obstacles)}.`);
  const index = join(git.directories.own, 'index');
  const lock = `${index}.lock`;
  await writeFile(lock, '', { flag: 'wx' });
  await withIndexCopy(git, async (copy, file) => {
    const online = promisors(copy).length > 0 ? connected(copy, dirname(file)) : copy;
    const slow = { timeoutMs: SLOW_TIMEOUT_MS };
    await copy.textOrNull(['update-index', '-q', '--ignore-submodules', '--refresh'], slow);
    await online.text(['read-tree', '-m', '-u', '--no-recurse-submodules', from, to], slow);
    await copyIndex(file, lock);
    await rename(lock, index);
  }).catch(async (error) => {
    await rm(lock, { force: true });
    throw error;
  });
  await git.text(['update-ref', '--no-deref', '-m', 'canopy: follow the worktree', 'HEAD', to, from]);
  return changes;
}

async function follow(
  where: InWorktree,
  usersPath: string | undefined,
  changes: Change[],
  prefix = '',
): Promise<string[]> {
  const links = changes.filter(({ newMode }) => newMode === SUBMODULE);
  if (links.length === 0) return [];
  const open = async (path?: string) => (path === undefined ? undefined : Git.open({ ...where, path }));
  const warnings: string[] = [];
  for (const { path, source } of await withUsersCopies(await Git.open(where), await open(usersPath))) {
    const to = links.find((change) => change.path === toRaw(path))?.newId;
    if (!to) continue;
    const inner = { ...where, path: join(where.path, path) };
    try {
      const git = await Git.open(inner);
      await obtainCommit(git, to, await open(source));
      const moved = await move(git, await git.text(['rev-parse', 'HEAD']), to);
      warnings.push(...(await follow(inner, source, moved, `${prefix}${path}/`)));
    } catch (error) {
      warnings.push(
        `The submodule ${visibleText(prefix + path)} stays on its old commit. ${messageOf(error)}\nMend that, and run "git checkout ${to.slice(0, 12)}" in it.`,
      );
    }
  }
  if (links.some(({ oldMode }) => oldMode !== SUBMODULE))
    await fillAll(where, usersPath).catch((error) => warnings.push(messageOf(error)));
  return warnings;
}

/** Takes the submodules along, once a worktree's files have gone from one tree to another. Returns warnings. */
export async function followSubmodules(request: InWorktree & Partial<InProject>, git: Git, from: string, to: string) {
  return follow(request, request.checkout ?? request.root, await changesBetween(git, from, to));
}

/** Refuses work that would take a submodule back, unless that was staged. */
export async function requireNoneBehind(where: InWorktree, git: Git, { head, files }: Work): Promise<void> {
  if (files.submodules.length === 0) return;
  for (const { path, commit: recorded } of await submodulesOf(git)) {
    if (!files.submodules.includes(path)) continue;
    const inner = await Git.open({ ...where, path: join(where.path, path) });
    const [now] = await lookUp(inner, ['HEAD']);
    if (!now || now.id === recorded) continue;
    // Where the branch has gone back to an older commit, the one that was left behind is ahead.
    const search = ['log', '-1', '-s', '--format=%H', '--ignore-submodules=none', `--find-object=${now.id}`, head];
    const isAhead = (await mergeBase(inner, recorded, now.id)) === recorded;
    if (isAhead && !(await git.textOrNull([...search, '--', `./${path}`]))) continue;
    throw new UserError(
      visibleText(
        `The submodule ${path} has not followed its branch to ${recorded.slice(0, 12)}, and a commit would undo that move. In the worktree, run "git submodule update --recursive", or merge that commit into the submodule's own. If you mean to move it, run "git add ${path}".`,
      ),
    );
  }
}
