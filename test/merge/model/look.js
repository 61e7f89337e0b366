// What a user can see, with the file system and plain git.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SAVE_PATTERN, savesIn } from './writer.js';

function git({ root, env }, cwd, ...args) {
  const { stdout, stderr } = spawnSync('git', args, { cwd: cwd ?? root, env, encoding: 'utf8', maxBuffer: 2 ** 28 });
  if (stderr) throw new Error(`git ${args.join(' ').slice(0, 80)}: ${stderr}`);
  return stdout;
}

/** By path, the text of each file, without git's folder and those in which canopy stages a change. */
export function filesIn(folder, prefix = '') {
  if (!existsSync(folder)) return {};
  const entries = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !/^\.(git$|canopy-)/.test(name));
  return Object.assign(
    {},
    ...entries.map((entry) =>
      entry.isDirectory()
        ? filesIn(join(folder, entry.name), `${prefix}${entry.name}/`)
        : { [prefix + entry.name]: readFileSync(join(folder, entry.name), 'utf8') },
    ),
  );
}

export const savesOnDisk = (folder) => savesIn(Object.values(filesIn(folder)).join('\n'));

export const savesInBranches = (repo) => savesIn(git(repo, null, 'log', '--branches', '--format=', '--patch', '-m'));

/** The way that the manual gives to read a checkpoint's tree. */
export const savesInTrees = (repo, trees) =>
  trees.length === 0 ? [] : savesIn(git(repo, null, '--git-dir=.git/canopy', 'grep', '-hoE', SAVE_PATTERN, ...trees));

/** The branches, the worktrees, and the files and index of these checkouts, as one flat record. */
export function stateOf(repo, checkouts) {
  const state = {
    branches: git(repo, null, 'for-each-ref', 'refs/heads'),
    worktrees: git(repo, null, 'worktree', 'list', '--porcelain').split('\n\n').sort(),
  };
  for (const path of checkouts) {
    state[`index of ${path}`] = existsSync(join(path, '.git')) && git(repo, path, 'ls-files', '--stage');
    for (const [file, text] of Object.entries(filesIn(path))) state[join(path, file)] = text.replace(/x{9,}/g, 'x…');
  }
  return state;
}
