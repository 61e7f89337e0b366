import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { needsNewGit, newGit } from '../support/needs.js';
import { checkout } from '../support/repo.js';

/** A worktree whose pane runs a program that only waits. */
export async function worktree(canopy, name, ...options) {
  const pane = await canopy.json(['new', name, ...options, '--', 'sleep', '600']);
  return { ...checkout(pane.worktree, canopy.repo.env), name: pane.name, pid: pane.pid };
}

export const has = ({ path }, file = '.') => existsSync(join(path, file));

export async function refused(canopy, args, why, options) {
  const { code, stderr } = await canopy.attempt(args, options);
  expect(stderr).toMatch(why);
  expect(code).toBe(1);
}

/** Everything that git can say about a checkout. */
export const stateOf = ({ git }) =>
  [
    git('rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD'),
    git('status', '--porcelain', '--untracked-files=all', '--ignored'),
    git('diff'),
    git('diff', '--cached'),
  ].join('\n');

export function collectGarbage({ git }) {
  git('reflog', 'expire', '--expire=now', '--all');
  git('gc', '--quiet', '--prune=now');
}

export const OVERSIZED = 'x'.repeat(10 * 2 ** 20 + 1);

/** Programs that write their name in a log. `ran` reads and empties it. */
export function probes(canopy) {
  const log = join(canopy.sandbox, 'ran');
  const install = (file, rest = '') => {
    writeFileSync(file, `#!/bin/sh\nbasename "$0" >> '${log}'\n${rest}\n`, { mode: 0o755 });
    return file;
  };
  return {
    hook: (name, rest) => install(join(canopy.repo.root, '.git/hooks', name), rest),
    program: (name, rest) => install(join(canopy.sandbox, name), rest),
    ran() {
      const names = existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : [];
      rmSync(log, { force: true });
      return names;
    },
  };
}

/** Returns git in the remote. */
export function addRemote({ repo, sandbox }) {
  const path = join(sandbox, 'remote.git');
  repo.git('init', '--quiet', '--bare', path);
  repo.git('remote', 'add', 'origin', path);
  return checkout(path, repo.env).git;
}

/** Puts git 2.54 or later first on the PATH, for canopy and for the test's own git. */
export function useNewGit(canopy, skip) {
  canopy.repo.env.PATH = needsNewGit({ skip });
  canopy.env.PATH = `${newGit}:${canopy.env.PATH}`;
}
