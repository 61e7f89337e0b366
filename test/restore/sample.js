// Sample state, as a release left it, for later releases to open. samples.test.js says how to add one.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const SAMPLES = fileURLToPath(new URL('../fixtures/state', import.meta.url));
/** What is kept outside the state folder: the repository with its store, the worktrees, and an agent's conversation. */
const ARCHIVED = ['repo', 'repo.worktrees', 'home/.claude', 'home/memory'];
/** With the mark of the machine that made it, a sample would count as another machine's state. */
const LEFT_OUT = ['host.log', 'host.pid', 'keeper.pid', 'machine.json'];

/** What differs from one machine to the next, and what stands for it in a sample. */
const placeholders = (sandbox) => [
  [sandbox, '/SANDBOX'],
  [`repo-${createHash('sha256').update(join(sandbox, 'repo')).digest('hex').slice(0, 12)}`, 'repo-HASH'],
];

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !LEFT_OUT.includes(entry.name))
    .map((entry) => join(entry.parentPath ?? entry.path, entry.name));

/** Copies a folder, or rewrites it where it is. There, a file that needs no change keeps its mode and hard links. */
function rewrite(from, to, replacements) {
  const replaced = (text) => replacements.reduce((result, [a, b]) => result.replaceAll(a, b), text);
  for (const path of filesIn(from)) {
    const [target, text] = [join(to, replaced(relative(from, path))), readFileSync(path, 'latin1')];
    if (target === path && replaced(text) === text) continue;
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, replaced(text), 'latin1');
  }
}

/** A removed worktree expires after 30 days, so each removal in a sample is dated to now. */
function freshDates(sample) {
  const removed = readFileSync(join(sample, 'state/projects/repo-HASH/removed.json'), 'utf8');
  return [...removed.matchAll(/"at":\d+/g)].map(([date]) => [date, `"at":${Date.now()}`]);
}

/** Gives a test the sample's repository and worktrees, and its host the sample's state. `name` may be a path. */
export function installSample(name, { repo, sandbox, stateDir }) {
  const sample = resolve(SAMPLES, name);
  const replacements = [...placeholders(sandbox).map((pair) => pair.toReversed()), ...freshDates(sample)];
  rewrite(join(sample, 'state'), stateDir, replacements);
  // 0.1.0 kept nothing in the repository but refs, so its sample is a bundle.
  if (existsSync(join(sample, 'repo.bundle'))) {
    repo.git('fetch', '--quiet', '--update-head-ok', join(sample, 'repo.bundle'), '+refs/*:refs/*');
    repo.git('reset', '--quiet', '--hard');
    repo.git('worktree', 'add', '--quiet', `${repo.root}.worktrees/cart`, 'canopy/cart');
    return writeFileSync(`${repo.root}.worktrees/cart/total.js`, '42\n');
  }
  rmSync(repo.root, { recursive: true });
  execFileSync('tar', ['-xzf', join(sample, 'files.tar.gz'), '--no-same-owner', '-C', sandbox]);
  for (const folder of ARCHIVED) rewrite(join(sandbox, folder), join(sandbox, folder), replacements);
}

/** Saves what a stopped host has left. The test's own repository cannot be used afterwards. */
export function saveSample(name, { repo, sandbox, stateDir }) {
  const [sample, replacements] = [resolve(SAMPLES, name), placeholders(sandbox)];
  rewrite(stateDir, join(sample, 'state'), replacements);
  // These are git's example hooks.
  rmSync(join(repo.root, '.git/hooks'), { recursive: true });
  for (const folder of ARCHIVED) rewrite(join(sandbox, folder), join(sandbox, folder), replacements);
  execFileSync('tar', ['-czf', join(sample, 'files.tar.gz'), '-C', sandbox, ...ARCHIVED]);
}
