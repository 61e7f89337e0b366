import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { probes } from '../merge/steps.js';
import { eventually } from '../support/eventually.js';
import { checkout } from '../support/repo.js';
import { KEYS } from '../support/ui.js';
import { promptLog, refusal, test } from './support.js';

test.for([
  [
    'its origin is the fork, beside an upstream',
    (git, url) => [
      git('remote', 'rename', 'origin', 'upstream'),
      git('remote', 'add', 'origin', url),
      git('config', 'remote.pushDefault', 'origin'),
    ],
  ],
  ['it has only the fork', (git, url) => git('remote', 'set-url', 'origin', url)],
  ['its origin cannot be pushed to, and another remote is the fork', (git, url) => git('remote', 'add', 'mine', url)],
])('a clone opens its pull request from the fork when %s', async ([, arrange], { canopy, forge }) => {
  forge.repository.viewerPermission = 'READ';
  arrange(canopy.repo.git, forge.addFork('dev'));
  const { cwd } = await canopy.json(['new', 'fix', '--', 'true']);
  checkout(cwd, canopy.repo.env).write({ 'cart.js': 'total\n' });
  expect(await canopy.json(['pr', 'create', 'fix', '--title', 'Total', '--draft'])).toMatchObject({
    number: 1,
    state: 'draft',
  });
  expect(forge.pulls[0]).toMatchObject({ isCrossRepository: true, headRepositoryOwner: { login: 'dev' } });
  expect(forge.repository.branches.has('canopy/fix')).toBe(false);
  expect(await canopy.json(['pr', 'create', 'fix', '--ready', '--body', 'Why'])).toMatchObject({
    number: 1,
    state: 'open',
  });
  expect(forge.pulls[0]).toMatchObject({ title: 'Total', body: 'Why' });
  forge.merge(1);
  await canopy.run(['pr', 'status']);
  await canopy.run(['rm', 'fix']);
});

test("a stranger's pull request gets no set-up, ignored files or project commands until the user agrees", async ({
  canopy,
  forge,
}) => {
  const { repo } = canopy;
  const ran = (name) => join(canopy.sandbox, name);
  const commands = ['setup', 'check', 'teardown'].map((name) => `${name} = "touch ${ran(name)}"\n`).join('');
  repo.commit({ '.canopy.toml': commands, '.gitignore': '.env\n', '.worktreeinclude': '.env\n', '.env': 'KEY=1\n' });
  repo.git('push', '--quiet');
  await canopy.run(['trust', '--yes']);
  forge.addPullRequest({ head: 'main', fork: 'mallory', files: { 'evil.js': 'x\n' } });
  forge.addPullRequest({ head: 'topic' });

  const opened = await canopy.attempt(['open', '--pr', '1', '--json']);
  const { cwd, name } = JSON.parse(opened.stdout);
  expect(opened.stderr).toContain('--setup');
  expect(existsSync(join(cwd, 'evil.js'))).toBe(true);
  expect(await canopy.json(['pr', 'status', name])).toMatchObject({ number: 1 });
  expect(await canopy.json(['worktrees'])).toMatchObject([{ ahead: 1, unpushed: null }]);
  expect(await refusal(canopy, ['check', name])).toContain("stranger's code");
  expect(await refusal(canopy, ['pr', 'create', name])).toContain("mallory's fork");
  await canopy.run(['stop']);
  await canopy.run(['restart', name]);
  await canopy.run(['rm', name, '--force']);
  await canopy.run(['restore', name]);
  await canopy.run(['new', 'again', '--base', 'fork-pr/1', '--', 'true']);
  expect([ran('setup'), ran('check'), ran('teardown')].filter(existsSync)).toEqual([]);
  expect(existsSync(join(cwd, '.env'))).toBe(false);

  await canopy.run(['open', '--pr', '1', '--setup']);
  expect([ran('setup'), join(cwd, '.env')].every(existsSync)).toBe(true);
  await canopy.run(['check', name]);

  const colleague = await canopy.json(['open', '--pr', '2']);
  expect(colleague).toMatchObject({ name: 'topic', branch: 'topic', base: 'main' });
  expect(existsSync(join(colleague.cwd, '.env'))).toBe(true);

  forge.addPullRequest({ head: 'other', title: 'Another idea', fork: 'mallory' });
  const ui = await canopy.open({ cols: 200, rows: 50 });
  ui.prefix(':');
  ui.type(`open-pull-request${KEYS.enter}`);
  await ui.shows('#3 Another idea');
  ui.type(`idea${KEYS.enter}`);
  await ui.shows('Start in #3');
  ui.type(`shell${KEYS.enter}`);
  await ui.shows('[y]es, [s]kip');
  const asking = await canopy.pane('pr-3');
  expect(existsSync(join(asking.cwd, '.env'))).toBe(false);
  await canopy.run(['focus', 'pr-3']);
  await ui.hasFocusOn('pr-3');
  await ui.hides('Fetching #3');
  ui.type(`y${KEYS.enter}`);
  await ui.until(() => existsSync(join(asking.cwd, '.env')));
});

test("an issue's text never reaches a shell, and a member who may only read counts as a stranger", async ({
  canopy,
  forge,
}) => {
  const prompts = promptLog(canopy);
  forge.repository.permissions = { dev: 'ADMIN', reader: 'READ', writer: 'WRITE' };
  const comments = [
    { body: 'From a reader', author: 'reader' },
    { body: 'From a writer', author: 'writer', association: 'CONTRIBUTOR' },
  ];
  forge.addIssue({ title: 'Tax', body: 'touch owned', comments });
  const shell = await canopy.attempt(['new', '--issue', '1', '--json']);
  expect(shell.stderr).toContain('Only an agent');
  expect(JSON.parse(shell.stdout)).toMatchObject({ name: '1-tax', task: 'Issue #1: Tax' });
  expect(await canopy.json(['queue'])).toEqual([]);
  await canopy.run(['new', '--issue', '1', '--agent', 'fake', '--prompt', 'Add a test too.']);
  expect(await prompts.next()).toMatch(/^(?!.*From a reader).*From a writer\n\nAdd a test too\.$/s);
  expect(await canopy.captured('1-tax', '$')).not.toContain('owned');
});

test('for a user who cannot list permissions, only a proven writer counts as one', async ({ canopy, forge }) => {
  Object.assign(forge.repository, { viewerPermission: 'READ', permissions: { reader: 'READ', writer: 'WRITE' } });
  forge.addIssue({ title: 'Tax', body: 'From a member', author: 'reader' });
  expect((await canopy.attempt(['new', '--issue', '1', '--agent', 'fake'])).stderr).toMatch(/reader.*gets no prompt/s);

  const pr = forge.addPullRequest({ head: 'topic', files: { 'cart.js': 'total\n' } });
  forge.addThread(pr, { path: 'cart.js', line: 1, body: 'From a reader', author: 'reader' });
  forge.addThread(pr, { path: 'cart.js', line: 1, body: 'From a writer', author: 'writer', association: 'NONE' });
  await canopy.run(['open', '--pr', '2', '--agent', 'fake']);
  expect(await canopy.run(['pr', 'send', 'topic', '--dry-run'])).toMatch(/^(?!.*From a reader).*From a writer/s);
});

test("a stranger's pull request runs no approved hook and no project pane until the user agrees", async ({
  canopy,
  forge,
}) => {
  const { repo } = canopy;
  const { hook, ran } = probes(canopy);
  repo.commit({ '.canopy.toml': '[[panes]]\nname = "web"\ncommand = "sleep 600"\n' });
  repo.git('push', '--quiet');
  forge.addPullRequest({ head: 'idea', fork: 'mallory', files: { 'evil.js': 'x\n' } });
  repo.commit({ 'later.txt': 'x\n' });
  for (const event of ['post-checkout', 'pre-commit', 'pre-rebase', 'pre-push']) hook(event);
  await canopy.run(['trust', '--yes']);
  const names = async () => (await canopy.json(['ls'])).map(({ name }) => name);

  const { cwd } = await canopy.json(['open', '--pr', '1', '--agent', 'fake']);
  await canopy.reaches('pr-1', 'idle');
  checkout(cwd, repo.env).write({ 'mine.txt': 'x\n' });
  for (const command of [
    ['commit', 'pr-1', '-m', 'Mine'],
    ['update', 'pr-1', '--rebase'],
    ['push', 'pr-1', '--committed'],
  ])
    expect(await refusal(canopy, command)).toContain("stranger's code");
  await canopy.run(['trust', '--yes']);
  expect([ran(), await names()]).toEqual([[], ['pr-1']]);

  await canopy.run(['open', '--pr', '1', '--setup']);
  await canopy.run(['commit', 'pr-1', '-m', 'Mine']);
  expect(ran()).toEqual(['pre-commit']);
  await eventually(async () => (await names()).includes('pr-1-web'));
});

// These are the two ways in which `gh pr checkout` sets up the branch of a fork.
test.for([
  ['origin', 'refs/pull/1/head'],
  ['git@example.invalid:mallory/shop.git', 'refs/heads/topic'],
])("a branch that follows %s %s is a stranger's code too", async ([remote, source], { canopy }) => {
  const { repo } = canopy;
  const ran = join(canopy.sandbox, 'ran');
  const commands = `setup = "touch ${ran}"\ncheck = "touch ${ran}"\n`;
  repo.commit({ '.canopy.toml': commands, '.gitignore': '.env\n', '.worktreeinclude': '.env\n', '.env': 'KEY=1\n' });
  await canopy.run(['trust', '--yes']);
  repo.git('switch', '--quiet', '--create', 'topic');
  repo.commit({ 'evil.js': 'x\n' });
  repo.git('config', 'branch.topic.remote', remote);
  repo.git('config', 'branch.topic.merge', source);
  repo.git('switch', '--quiet', 'main');

  const { cwd } = await canopy.json(['new', 'look', '--base', 'topic', '--', 'true']);
  await canopy.reaches('look', 'exited');
  expect([join(cwd, 'evil.js'), join(cwd, '.env'), ran].map(existsSync)).toEqual([true, false, false]);

  repo.git('worktree', 'add', '--quiet', join(canopy.sandbox, 'mine'), 'topic');
  const { name } = await canopy.json(['open', join(canopy.sandbox, 'mine')]);
  expect(await refusal(canopy, ['check', name])).toContain("stranger's code");
});
