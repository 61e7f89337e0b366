import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** CANOPY_TEST_GIT names the folder of the git that the tests use, and CANOPY_TEST_REF_FORMAT how it stores refs. */
const { CANOPY_TEST_GIT: gitFolder, CANOPY_TEST_REF_FORMAT: refFormat } = process.env;
export const GIT = join(gitFolder || '/usr/bin', 'git');
/** The file in the git directory by which git locks a branch. */
export const lockOf = (branch) =>
  refFormat === 'reftable' ? 'reftable/tables.list.lock' : `refs/heads/${branch}.lock`;
export const withGitFirst = (path) => (gitFolder ? `${gitFolder}${delimiter}${path}` : path);

/** A checkout, with plain git to act on it. `at` is the part of a job's argument that names it. */
export function checkout(path, env) {
  const git = (...args) => execFileSync('git', args, { cwd: path, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  /** Writes each file; null deletes it. */
  const write = (files) => {
    for (const [name, content] of Object.entries(files)) {
      const file = join(path, name);
      mkdirSync(dirname(file), { recursive: true });
      if (content === null) rmSync(file, { recursive: true });
      else writeFileSync(file, content);
    }
  };
  const commit = (files = {}, message = 'Change files') => {
    write(files);
    git('add', '--all');
    git('commit', '--quiet', '--allow-empty', '-m', message);
    return git('rev-parse', 'HEAD');
  };
  const read = (name, encoding = 'utf8') => readFileSync(join(path, name), encoding);
  /** Git in canopy's store, which has the trees of checkpoints and of the timeline. */
  const saved = (...args) => git(`--git-dir=${git('rev-parse', '--git-common-dir')}/canopy`, ...args);
  return { path, env, at: { path, env }, git, saved, write, commit, read };
}

/** A repository on `main`, with its own HOME, removed when the test ends. With `files` null it has no commits. */
export function makeRepo(files = { 'README.md': 'hello\n' }) {
  const sandbox = realpathSync(mkdtempSync(join(tmpdir(), 'canopy-repo-')));
  onTestFinished(() => rmSync(sandbox, { recursive: true, force: true }));
  const [home, root] = [join(sandbox, 'home'), join(sandbox, 'repo')];
  mkdirSync(home);
  mkdirSync(root);
  const format = refFormat ? `[init]\ndefaultRefFormat = ${refFormat}\n` : '';
  writeFileSync(join(home, '.gitconfig'), `${format}[user]\nname = Test\nemail = test@example.com\n[gc]\nauto = 0\n`);
  const repo = checkout(root, { HOME: home, PATH: withGitFirst(process.env.PATH), GIT_CONFIG_NOSYSTEM: '1' });
  repo.git('init', '--quiet', '--initial-branch=main');
  if (files) repo.commit(files, 'Start');

  /** A linked worktree on a new branch, made by plain git. */
  const addWorktree = (name = 'agent') => {
    repo.git('worktree', 'add', '--quiet', '-b', name, join(sandbox, name));
    return checkout(join(sandbox, name), repo.env);
  };
  return { ...repo, root, home, sandbox, addWorktree };
}

export const numberedLines = (count, word = 'line') =>
  Array.from({ length: count }, (_, index) => `${word} ${index + 1}\n`).join('');
