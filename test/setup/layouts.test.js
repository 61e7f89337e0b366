import { appendFileSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { checkout, makeRepo } from '../support/repo.js';

const SETTINGS = { '.gitignore': '.env\n', '.worktreeinclude': '.env\n', '.canopy.toml': 'check = "test -f .env"\n' };

async function start(canopy, name, options) {
  const { worktree } = await canopy.json(['new', name, '--', 'sleep', '600'], options);
  return checkout(worktree, canopy.repo.env);
}

test("a bare repository of each shape gives settings, files and base from the user's checkout", async ({ canopy }) => {
  const { repo, sandbox } = canopy;
  repo.commit(SETTINGS);
  repo.git('config', '--global', 'safe.bareRepository', 'explicit');
  for (const [bare, place, folder] of [
    ['a/.bare', 'a/work', 'a.worktrees'],
    ['b/.git', 'b/work', 'b.worktrees'],
    ['c.git', 'c.git/work', 'c.git.worktrees'],
  ]) {
    const cwd = join(sandbox, place);
    repo.git('clone', '--bare', '.', join(sandbox, bare));
    if (bare === 'a/.bare') writeFileSync(join(sandbox, 'a/.git'), 'gitdir: ./.bare\n');
    repo.git(`--git-dir=${join(sandbox, bare)}`, 'worktree', 'add', '-b', 'work', cwd);
    const users = checkout(cwd, repo.env);
    users.commit({ '.env': bare, 'work.txt': '' });
    const fix = await start(canopy, 'fix', { cwd });
    expect([fix.path, fix.read('.env'), fix.read('work.txt')]).toEqual([join(sandbox, folder, 'fix'), bare, '']);
    if (bare !== 'c.git') continue;

    const other = { cwd: join(sandbox, bare, 'other') };
    users.git('worktree', 'add', '-b', 'other', other.cwd);
    checkout(other.cwd, repo.env).commit({ '.canopy.toml': '', 'other.txt': '' });
    await canopy.run(['ls'], other);
    expect((await start(canopy, 'two', { cwd: fix.path })).git('ls-files', 'other.txt')).toBe('');
    expect((await start(canopy, 'three', other)).read('other.txt')).toBe('');
    await canopy.run(['trust', '--yes'], other);
    fix.commit({ '.canopy.toml': 'check = "false"\n' });
    await canopy.run(['check', 'fix'], { cwd: fix.path });
    await canopy.run(['merge', 'fix'], { cwd });
    expect(users.read('.canopy.toml')).toContain('false');
  }
  expect(await canopy.json(['ls'], { cwd: join(sandbox, 'a') })).toHaveLength(1);
});

test("a submodule's worktrees go beside the repository around it", async ({ canopy }) => {
  const { repo } = canopy;
  repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', makeRepo(SETTINGS).root, 'vendor/lib');
  repo.commit({ 'vendor/lib/.env': 'inner' });
  const fix = await start(canopy, 'fix', { cwd: join(repo.root, 'vendor/lib') });
  expect([fix.path, fix.read('.env')]).toEqual([`${repo.root}-vendor-lib.worktrees/fix`, 'inner']);
  expect(repo.git('status', '--porcelain')).toBe('');
});

test('commits have the identity, hooks and ignore rules that git uses by the path that was typed', async ({
  canopy,
}) => {
  const { repo, home } = canopy;
  mkdirSync(join(home, 'work'));
  const cwd = join(home, 'work/shop');
  symlinkSync(repo.root, cwd);
  writeFileSync(
    join(home, 'work.conf'),
    '[user]\nemail = me@work.example\n[core]\nhooksPath = ~/hooks\nexcludesFile = ~/ignored\n',
  );
  checkout(home).write({ ignored: '.env\n', 'hooks/log': '' });
  writeFileSync(join(home, 'hooks/pre-commit'), `#!/bin/sh\necho ran >>${home}/hooks/log\n`, { mode: 0o755 });
  repo.commit({ '.worktreeinclude': '.env\n' });
  repo.write({ '.env': 'hush' });
  appendFileSync(join(home, '.gitconfig'), '[includeIf "gitdir:~/work/"]\npath = work.conf\n');
  const fix = await start(canopy, 'fix', { cwd, env: { PWD: cwd } });
  fix.commit({ 'a.txt': '' });
  fix.write({ 'b.txt': '' });
  await canopy.run(['commit', 'fix', '-m', 'By canopy']);
  expect([fix.read('.env'), fix.git('ls-files', '.env'), checkout(home).read('hooks/log')]).toEqual([
    'hush',
    '',
    'ran\nran\n',
  ]);
  expect(fix.git('log', '-2', '--format=%ae %ce').split(/\s/)).toEqual(Array(4).fill('me@work.example'));
  await canopy.run(['new', 'here', '--no-worktree', '--', 'sh', '-c', 'git config user.email; sleep 600'], {
    cwd,
    env: { PWD: cwd },
  });
  await canopy.captured('here', 'me@work.example');
  expect(repo.addWorktree().git('config', 'user.email')).toBe('test@example.com');
});
