import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { ListedWorktree } from '../../protocol/git-facts.ts';
import { withMutex } from '../git/mutex.ts';
import { Git, type InProject } from '../git/runner.ts';

/** Adds or removes one worktree at a time, because git trips over one that is still being registered. */
export const changingWorktreeList = <T>(root: string, change: () => Promise<T>): Promise<T> =>
  withMutex(`worktree list ${root}`, change);

/** Every worktree that git knows, the main checkout first. */
export async function allWorktrees(git: Git): Promise<ListedWorktree[]> {
  // `-z` needs git 2.36; a path with a line feed in it still parses, as it ends at the next known field.
  const args = ['worktree', 'list', '--porcelain'];
  // Git fails if it meets a worktree in the instant that it is registered, so it is asked twice.
  const listing = (await git.textOrNull(args)) ?? (await git.text(args));
  const entries = listing.matchAll(/^worktree (.*?)\n(?:bare$|HEAD (\w+)\n(?:branch refs\/heads\/([^\n]+))?)/gms);
  return Array.from(entries, ([, path = '', head = '', branch = null]) => ({
    path,
    branch,
    head,
    missing: !existsSync(join(path, '.git')),
  }));
}

export async function listWorktrees({ root, env }: InProject): Promise<ListedWorktree[]> {
  return (await allWorktrees(await Git.open({ path: root, env }))).slice(1);
}
