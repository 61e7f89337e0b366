import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { inPane, variablesOf } from '../containment/inside.js';
import { BIN, test } from '../support/canopy.js';
import { checkout } from '../support/repo.js';

const add = (canopy, name) => canopy.json(['account', 'add', name]);

test('two panes of one agent get two homes, and nothing that leads back', async ({ canopy }) => {
  const [work, play] = [await add(canopy, 'work'), await add(canopy, 'play')];
  const inherited = { CLAUDE_CONFIG_DIR: '/real', XDG_DATA_HOME: '/real', ANTHROPIC_API_KEY: 'mine', EDITOR: 'vi' };
  const first = await variablesOf(canopy, 'a', ['--agent', 'claude', '--account', 'work'], inherited);
  expect(first.HOME).toBe(work.home);
  expect(Object.keys(inherited).filter((name) => name in first)).toEqual(['EDITOR']);
  const flags = ['--agent', 'claude', '--account', 'play', '--env', 'ANTHROPIC_API_KEY=theirs'];
  expect(await variablesOf(canopy, 'b', flags)).toMatchObject({ HOME: play.home, ANTHROPIC_API_KEY: 'theirs' });
  expect((await variablesOf(canopy, 'c', ['--in', 'b'])).HOME).toBe(play.home);
  expect(await variablesOf(canopy, 'd', ['--in', 'b', '--account', 'work'])).not.toHaveProperty('ANTHROPIC_API_KEY');
  expect((await canopy.json(['ls'])).map(({ account }) => account)).toEqual(['work', 'play', 'play', 'work']);
});

test("git's identity, ssh and the shell's start-up files work there", async ({ canopy }) => {
  const { home } = await add(canopy, 'work');
  checkout(canopy.home).write({
    '.gitconfig': '[user]\nname = Test\n[includeIf "gitdir:~/code/"]\npath = ~/code/identity\n',
    'code/identity': '[user]\nemail = code@example.com\n',
    '.ssh/config': 'Host box\n',
    '.bash_profile': '. ~/shell/more.sh\n',
    'shell/more.sh': 'export GREETING=hello ANTHROPIC_API_KEY=mine CODEX_HOME=~/.codex\n',
  });
  const script = `git init -q ${canopy.home}/code/x; git -C ${canopy.home}/code/x config user.email; cat ~/.ssh/config
    bash -lc 'echo "$GREETING [$ANTHROPIC_API_KEY$CODEX_HOME] $HOME"'`;
  const { printed } = await inPane(canopy, 'a', ['--account', 'work'], script);
  expect(printed).toBe(`code@example.com\nHost box\nhello [] ${home}\n`);
});

test("after a stop, an account's pane does not take its key from the client that wakes it", async ({ canopy }) => {
  await add(canopy, 'work');
  const show = ['bash', '-c', 'echo "key [$ANTHROPIC_API_KEY]"'];
  await canopy.run([
    'new',
    'a',
    '--no-worktree',
    '--account',
    'work',
    '--env',
    'ANTHROPIC_API_KEY=work',
    '--',
    ...show,
  ]);
  const client = { env: { ANTHROPIC_API_KEY: 'private' } };
  await canopy.captured('a', 'key [work]');
  await canopy.run(['restart', 'a'], client);
  await canopy.captured('a', /key \[work].*key \[work]/s);
  await canopy.run(['stop']);
  await canopy.run(['restart', 'a'], client);
  await canopy.captured('a', /no longer has ANTHROPIC_API_KEY.*key \[]/s);
  expect((await canopy.attempt(['restart', 'a', '--env', 'OTHER=1'])).stderr).toContain('not started with --env OTHER');
  await canopy.run(['restart', 'a', '--env', 'ANTHROPIC_API_KEY=renewed'], client);
  expect(await canopy.captured('a', 'key [renewed]')).not.toContain('private');
});

test('bad, repeated and unknown names are refused, and leave no worktree', async ({ canopy }) => {
  await add(canopy, 'work');
  for (const name of ['work', '../x', '..', 'a b', 'default'])
    expect((await canopy.attempt(['account', 'add', name])).code).toBe(1);
  expect((await canopy.attempt(['account', 'rm', '..', '--yes'])).code).toBe(1);
  expect((await canopy.attempt(['account', 'add'])).code).toBe(2);
  expect((await canopy.attempt(['new', 'a', '--account', 'wrok'])).stderr).toContain('Did you mean "work"?');
  expect(canopy.repo.git('branch', '--list', 'canopy/*')).toBe('');
  expect((await canopy.json(['account', 'ls'])).map(({ name }) => name)).toEqual(['work']);
});

test('removal asks first, waits for its panes, and spares the real home', async ({ canopy }) => {
  checkout(canopy.home).write({ '.ssh/id': 'key' });
  const { home } = await add(canopy, 'work');
  await canopy.run(['new', 'a', '--account', 'work']);
  expect((await canopy.attempt(['account', 'rm', 'work', '--yes'])).stderr).toContain('in use by a');
  await canopy.run(['close', 'a']);
  expect((await canopy.attempt(['account', 'rm', 'work'])).stderr).toContain('--yes');
  for (const [answer, outcome] of [
    ['', 'was kept'],
    ['y', 'Removed work'],
  ]) {
    expect(existsSync(join(home, '.ssh/id'))).toBe(true);
    const ui = canopy.terminal(process.execPath, [BIN, 'account', 'rm', 'work']);
    await ui.shows('[y/N]');
    await ui.type(`${answer}\r`);
    await ui.shows(outcome);
  }
  expect(existsSync(home)).toBe(false);
  expect(readFileSync(join(canopy.home, '.ssh/id'), 'utf8')).toBe('key');
});

test('the dialog offers the accounts, and the frame shows the chosen one', async ({ canopy }) => {
  await add(canopy, 'work');
  const ui = await canopy.open();
  await ui.prefix('a');
  await ui.shows('Account');
  await ui.type('\x1b[Zw\r');
  await ui.shows('@work');
  expect((await canopy.pane('fake')).account).toBe('work');
});
