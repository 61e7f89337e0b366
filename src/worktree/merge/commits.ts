import { visibleText } from '../../terminal/visible-text.ts';
import type { Git } from '../git/runner.ts';

/** The commits that these revisions select, newest first. A revision that names nothing is passed over. */
export const listCommits = (git: Git, revisions: string[], ...options: string[]): Promise<string[]> =>
  git.lines(['rev-list', '--ignore-missing', '--stdin', ...options], revisions);

/** Each commit's short id and subject. */
export async function describeCommits(git: Git, commits: string[]): Promise<string[]> {
  if (commits.length === 0) return [];
  return (await git.lines(['log', '--no-walk=unsorted', '--stdin', '--format=%h %s'], commits)).map(visibleText);
}

/** Holds the last commit that canopy pushed, for a branch that has no remote-tracking branch. */
export const pushedSetting = (branch: string): string => `branch.${branch}.canopypushed`;

/** Those of the commits that no remote is known to have. */
export async function notPushed(git: Git, commits: string[], branch: string | null): Promise<string[]> {
  if (commits.length === 0) return [];
  const sent = git.config.filter(({ key, value }) => branch && key === pushedSetting(branch) && /^\w+$/.test(value));
  const revisions = [...commits, ...sent.map(({ value }) => `^${value}`)];
  const local = new Set(await listCommits(git, revisions, '--not', '--remotes'));
  return commits.filter((id) => local.has(id));
}
