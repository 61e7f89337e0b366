import { realpath } from 'node:fs/promises';
import type { Openable } from '../../protocol/project-setup.ts';
import { Git, type InProject } from '../git/runner.ts';
import { listBranches } from '../project.ts';
import { chooseProjectBase } from './base.ts';
import { allWorktrees } from './list.ts';
import { sameName, validName, withSuffixes } from './names.ts';

/** Each remote-tracking branch, such as `origin/fix`, with the name that its local branch would have. */
export async function remoteBranches(git: Git): Promise<Map<string, string>> {
  const format = '--format=%(if)%(symref)%(then)%(else)%(refname:strip=2)%(end)';
  const names = (await git.text(['for-each-ref', format, 'refs/remotes'])).split('\n').filter(Boolean);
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
  const { base } = await chooseProjectBase(await Git.open({ ...request, path: request.root }), request);
  const names = withSuffixes(validName(request.name));
  for (;;) {
    const name = names.next().value;
    if (!request.taken.some((other) => sameName(other, name))) return { name, base };
  }
}
