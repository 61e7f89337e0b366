import { execFileSync } from 'node:child_process';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { worktreeEnvironment } from '../../src/panes/worktree-environment.ts';
import { inPane } from '../containment/inside.js';
import { test } from '../support/canopy.js';
import { checkout } from '../support/repo.js';

test("a pane opens in the same subfolder, and it, set-up, check, hooks and teardown run the worktree's code", async ({
  canopy,
}) => {
  const { root } = canopy.repo;
  const log = join(canopy.sandbox, 'log');
  const command = (name) => `${name} = 'echo ${name} $PWD $LIB >>${log}; grep -q 20 $LIB/rate'\n`;
  canopy.repo.commit({ 'web/rate': '20\n', '.canopy.toml': ['setup', 'check', 'teardown'].map(command).join('') });
  canopy.repo.write({ 'untracked/file': '' });
  await canopy.run(['trust', '--yes']);
  const options = { cwd: join(root, 'web'), env: { LIB: join(root, 'web'), DIRENV_DIFF: 'state' } };
  const { worktree, printed } = await inPane(canopy, 'fix', [], 'echo $PWD $LIB $DIRENV_DIFF', options);
  expect(printed).toBe(`${worktree}/web ${worktree}/web\n`);
  checkout(worktree).write({ 'web/rate': '0\n' });
  expect((await canopy.attempt(['check', 'fix'], options)).code).toBe(1);
  writeFileSync(join(root, '.git/hooks/pre-commit'), 'grep -q 20 $LIB/rate\n', { mode: 0o755 });
  await canopy.run(['trust', '--yes']);
  expect((await canopy.attempt(['commit', 'fix', '-m', 'Broken'], options)).stderr).toContain('pre-commit hook failed');
  const { stderr } = await canopy.attempt(['new', '--in', 'fix'], { cwd: join(root, 'untracked') });
  expect(stderr).toContain('fix has no folder untracked, so the pane opens at its top');
  await canopy.run(['rm', 'fix', '--force', '--close-panes'], options);
  expect(readFileSync(log, 'utf8')).toBe(
    ['setup', 'check', 'teardown'].map((name) => `${name} ${worktree} ${worktree}/web\n`).join(''),
  );
});

test('paths into any other checkout are moved, however they are spelt, and no others', async ({ canopy }) => {
  const { sandbox, home, repo } = canopy;
  const { root } = repo;
  repo.commit({ 'lib/a': '' });
  const [own, other] = [join(root, '.trees/own'), join(sandbox, 'other tree')];
  for (const path of [own, other]) execFileSync('git', ['worktree', 'add', '-q', '--detach', path], { cwd: root });
  symlinkSync(root, join(sandbox, 'link'));
  symlinkSync(join(root, 'lib'), join(sandbox, 'short'));
  repo.write({ 'key.json': '' });
  checkout(`${root} copy`).write({ 'lib/a': '' });
  checkout(sandbox).write({ 'venv/lib/python3.12/site-packages/app.pth': `${root}/src\n/elsewhere\n` });
  const moved = {
    PATH: [`${root}/.venv/bin:/usr/bin:${other}/bin`, `${own}/.venv/bin:/usr/bin:${own}/bin`],
    LINKED: [`${sandbox}/link/lib:${sandbox}/short`, `${own}/lib:${own}/lib`],
    CFLAGS: [`-I${root}/lib --sysroot=${root} -O2`, `-I${own}/lib --sysroot=${own} -O2`],
    DATABASE_URL: [`sqlite:///${root}/dev.db`, `sqlite:///${own}/dev.db`],
  };
  const same = {
    HOME: home,
    OWN: `${own}/lib`,
    NEIGHBOURS: `${root}2/lib:${root} copy/lib:/mnt${root}`,
    HOOKS: `${root}/.git/hooks`,
    GOOGLE_APPLICATION_CREDENTIALS: `${root}/key.json`,
    GIT_SSH_COMMAND: `ssh -i ${root}/.local/id`,
    GNUPGHOME: `${root}/.local/gpg`,
    npm_config_userconfig: `${root}/.local/npmrc`,
    VIRTUAL_ENV: `${sandbox}/venv`,
    GIVEN: root,
  };
  const side = (index) => Object.fromEntries(Object.entries(moved).map(([name, values]) => [name, values[index]]));
  expect(await worktreeEnvironment({ ...same, ...side(0) }, own, ['GIVEN'])).toEqual({
    ...same,
    ...side(1),
    PYTHONPATH: `${own}/src`,
  });
  const dotfiles = { HOME: root, PATH: `${root}/.local/bin` };
  expect(await worktreeEnvironment(dotfiles, own, [])).toEqual(dotfiles);
});
