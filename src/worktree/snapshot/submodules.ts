// What a snapshot cannot see: edits inside submodules, at any depth. Each is opened as a repository in its own right, so
// that its config is disarmed too.
import { join } from 'node:path';
import type { SkippedPath } from '../../protocol/git-facts.ts';
import { withoutKeeping } from '../git/isolation.ts';
import { toRaw } from '../git/raw-path.ts';
import { Git, type InWorktree } from '../git/runner.ts';
import { isCheckedOut, submodulesOf } from '../git/submodules.ts';
import { skip } from './caps.ts';
import { withIndexCopy } from './private-index.ts';
import { workingTree } from './tree.ts';

const checkedOutIn = async (git: Git): Promise<string[]> =>
  (await submodulesOf(git)).flatMap(({ path }) => (isCheckedOut(git, path) ? path : []));

export async function editedSubmodules(where: InWorktree, submodules: string[]): Promise<SkippedPath[]> {
  const edited: SkippedPath[] = [];
  for (const submodule of submodules) {
    const git = await Git.open({ path: join(where.path, submodule), env: where.env });
    const status = ['status', '--porcelain', '--untracked-files=normal', '--ignore-submodules=dirty', '--no-renames'];
    if ((await withIndexCopy(git, (copy) => copy.textOrNull(status))) !== '')
      edited.push(skip(toRaw(submodule), 'submodule-edits', true));
    const nested = (await checkedOutIn(git)).map((path) => `${submodule}/${path}`);
    edited.push(...(await editedSubmodules(where, nested)));
  }
  return edited;
}

/** The trees of the files in a checkout's submodules, as one text that changes with any of them. */
export async function submoduleTrees({ path, env }: InWorktree): Promise<string> {
  let trees = '';
  for (const submodule of await checkedOutIn(await Git.open({ path, env }))) {
    const inner = { path: join(path, submodule), env };
    const { tree } = await withoutKeeping(await Git.open(inner), workingTree);
    trees += tree + (await submoduleTrees(inner));
  }
  return trees;
}
