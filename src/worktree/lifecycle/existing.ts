import { realpath } from 'node:fs/promises';
import type { Openable } from '../../protocol/project-setup.ts';
import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { baseCandidates, currentBranch, lookUp } from '../git/objects.ts';
import { Git, type InProject } from '../git/runner.ts';
import { listBranches } from '../project.ts';
import { findTips } from '../remote/upstream.ts';
import { allWorktrees } from './list.ts';
import { sameName, validName, withSuffixes } from './names.ts';

/** The commit to start from, and a name for it that means the same in any worktree, as `HEAD~2` would not. */
async function chooseBase(git: Git, wish = 'HEAD'): Promise<{ base: string; commit: string }> {
  const [branch, revision] = await lookUp(git, baseCandidates(wish));
  if (branch) return { base: /[~^]|@\{/.test(wish) ? branch.id : wish, commit: branch.id };
  if (revision) {
    const ref = await git.textOrNull(['rev-parse', '--verify', '--symbolic-full-name', '--end-of-options', wish]);
    return { base: /^refs\/(?:heads|remotes|tags)\/(.+)/.exec(ref ?? '')?.[1] ?? revision.id, commit: revision.id };
  }
  if (wish === 'HEAD' || wish === (await currentBranch(git))) {
    throw new UserError(
      'This repository has no commits on its current branch, so a worktree has nothing to start from. Make a first commit, or use --no-worktree.',
    );
  }
  throw new UserError(
    `The base "${visibleText(wish)}" is not a branch, tag or commit in this repository. \`git branch --all\` lists the branches.`,
  );
}

interface BaseWish {
  base?: string;
  usualBase?: string;
}

/** New work starts from the base's upstream where the base is only behind that. */
export async function chooseProjectBase(git: Git, wish: BaseWish): Promise<{ base: string; commit: string }> {
  const { base, commit } = await chooseUsualBase(git, wish);
  const tips = await findTips(git, base);
  return { base, commit: tips?.local === commit ? tips.tip : commit };
}

/** As `chooseBase`, falling back on the one that the project's settings name. */
async function chooseUsualBase(git: Git, { base, usualBase }: BaseWish) {
  if (base !== undefined || usualBase === undefined) return chooseBase(git, base);
  return chooseBase(git, usualBase).catch((error) => {
    throw error instanceof UserError ? new UserError(`${error.message} It is set in .canopy.toml.`) : error;
  });
}

/** Each remote-tracking branch, such as `origin/fix`, with the name that its local branch would have. */
export async function remoteBranches(git: Git): Promise<Map<string, string>> {
  const format = '--format=%(if)%(symref)%(then)%(else)%(refname:strip=2)%(end)';
  const names = await git.lines(['for-each-ref', format, 'refs/remotes']);
  return new Map(names.map((name) => [name, name.slice(name.indexOf('/') + 1)]));
}

/** Every checkout, the main one first; then each branch that has none, local ones and the most recent first. */
export async function existingWork(request: InProject): Promise<Openable[]> {
  const git = await Git.open({ ...request, path: request.root });
  const [worktrees, { branches }, remotes] = await Promise.all([
    allWorktrees(git),
    listBranches(request),
    remoteBranches(git),
  ]);
  const present = worktrees.filter(({ missing }) => !missing);
  const checkouts = present.map(async ({ path, branch }) => ({ path: await realpath(path), branch }));
  const others = branches.flatMap((name) => {
    const local = remotes.get(name);
    if (local !== undefined) return branches.includes(local) ? [] : { path: null, branch: local, remote: name };
    return present.some(({ branch }) => branch === name) ? [] : { path: null, branch: name };
  });
  return [...(await Promise.all(checkouts)), ...others];
}

/** A name and a base for a worktree that canopy did not make. */
export async function describeExisting(request: InProject & { name: string; usualBase?: string; taken: string[] }) {
  const { base } = await chooseProjectBase(
    await Git.open({ ...request, path: request.checkout ?? request.root }),
    request,
  );
  const names = withSuffixes(validName(request.name));
  for (;;) {
    const name = names.next().value;
    if (!request.taken.some((other) => sameName(other, name))) return { name, base };
  }
}
