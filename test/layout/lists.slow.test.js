import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';

const names = (results) => results.map(({ name }) => name);

test("shipping all takes a stack from its top, and leaves a stranger's pull request out", async ({ canopy }) => {
  const { repo, sandbox } = canopy;
  const origin = join(sandbox, 'origin.git');
  repo.git('init', '--bare', origin);
  repo.git('remote', 'add', 'origin', origin);
  const start = (name, ...args) =>
    canopy.json(['new', name, ...args, '--', 'sh', '-c', `echo work >${name}.txt; echo done; exec cat`]);
  await start('lower');
  await start('upper', '--base', 'canopy/lower');
  await start('theirs', '--branch', 'fork-pr/7');
  for (const name of ['lower', 'upper', 'theirs']) await canopy.captured(name, 'done');
  expect(await canopy.json(['checkpoint', 'all'])).toHaveLength(3);
  expect(await canopy.json(['commit', 'all', '-m', 'Work'])).toHaveLength(3);
  expect(await canopy.json(['update', 'lower,upper', '--no-fetch'])).toHaveLength(2);

  expect(await canopy.json(['push', 'all'])).toMatchObject([{ branch: 'canopy/upper' }, { branch: 'canopy/lower' }]);
  const merged = await canopy.attempt(['merge', 'all', '--remove']);
  expect(merged).toMatchObject({ code: 0, stderr: expect.stringContaining("a stranger's code: theirs") });
  const landed = ['lower', 'upper', 'theirs'].filter((name) => existsSync(join(repo.root, `${name}.txt`)));
  expect(landed).toEqual(['lower', 'upper']);
  expect(names(await canopy.json(['worktrees']))).toEqual(['theirs']);
});

test('"rm all" from a shell in one of the worktrees takes that one last', async ({ canopy }) => {
  await canopy.run(['new', 'first']);
  await canopy.run(['new', 'second', '--', 'cat']);
  await canopy.captured('first', /^\$$/m);
  await canopy.run(['type', 'first', 'canopy rm all', '--enter']);
  await eventually(async () => (await canopy.json(['worktrees'])).length === 0);
});

test('lists reach each pane that they name, and no other', async ({ canopy }) => {
  canopy.repo.commit({ '.canopy.toml': 'check = "test -e passes"' });
  await canopy.run(['trust', '--yes']);
  const [a, b] = [await canopy.agent('a'), await canopy.agent('b')];
  const shell = await canopy.shell('shell', 'exec cat');
  expect(names(await canopy.json(['ps', 'b,shell']))).toEqual(['b', 'shell']);
  expect(await canopy.json(['notify', 'all', 'off'])).toEqual(['a', 'b'].map((pane) => ({ pane, states: [] })));
  b.files.write({ passes: '' });
  const checked = await canopy.attempt(['check', 'all', '--json']);
  expect([checked.code, JSON.parse(checked.stdout).length]).toEqual([1, 2]);

  const restarted = await canopy.json(['restart', 'all']);
  expect(names(restarted)).toEqual(['a', 'b']);
  expect(restarted.filter(({ pid }) => [a.pid, b.pid].includes(pid))).toEqual([]);
  await canopy.run(['wait', 'a,b', '--state', 'idle']);
  expect(await canopy.json(['sleep', 'all', '--force'])).toMatchObject([{ state: 'asleep' }, { state: 'asleep' }]);
  expect(await canopy.pane('shell')).toMatchObject({ pid: shell.pid, exitCode: null });
});

test('an agent can neither arrange panes, press keys, open a popup nor search', async ({ canopy }) => {
  const commands = [
    'split -- true',
    'keys other x',
    'popup -- true',
    'search a',
    'task other x',
    'tab close',
    'close all',
  ];
  await canopy.shell('other', 'exec cat');
  canopy.install(
    'claude',
    `${commands.map((each) => `canopy ${each} 2>&1 | grep -c "is refused"`).join('\n')}\necho over; cat`,
  );
  await canopy.run(['new', 'fix', '--agent', 'claude']);
  const answers = (await canopy.captured('fix', 'over')).match(/^\d$/gm);
  expect(answers).toEqual(commands.map(() => '1'));
});
