// Restoring. The worktree is put together where it was set aside, and then moved into place with one rename.

import { existsSync, lstatSync } from 'node:fs';
import { mkdir, readFile, rm, rmdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { UserError, unlessDiskFailed } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { changeFiles } from '../checkout/change-files.ts';
import { folded } from '../checkout/obstacles.ts';
import { leftOutPaths } from '../checkout/sparse.ts';
import { writeFiles } from '../checkout/switch-files.ts';
import { saveCheckpoint } from '../checkpoints/checkpoints.ts';
import { gitDirectories } from '../git/directories.ts';
import { emptyTree, lookUp, refTip, SUBMODULE } from '../git/objects.ts';
import { onDisk, parentsOf } from '../git/raw-path.ts';
import type { Git, InProject, InWorktree } from '../git/runner.ts';
import { changesBetween } from '../git/trees.ts';
import { requireFilters } from '../git/trust.ts';
import { allWorktrees } from '../lifecycle/list.ts';
import { sameName, withSuffixes } from '../lifecycle/names.ts';
import { notices } from '../notices.ts';
import { openToSave } from '../open.ts';
import { inspect } from '../snapshot/caps.ts';
import { publish } from '../store/publish.ts';
import { leftOutBlobs, objectsNeededBy, withIndexOf } from './git-state.ts';
import { gitDirectoryOf, move, parkedGitDirectory, trashOf } from './park.ts';
import type { Remains } from './secure.ts';

async function firstFree(wish: string, isFree: (name: string) => boolean | Promise<boolean>): Promise<string> {
  for (const name of withSuffixes(wish)) if (await isFree(name)) return name;
  return wish;
}

/** For a worktree that git had already forgotten when it was removed. */
async function makeGitDirectory(request: InProject, remains: Remains): Promise<void> {
  const { head, common, aside, tree } = remains;
  const git = await openToSave({ ...request, path: request.root });
  if (!head) throw new UserError('It had no folder, no branch and no checkpoint when it was removed: nothing is left.');
  const stub = `${aside}.new`;
  const discard = async (folder?: string) => folder && rm(folder, { recursive: true, force: true });
  // An earlier try may have been cut short.
  await discard(await gitDirectoryOf(common, stub));
  await discard(stub);
  await publish(git, [head], async () => {
    await git.text(['worktree', 'add', '--quiet', '--detach', '--no-checkout', stub, head]);
    const inStub = await openToSave({ ...request, path: stub });
    await inStub.text(['read-tree', head]);
    const leftOut = [...(await leftOutPaths(inStub, head, tree))];
    if (leftOut.length > 0) await inStub.records(['update-index', '--skip-worktree', '-z', '--stdin'], leftOut);
    await move(gitDirectories(stub).own, parkedGitDirectory(remains));
  });
  await discard(stub);
}

/** What has been put in a file's way since stays. The file is in the checkpoint that a restore takes. */
function vacancies(git: Git): (path: string) => boolean {
  const folders = new Map<string, boolean>();
  const mayBeFolder = (folder: string) => {
    if (!folders.has(folder)) {
      const found = inspect(git.path, folder.slice(0, -1));
      folders.set(folder, found === 'gone' || (found !== 'unreadable' && found.isDirectory()));
    }
    return folders.get(folder);
  };
  const taken = new Set<string>();
  const nameOf = git.isOn('core.ignorecase') ? folded : (path: string) => path;
  return (path) => {
    if (taken.has(nameOf(path)) || !parentsOf(path).every(mayBeFolder)) return false;
    taken.add(nameOf(path));
    return lstatSync(onDisk(git.path, path), { throwIfNoEntry: false }) === undefined;
  };
}

async function writeMissingFiles(git: Git, remains: Remains): Promise<void> {
  const { tree } = remains;
  const leftOut = await withIndexOf(git, parkedGitDirectory(remains), leftOutBlobs).catch(unlessDiskFailed);
  const isVacant = vacancies(git);
  const files = (await changesBetween(git, await emptyTree(git), tree)).filter(
    ({ path, newMode, newId }) => newMode !== SUBMODULE && leftOut?.get(path) !== newId && isVacant(path),
  );
  const paths = files.map(({ path }) => path);
  await requireFilters(git, paths);
  const warnings = await changeFiles(git, {
    action: 'the restore',
    files: files.map(({ path, newId }) => [path, null, newId]),
    stage: (folder) => writeFiles(git, tree, paths, folder),
  });
  for (const warning of warnings) notices.emit('warning', warning);
}

/** A rebase ends by moving the branch that it began on, and fails if that has been deleted. */
async function reviveRebasedBranch(git: Git, parked: string): Promise<void> {
  for (const folder of ['rebase-merge', 'rebase-apply']) {
    const read = async (name: string) => (await readFile(join(parked, folder, name), 'utf8').catch(() => '')).trim();
    const [ref, [tip]] = [await read('head-name'), await lookUp(git, [await read('orig-head')])];
    if (!tip || !ref.startsWith('refs/heads/') || (await refTip(git, ref))) continue;
    await publish(git, [tip.id], () => git.text(['update-ref', '-m', 'canopy: restored', ref, tip.id, '']));
  }
}

/** Git as the repository sees itself, to which a parked HEAD means nothing. */
const inRepository = (git: Git, { common }: Remains): Git => git.withVariables({ GIT_DIR: common });

/** Its own branch if that is as it was left, or gone. One that has moved on or is in use is not disturbed. */
async function attach(git: Git, { branch, head }: Remains): Promise<string | null> {
  if (!branch || !head) return branch;
  const inUse = (await allWorktrees(git)).map((each) => each.branch);
  const tipOf = (name: string) => refTip(git, `refs/heads/${name}`);
  const name = await firstFree(branch, async (each) => !inUse.includes(each) && ((await tipOf(each)) ?? head) === head);
  if (!(await tipOf(name))) await git.text(['update-ref', '-m', 'canopy: restored', `refs/heads/${name}`, head, '']);
  await git.text(['symbolic-ref', 'HEAD', `refs/heads/${name}`]);
  return name;
}

interface Request extends InProject {
  key: string;
  remains: Remains;
  /** As they were. Where the name is in use, it gets another. */
  name: string;
  path: string;
  taken: string[];
}

export async function assembleRemoved(request: Request) {
  const { remains, taken } = request;
  const { aside, common, tree } = remains;
  const pathFor = (name: string) => (name === request.name ? request.path : join(dirname(request.path), name));
  const name = await firstFree(
    request.name,
    async (each) =>
      !taken.some((other) => sameName(other, each)) &&
      !existsSync(pathFor(each)) &&
      !(await gitDirectoryOf(common, pathFor(each))),
  );
  const gitName = await firstFree(remains.gitName, (each) => !existsSync(join(common, 'worktrees', each)));
  const parked = parkedGitDirectory(remains);
  if (existsSync(join(parked, 'modules')) && (name !== request.name || gitName !== remains.gitName)) {
    throw new UserError(
      `Its submodules only work at ${visibleText(request.path)}, and that name is in use. Remove what has it first.`,
    );
  }

  await mkdir(aside, { recursive: true });
  if (!existsSync(parked)) await makeGitDirectory(request, remains);
  await writeFile(join(aside, '.git'), `gitdir: ${parked}\n`);
  const git = await openToSave({ ...request, path: aside });
  await writeMissingFiles(git, remains);
  await saveCheckpoint(git, request.key, { tree, head: remains.head ?? undefined }, 'When it was removed');
  const repository = inRepository(git, remains);
  await reviveRebasedBranch(repository, parked);
  const branch = await publish(repository, remains.head ? [remains.head] : [], () => attach(git, remains));
  await rm(trashOf(remains), { recursive: true, force: true }).catch(() => {});
  return { name, path: pathFor(name), branch, gitName };
}

/** If this is cut short, `parkWorktree` takes it back. */
export async function unparkWorktree(request: InWorktree & { remains: Remains; gitName: string }): Promise<void> {
  const { remains, path } = request;
  const parked = parkedGitDirectory(remains);
  const directory = join(remains.common, 'worktrees', basename(request.gitName));
  const git = await openToSave({ ...request, path: remains.aside });
  const needed = (await objectsNeededBy(git, parked)).map(({ id }) => id);
  // The repository has all that the git directory refers to before any git can see it there.
  await publish(inRepository(git, remains), needed, async () => {
    await writeFile(join(parked, 'gitdir'), `${join(path, '.git')}\n`);
    await writeFile(join(remains.aside, '.git'), `gitdir: ${directory}\n`);
    await move(parked, directory);
    await move(remains.aside, path);
  });
  for (const folder of [parked, remains.aside]) await rmdir(dirname(folder)).catch(() => {});
}
