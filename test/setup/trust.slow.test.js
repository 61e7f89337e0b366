import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { loadProjectConfig } from '../../src/store/project-config.ts';
import { BIN, test } from '../support/canopy.js';
import { makeRepo } from '../support/repo.js';
import { configure, configureAndTrust, newAgent, worktreeOf } from './project.js';

test('an unapproved setup is refused before anything is made, and can be left out', async ({ canopy }) => {
  configure(canopy, { setup: 'touch ran' });
  const { code, stderr } = await canopy.attempt(['new', 'fix']);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/touch ran\n.*canopy trust.*--no-setup/)]);
  expect(existsSync(`${canopy.repo.root}.worktrees`)).toBe(false);
  await canopy.run(['new', 'fix', '--no-setup']);
  expect(worktreeOf(canopy, 'fix').has('ran')).toBe(false);
});

test('without a terminal, trust shows the commands as text and approves nothing', async ({ canopy }) => {
  configure(canopy, { setup: 'touch ran\r\x1b[2Knpm ci' });
  const { code, stdout } = await canopy.attempt(['trust'], { input: 'y\n' });
  expect([code, stdout]).toEqual([1, expect.stringContaining('touch ran^M^[[2Knpm ci')]);
  expect((await canopy.attempt(['new', 'fix'])).code).toBe(1);
});

test('an approval outlasts the host, but not a change or a revocation', async ({ canopy }) => {
  await configureAndTrust(canopy, { setup: 'touch ran', check: 'true' });
  await canopy.run(['stop']);
  await canopy.run(['new', 'a']);
  expect(worktreeOf(canopy, 'a').has('ran')).toBe(true);
  configure(canopy, { setup: 'touch other', check: 'true' });
  expect((await canopy.attempt(['new', 'b'])).code).toBe(1);
  await canopy.run(['check', 'a']);
  await canopy.run(['trust', '--revoke']);
  expect((await canopy.attempt(['check', 'a'])).stderr).toContain('canopy trust');
});

test('in a terminal, trust asks, and refuses what changed while it was asking', async ({ canopy }) => {
  const answer = async (text, meanwhile) => {
    const ui = canopy.terminal(process.execPath, [BIN, 'trust']);
    await ui.shows(/touch \w+\s+Approve all/);
    meanwhile?.();
    ui.type(text);
    return (await ui.exited).exitCode;
  };
  configure(canopy, { setup: 'touch first' });
  expect(await answer('\r')).toBe(1);
  expect(await answer('y\r', () => configure(canopy, { setup: 'touch second' }))).toBe(1);
  expect((await canopy.attempt(['new', 'fix'])).code).toBe(1);
  expect(await answer('y\r')).toBe(0);
  await canopy.run(['new', 'fix']);
});

test("commands are never read from an agent's worktree", async ({ canopy }) => {
  await configureAndTrust(canopy, { check: 'echo from main' });
  const { cwd } = await canopy.json(['new', 'fix']);
  worktreeOf(canopy, 'fix').commit({ '.canopy.toml': 'check = "echo from the agent"\n' });
  expect(await canopy.json(['trust', '--yes'], { cwd })).toMatchObject([{ command: 'echo from main' }]);
  expect(await canopy.run(['check', 'fix'], { cwd })).toContain('from main');
});

test("trust covers the repository's own filters and hooks, from the host's first job", async ({ canopy }) => {
  const { repo } = canopy;
  repo.git('config', 'filter.rot.smudge', 'tr a-z n-za-m');
  repo.git('config', 'filter.rot.clean', 'tr a-z n-za-m');
  repo.commit({ '.gitattributes': 'secret filter=rot\n', secret: 'plain\n' });
  writeFileSync(join(repo.root, '.git/hooks/pre-push'), '#!/bin/sh\n', { mode: 0o755 });
  expect((await canopy.attempt(['new', 'fix'])).stderr).toContain('canopy trust');
  const items = await canopy.json(['trust', '--yes']);
  expect(items.map(({ name }) => name).sort()).toEqual(['filter.rot.clean', 'filter.rot.smudge', 'pre-push']);
  await canopy.run(['stop']);
  await canopy.run(['new', 'fix']);
  expect(worktreeOf(canopy, 'fix').read('secret')).toBe('plain\n');
});

test('in the TUI the pane waits for the dialog, which approves only what has been on screen', async ({ canopy }) => {
  configure(canopy, { setup: `true${'\n'.repeat(30)}touch ran` });
  const ui = await canopy.open({ cols: 80, rows: 24 });
  await newAgent(ui, 'fix');
  await ui.shows('C-b T');
  ui.prefix('T');
  await ui.shows('There is more');
  ui.type('y ');
  await ui.shows('Press y to approve');
  expect(worktreeOf(canopy, 'fix').has('ran')).toBe(false);
  ui.type('y');
  await canopy.reaches('fix', 'idle');
  expect(worktreeOf(canopy, 'fix').has('ran')).toBe(true);
});

describe('.canopy.toml', () => {
  function load(content) {
    const repo = makeRepo(null);
    repo.write({ '.canopy.toml': content });
    return loadProjectConfig(repo.root);
  }
  const TEXT = '# Café\nsetup = """\nnpm ci\nmake\n"""\nbase = "main"\n';

  test.for([
    ['a BOM', `\ufeff${TEXT}`],
    ['CRLF', TEXT.replaceAll('\n', '\r\n')],
    ['UTF-16', Buffer.from(`\ufeff${TEXT}`, 'utf16le')],
  ])('reads the same with %s', async ([, content]) => {
    expect(await load(content)).toMatchObject({ config: { setup: 'npm ci\nmake', base: 'main' }, warnings: [] });
  });

  test('names the line of a mistake', async () => {
    await expect(load('base = "main"\nsetup = npm ci\n')).rejects.toThrow(/\.canopy\.toml:2: .*quotes/);
    await expect(load('setup =\u00a0"make"\n')).rejects.toThrow(/:1: .*no-break/);
    await expect(load('\n\nsetup = ["npm", "ci"]\n')).rejects.toThrow(/:3: setup: expected a shell command/);
    expect((await load('\nstup = "make"\n')).warnings).toEqual([expect.stringMatching(/:2: stup: .*mean "setup"/)]);
  });

  test('that cannot be read stops a new worktree, and nothing else', async ({ canopy }) => {
    mkdirSync(join(canopy.repo.root, '.canopy.toml'));
    expect((await canopy.attempt(['new', 'fix'])).stderr).toContain('not a regular file');
    await canopy.shell('here');
  });
});
