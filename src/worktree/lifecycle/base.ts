import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { baseCandidates, currentBranch, lookUp } from '../git/objects.ts';
import type { Git } from '../git/runner.ts';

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

/** As `chooseBase`, falling back on the one that the project's settings name. */
export async function chooseProjectBase(git: Git, { base, usualBase }: { base?: string; usualBase?: string }) {
  if (base !== undefined || usualBase === undefined) return chooseBase(git, base);
  return chooseBase(git, usualBase).catch((error) => {
    throw error instanceof UserError ? new UserError(`${error.message} It is set in .canopy.toml.`) : error;
  });
}
