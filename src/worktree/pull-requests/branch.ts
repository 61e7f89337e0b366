// A pull request's head, and the local branch that stands for it.
import { UserError } from '../../store/errors.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import { lookUp, objectId } from '../git/objects.ts';
import { Git, type InProject, type InWorktree } from '../git/runner.ts';
import { mergeBase } from '../git/trees.ts';
import { allWorktrees } from '../lifecycle/list.ts';

interface Fetched extends InProject {
  branch: string;
  head: string;
  /** What "git pull" is to fetch on that branch. */
  follows: { remote: string; ref: string } | undefined;
}

/**
 * Makes the branch, or moves it forward. One that is checked out, or has commits of its own, is left as it is.
 * Returns whether it is at the head or ahead of it.
 */
export async function adoptFetched(request: Fetched): Promise<boolean> {
  const { branch, follows } = request;
  const git = await Git.open({ ...request, path: request.root });
  const ref = `refs/heads/${branch}`;
  const head = objectId(request.head);
  const [existing] = await lookUp(git, [ref]);
  if (branch.startsWith('-') || (await git.textOrNull(['check-ref-format', ref])) === null)
    throw new UserError(`"${visibleText(branch)}" cannot be the name of a branch here.`);
  if (existing) {
    const fork = await mergeBase(git, existing.id, head);
    if (fork === head) return true;
    if (fork !== existing.id || (await allWorktrees(git)).some((worktree) => worktree.branch === branch)) return false;
  }
  await git.text(['update-ref', '-m', 'canopy: fetched from its pull request', ref, head, existing?.id ?? '']);
  if (follows && git.setting(`branch.${branch}.merge`) === undefined) {
    await git.text(['config', `branch.${branch}.remote`, follows.remote]);
    await git.text(['config', `branch.${branch}.merge`, follows.ref]);
  }
  return true;
}

/** Whether the commit is HEAD, or one before it. */
export async function holdsCommit(request: InWorktree & { commit: string }): Promise<boolean> {
  const commit = objectId(request.commit);
  return (await mergeBase(await Git.open(request), commit, 'HEAD')) === commit;
}
