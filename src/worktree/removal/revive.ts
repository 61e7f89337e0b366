// Restoring. The worktree is put together where it was set aside, and then moved into place with one rename.
import { existsSync } from 'node:fs';
import { mkdir, rm, rmdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { Refusal } from '../../store/refusal.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { changeFiles } from '../checkout/change-files.ts';
import { leftOutPaths } from '../checkout/sparse.ts';
import { writeFiles } from '../checkout/switch-files.ts';
import { saveCheckpoint } from '../checkpoints/store.ts';
import { gitDirectories } from '../git/directories.ts';
import { SUBMODULE } from '../git/objects.ts';
import type { Git, InProject } from '../git/runner.ts';
import { changesBetween } from '../git/trees.ts';
import { requireFilters } from '../git/trust.ts';
import { allWorktrees } from '../lifecycle/list.ts';
import { sameName, withSuffixes } from '../lifecycle/names.ts';
import { openToSave } from '../open.ts';
import { inspect } from '../snapshot/caps.ts';
import { publish } from '../store/publish.ts';
import { gitDirectoryOf, move, parkedGitDirectory } from './park.ts';
import type { Remains } from './secure.ts';

async function firstFree(wish: string, isFree: (name: string) => boolean | Promise<boolean>): Promise<string> {
  for (const name of withSuffixes(wish)) if (await isFree(name)) return name;
  return wish;
}

/** For a worktree that git had already forgotten when it was removed. */
async function makeGitDirectory(git: Git, remains: Remains): Promise<void> {
  const { head, common, aside } = remains;
  if (!head) throw new Refusal('It had no folder, no branch and no checkpoint when it was removed: nothing is left.');
  const stub = `${aside}.new`;
  const discard = async (folder?: string) => folder && rm(folder, { recursive: true, force: true });
  // An earlier try may have been cut short.
  await discard(await gitDirectoryOf(common, stub));
  await discard(stub);
  await publish(git, [head], async () => {
    await git.text(['worktree', 'add', '--quiet', '--detach', '--no-checkout', stub, head]);
    const { own } = gitDirectories(stub);
    await git.withIndex(join(own, 'index')).text(['read-tree', head]);
    await move(own, parkedGitDirectory(remains));
  });
  await discard(stub);
}

async function writeMissingFiles(git: Git, { tree, head }: Remains): Promise<void> {
  const leftOut = head ? await leftOutPaths(git, head, tree) : new Set();
  const files = (await changesBetween(git, await git.text(['mktree'], { input: '' }), tree)).filter(
    ({ path, newMode }) => newMode !== SUBMODULE && !leftOut.has(path) && inspect(git.path, path) === 'gone',
  );
  const paths = files.map(({ path }) => path);
  await requireFilters(git, paths);
  await changeFiles(git, {
    action: 'the restore',
    files: files.map(({ path, newId }) => [path, null, newId]),
    stage: (folder) => writeFiles(git, tree, paths, folder),
  });
}

/** Its own branch if that is as it was left, or gone. One that has moved on or is in use is not disturbed. */
async function attach(git: Git, { branch, head }: Remains): Promise<string | null> {
  if (!branch || !head) return branch;
  const inUse = (await allWorktrees(git)).map((each) => each.branch);
  const tipOf = (name: string) => git.textOrNull(['show-ref', '--verify', '--hash', `refs/heads/${name}`]);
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
    throw new Refusal(
      `Its submodules only work at ${visibleText(request.path)}, and that name is in use. Remove what has it first.`,
    );
  }

  await mkdir(aside, { recursive: true });
  if (!existsSync(parked)) await makeGitDirectory(await openToSave({ ...request, path: request.root }), remains);
  await writeFile(join(aside, '.git'), `gitdir: ${parked}\n`);
  const git = await openToSave({ ...request, path: aside });
  await writeMissingFiles(git, remains);
  const branch = await publish(git, remains.head ? [remains.head] : [], () => attach(git, remains));
  await saveCheckpoint(git, request.key, { tree }, 'When it was removed');
  return { name, path: pathFor(name), branch, gitName };
}

/** If this is cut short, `parkWorktree` takes it back. */
export async function unparkWorktree(request: { remains: Remains; path: string; gitName: string }): Promise<void> {
  const { remains, path } = request;
  const parked = parkedGitDirectory(remains);
  const directory = join(remains.common, 'worktrees', basename(request.gitName));
  await writeFile(join(parked, 'gitdir'), `${join(path, '.git')}\n`);
  await writeFile(join(remains.aside, '.git'), `gitdir: ${directory}\n`);
  await move(parked, directory);
  await move(remains.aside, path);
  for (const folder of [parked, remains.aside]) await rmdir(dirname(folder)).catch(() => {});
}
