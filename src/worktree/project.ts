import { realpath } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import type { Branches, ProjectLocation } from '../protocol/git-facts.ts';
import { UserError } from '../store/errors.ts';
import { isWithin } from '../store/within.ts';
import { visibleText } from '../terminal/visible-text.ts';
import type { Environment } from './git/environment.ts';
import { currentBranch } from './git/objects.ts';
import { Git, GitFailure, GitMissing, type InProject } from './git/runner.ts';
import { allWorktrees } from './lifecycle/list.ts';

/** A submodule is a project of its own. The worktrees of a bare repository share that repository as their root. */
export async function findProject({ cwd, env }: { cwd: string; env: Environment }): Promise<ProjectLocation> {
  const path = await realpath(cwd).catch(() => cwd);
  try {
    return { ...(await locate(await Git.discover({ path, env }), env)), isRepository: true };
  } catch (error) {
    const complaint = error instanceof GitFailure ? error.message : '';
    if (error instanceof GitMissing || complaint.includes('not a git repository (or any')) {
      return { root: path, isRepository: false };
    }
    if (/dubious ownership|unsafe repository/.test(complaint)) {
      const remedy = /git config --global .*/.exec(complaint)?.[0] ?? 'git config --global --add safe.directory PATH';
      throw new UserError(
        `The repository that holds ${visibleText(path)} belongs to another user, so git will not read it. If you trust it, run: ${remedy}`,
      );
    }
    throw error;
  }
}

async function locate(git: Git, env: Environment): Promise<Omit<ProjectLocation, 'isRepository'>> {
  const ask = (question: string) => git.text(['rev-parse', question]);
  const [common, top, bare] = await Promise.all([
    ask('--git-common-dir').then((directory) => realpath(resolve(git.path, directory))),
    git.textOrNull(['rev-parse', '--show-toplevel']),
    ask('--is-bare-repository'),
  ]);
  if (top === dirname(common) && basename(common) === '.git') return { root: top };
  if (top && (await realpath(await ask('--absolute-git-dir'))) === common) return { root: await realpath(top) };
  const repository = await Git.open({ path: common, env });
  const root = basename(common) === '.git' ? dirname(common) : common;
  if ((await repository.text(['rev-parse', '--is-bare-repository'])) !== 'true') {
    // A submodule's git directory records where its checkout is.
    const recorded = repository.setting('core.worktree');
    return { root: recorded ? await realpath(resolve(common, recorded)) : root };
  }
  const checkouts = await checkoutsOf(repository);
  // The folder around a `.bare` or a bare `.git` is where people keep its worktrees, and run git from.
  if (bare === 'true' && (checkouts.length === 0 || isWithin(git.path, common))) {
    throw new UserError(
      `${visibleText(common)} is a bare repository, with no files to work on. Run canopy in a clone, or in a worktree made with \`git worktree add\`.`,
    );
  }
  return { root, checkouts, current: top ?? undefined };
}

async function checkoutsOf(repository: Git): Promise<string[]> {
  const [all, usual] = await Promise.all([allWorktrees(repository), currentBranch(repository)]);
  const present = all.slice(1).filter(({ missing }) => !missing);
  present.sort((a, b) => Number(b.branch === usual) - Number(a.branch === usual));
  return Promise.all(present.map(({ path }) => realpath(path)));
}

export async function listBranches({ root, checkout = root, env }: InProject): Promise<Branches> {
  const git = await Git.open({ path: checkout, env });
  const format = '--format=%(if)%(symref)%(then)%(else)%(refname)%(end)';
  const [current, listing] = await Promise.all([
    currentBranch(git),
    git.text(['for-each-ref', '--sort=-committerdate', format, 'refs/heads', 'refs/remotes']),
  ]);
  const under = (prefix: string) =>
    listing.split('\n').flatMap((ref) => (ref.startsWith(prefix) ? ref.slice(prefix.length) : []));
  return { current, branches: [...under('refs/heads/'), ...under('refs/remotes/')] };
}
