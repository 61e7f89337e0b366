// The branch that work lands on, and the checkout, if any, that has it.

import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { listed, obstaclesTo, requireWritable } from '../checkout/obstacles.ts';
import { refTip } from '../git/objects.ts';
import type { Git, InProject } from '../git/runner.ts';
import { changesBetween, pathsBetween } from '../git/trees.ts';
import { requireFilters } from '../git/trust.ts';
import { allWorktrees } from '../lifecycle/list.ts';
import { openToPlan, type Previewable } from '../open.ts';
import { workingTree } from '../snapshot/tree.ts';
import { requireNoOperation } from './work.ts';

export async function branchTip(git: Git, branch: string): Promise<string> {
  const tip = await refTip(git, `refs/heads/${branch}`);
  if (tip) return tip;
  throw new UserError(
    `"${visibleText(branch)}" is not a local branch, so nothing can land on it. Use "canopy merge --into BRANCH", or "canopy push".`,
  );
}

/** What `merge.ff`, or the branch's own `mergeOptions`, asks of a merge into it. Undefined if neither is set. */
export function fastForwardSetting(git: Git, branch: string | null): 'only' | 'preferred' | 'never' | undefined {
  const options = git.setting(`branch.${branch}.mergeoptions`)?.split(/\s+/) ?? [];
  const option = options.findLast((each) => ['--ff', '--no-ff', '--ff-only'].includes(each));
  if (option) return option === '--ff' ? 'preferred' : option === '--no-ff' ? 'never' : 'only';
  const value = git.setting('merge.ff');
  if (value === undefined || value === 'only') return value;
  return /^(false|no|off|0|)$/i.test(value) ? 'never' : 'preferred';
}

/** A checkout that is rebasing a branch is listed as detached, and would drop whatever landed meanwhile. */
async function requireNoRebase(git: Git, branch: string): Promise<void> {
  const common = git.directories.common;
  const linked = await readdir(join(common, 'worktrees')).catch(() => []);
  for (const directory of [common, ...linked.map((name) => join(common, 'worktrees', name))]) {
    for (const kind of ['rebase-merge', 'rebase-apply']) {
      const rebased = await readFile(join(directory, kind, 'head-name'), 'utf8').catch(() => '');
      if (rebased.trim() !== `refs/heads/${branch}`) continue;
      throw new UserError(`${visibleText(branch)} is in the middle of a rebase. Finish or abort that first.`);
    }
  }
}

/** Refuses unless the branch can go from one commit to a tree without harm. Returns the checkout that has it. */
export async function clearedCheckout(project: InProject & Previewable, branch: string, from: string, to: string) {
  const repository = await openToPlan({ ...project, path: project.root });
  await requireNoRebase(repository, branch);
  const holders = (await allWorktrees(repository)).filter((each) => each.branch === branch);
  // Git lists the main checkout of a submodule by its git directory.
  const common = repository.directories.common;
  const holder = holders.find(({ missing, path }) => !missing || path === common);
  if (!holder) return null;

  const git = holder.path === common ? repository : await openToPlan({ ...project, path: holder.path });
  await requireNoOperation(git);
  const changes = await changesBetween(git, from, to);
  const touched = new Set(changes.map(({ path }) => path));
  await requireFilters(git, [...touched]);
  const [edited, staged] = await Promise.all([
    workingTree(git).then(({ tree }) => pathsBetween(git, from, tree)),
    git.records(['diff-index', '--cached', '-z', '--name-only', '--no-renames', from, '--']),
  ]);
  const inTheWay = new Set([
    ...[...edited, ...staged].filter((path) => touched.has(path)),
    ...obstaclesTo(git.path, changes),
  ]);
  if (inTheWay.size > 0) {
    throw new UserError(
      `The merge would overwrite uncommitted work in ${visibleText(git.path)}: ${listed([...inTheWay])}. Commit or move it first. Nothing was changed.`,
    );
  }
  requireWritable(git.path, changes);
  return git;
}
