// The package as a stranger gets it. These install from the npm registry, or its cache, so only CI and `CI=true` run them.
import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { needs, needsProgram } from '../support/needs.js';
import { checkout } from '../support/repo.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const INSTALL_TIMEOUT = { timeout: 600_000 };

/** A repository of this checkout's files, and an npm that finds no compiler. */
function freshClone(canopy, context) {
  needs(context, process.env.CI, 'CI=true, as it installs packages');
  const clone = checkout(join(canopy.sandbox, 'clone'), canopy.repo.env);
  const files = checkout(ROOT, process.env).git('ls-files', '--cached', '--others', '--exclude-standard').split('\n');
  for (const file of files.filter((name) => existsSync(join(ROOT, name)))) {
    mkdirSync(dirname(join(clone.path, file)), { recursive: true });
    cpSync(join(ROOT, file), join(clone.path, file));
  }
  clone.git('init', '--quiet');
  clone.commit();
  symlinkSync(needsProgram(context, 'npm'), join(canopy.bin, 'npm'));
  for (const tool of ['cc', 'c++', 'gcc', 'g++', 'make']) canopy.install(tool, 'exit 127');
  const network = Object.entries(process.env).filter(([name]) => /proxy|_CERT|npm_config_registry/i.test(name));
  Object.assign(canopy.env, Object.fromEntries(network), {
    npm_config_userconfig: join(homedir(), '.npmrc'),
    npm_config_cache: join(homedir(), '.npm'),
    npm_config_prefer_offline: 'true',
  });
  return clone.path;
}

const run = async (canopy, cwd, file, ...args) =>
  (await promisify(execFile)(file, args, { cwd, env: canopy.env })).stdout.trim();

async function expectInstallWorks(canopy, source) {
  const prefix = join(canopy.sandbox, 'prefix');
  await run(canopy, canopy.sandbox, 'npm', 'install', '--global', '--prefix', prefix, source);
  const ui = canopy.terminal(join(prefix, 'bin/canopy'), []);
  await ui.shows('? help');
  ui.type('echo $((6 * 7))\r');
  await ui.tileShows('shell', '42');
}

test(
  'on a fresh clone `npm start` opens canopy, and `npm pack` makes a package that runs elsewhere',
  INSTALL_TIMEOUT,
  async ({ canopy, skip }) => {
    const clone = freshClone(canopy, { skip });
    const ui = canopy.terminal('npm', ['start'], { cwd: clone });
    await ui.until(() => ui.text.includes('? help'), 'canopy', INSTALL_TIMEOUT.timeout);
    ui.type('echo "[$npm_lifecycle_event$NODE_ENV]"\r');
    await ui.tileShows('shell', /^\[\]$/m);
    await canopy.run(['stop']);

    const tarball = await run(canopy, clone, 'npm', 'pack', '--silent');
    expect(tarball).toMatch(/^canopy-mux-.*\.tgz$/);
    await expectInstallWorks(canopy, join(clone, tarball));
  },
);

test('it installs from a git URL', INSTALL_TIMEOUT, async ({ canopy, skip }) => {
  await expectInstallWorks(canopy, `git+file://${freshClone(canopy, { skip })}`);
});
