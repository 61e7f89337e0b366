import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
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
