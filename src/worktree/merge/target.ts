// The branch that work lands on, and the checkout, if any, that has it.
import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { visibleText } from '../../protocol/visible-text.ts';
import { Refusal } from '../../store/refusal.ts';
import { listed, obstaclesTo, requireWritable } from '../checkout/obstacles.ts';
import { CHECKOUT_TIMEOUT_MS } from '../checkout/switch-files.ts';
import { commonDirectory, lookUp } from '../git/objects.ts';
import { onDisk } from '../git/raw-path.ts';
import { Git, type InProject } from '../git/runner.ts';
import { changesBetween, pathsBetween } from '../git/trees.ts';
import { requireFilters } from '../git/trust.ts';
import { allWorktrees } from '../lifecycle/list.ts';
import { inspect } from '../snapshot/caps.ts';
import { workingTree } from '../snapshot/tree.ts';
import { requireNoOperation } from './work.ts';

export async function branchTip(git: Git, branch: string): Promise<string> {
  const tip = await git.textOrNull(['show-ref', '--verify', '--hash', `refs/heads/${branch}`]);
  if (tip) return tip;
  throw new Refusal(
    `"${visibleText(branch)}" is not a local branch, so nothing can land on it. Use "canopy merge --into BRANCH", or "canopy push".`,
  );
}

/** A checkout that is rebasing a branch is listed as detached, and would drop whatever landed meanwhile. */
async function requireNoRebase(git: Git, branch: string): Promise<void> {
  const common = await commonDirectory(git);
  const linked = await readdir(join(common, 'worktrees')).catch(() => []);
  for (const directory of [common, ...linked.map((name) => join(common, 'worktrees', name))]) {
    for (const kind of ['rebase-merge', 'rebase-apply']) {
      const rebased = await readFile(join(directory, kind, 'head-name'), 'utf8').catch(() => '');
      if (rebased.trim() !== `refs/heads/${branch}`) continue;
      throw new Refusal(`${visibleText(branch)} is in the middle of a rebase. Finish or abort that first.`);
    }
  }
}

/** Refuses unless the branch can go from one commit to a tree without harm. Returns the checkout that has it. */
export async function clearedCheckout(project: InProject, branch: string, from: string, to: string) {
  const repository = await Git.open({ ...project, path: project.root });
  await requireNoRebase(repository, branch);
  const holders = (await allWorktrees(repository)).filter((each) => each.branch === branch);
  // Git lists the main checkout of a submodule by its git directory.
  const common = await commonDirectory(repository);
  const holder = holders.find(({ missing, path }) => !missing || path === common);
  if (!holder) return null;

  const git = holder.path === common ? repository : await Git.open({ ...project, path: holder.path });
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
    throw new Refusal(
      `The merge would overwrite uncommitted work in ${visibleText(git.path)}: ${listed([...inTheWay])}. Commit or move it first. Nothing was changed.`,
    );
  }
  requireWritable(git.path, changes);
  return git;
}

/** One git process moves the files and the branch, and it runs to its end even if canopy is killed. */
export async function fastForward(git: Git, branch: string, from: string, to: string): Promise<void> {
  const plain = git.withSetting(`branch.${branch}.mergeoptions`, '').withSetting('pull.twohead', 'ort');
  const options = ['--ff-only', '--quiet', '--no-stat', '--no-overwrite-ignore', '--no-autostash'];
  try {
    await plain.text(['merge', ...options, '--no-verify-signatures', to], { timeoutMs: CHECKOUT_TIMEOUT_MS });
  } catch (error) {
    const [head] = await lookUp(git, ['HEAD']);
    if (head?.id === from) await takeBack(git, from, to);
    if (head?.id !== to) throw error;
  }
}

/** After git stopped halfway, as on a locked ref or a failing filter. A file with any other content is somebody's edit. */
async function takeBack(git: Git, from: string, to: string): Promise<void> {
  const { tree } = await workingTree(git);
  const unlike = new Set(await pathsBetween(git, tree, to));
  const written = (await changesBetween(git, from, to)).filter(
    ({ path }) => !unlike.has(path) || inspect(git.path, path) === 'gone',
  );
  if (written.length === 0) return;
  for (const { path, status } of written) if (status === 'A') await rm(onDisk(git.path, path)).catch(() => {});
  const literal = written.map(({ path }) => `:(top,literal)${path}`);
  // These fail too if it was a locked index that stopped git, but then it had written nothing.
  await git.records(['reset', '--quiet', from, '--pathspec-from-file=-', '--pathspec-file-nul'], literal);
  const earlier = written.filter(({ status }) => status !== 'A').map(({ path }) => path);
  await git.records(['checkout-index', '--force', '-u', '-z', '--stdin'], earlier);
}
