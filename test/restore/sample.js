// Sample state, as a release left it, for later releases to open.
//
// When a stored format gets a new version, add a sample and keep the old ones:
//   node scripts/ready.js && node test/restore/sample.js NAME
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { populate } from './populate.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const SAMPLES = here('../fixtures/state');

/** What differs from one machine to the next, and what stands for it in a sample. */
const placeholders = (sandbox) => [
  [sandbox, '/SANDBOX'],
  [`repo-${createHash('sha256').update(join(sandbox, 'repo')).digest('hex').slice(0, 12)}`, 'repo-HASH'],
];

function copy(from, to, replacements) {
  const replaced = (text) => replacements.reduce((result, [a, b]) => result.replaceAll(a, b), text);
  for (const entry of readdirSync(from, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath ?? entry.path, entry.name);
    if (!entry.isFile() || entry.name === 'host.log') continue;
    const target = join(to, replaced(relative(from, path)));
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, replaced(readFileSync(path, 'latin1')), 'latin1');
  }
}

/** Gives a test's repository the sample's refs and worktree, and its host the sample's state. */
export function installSample(name, { repo, sandbox, stateDir }) {
  repo.git('fetch', '--quiet', '--update-head-ok', join(SAMPLES, name, 'repo.bundle'), '+refs/*:refs/*');
  repo.git('reset', '--quiet', '--hard');
  repo.git('worktree', 'add', '--quiet', `${repo.root}.worktrees/cart`, 'canopy/cart');
  writeFileSync(`${repo.root}.worktrees/cart/total.js`, '42\n');
  copy(
    join(SAMPLES, name, 'state'),
    stateDir,
    placeholders(sandbox).map((pair) => pair.toReversed()),
  );
}

async function makeSample(name) {
  const sandbox = realpathSync(mkdtempSync(join(tmpdir(), 'canopy-sample-')));
  const [home, root, sample] = [join(sandbox, 'home'), join(sandbox, 'repo'), join(SAMPLES, name)];
  const env = { HOME: home, PATH: '/usr/bin:/bin', SHELL: '/bin/sh', GIT_CONFIG_NOSYSTEM: '1' };
  const run = (file, args) => execFileSync(file, args, { cwd: root, env });
  const canopy = (args) => run(process.execPath, [here('../../bin/canopy.js'), ...args]);
  for (const folder of [root, join(home, '.config/canopy')]) mkdirSync(folder, { recursive: true });
  writeFileSync(join(home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n');
  const agent = JSON.stringify([process.execPath, here('../support/fake-agent.js')]);
  writeFileSync(join(home, '.config/canopy/config.toml'), `[agents.fake]\ncommand = ${agent}\n`);
  try {
    run('git', ['init', '--quiet', '--initial-branch=main']);
    run('git', ['commit', '--quiet', '--allow-empty', '-m', 'Start']);
    await populate(canopy, root);
    rmSync(sample, { recursive: true, force: true });
    copy(join(home, '.local/state/canopy'), join(sample, 'state'), placeholders(sandbox));
    run('git', ['bundle', 'create', '--quiet', join(sample, 'repo.bundle'), '--glob=refs/*']);
  } finally {
    canopy(['stop']);
    rmSync(sandbox, { recursive: true });
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  if (!/^\w[\w.-]*$/.test(process.argv[2] ?? '')) throw new Error('Give the sample a name, such as the release.');
  await makeSample(process.argv[2]);
}
