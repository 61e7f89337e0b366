import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { collectGarbage, has, worktree } from '../merge/steps.js';
import { storedFile } from '../restore/host.js';
import { installSample } from '../restore/sample.js';
import { test } from '../support/canopy.js';

test("the timeline's trees are read as its page says, old and new ones, after the user's gc too", async ({
  canopy,
}) => {
  installSample('0.1.0', canopy);
  const page = readFileSync(new URL('../../docs/timeline.md', import.meta.url), 'utf8');
  const [command] = /^git --git-dir=.* diff FROM TO$/m.exec(page);
  const cwd = `${canopy.repo.root}.worktrees/cart`;
  writeFileSync(join(cwd, 'new.js'), 'fresh\n');
  await canopy.run(['checkpoint', 'cart']);
  const changes = (await canopy.json(['log'])).flatMap(({ change }) => change ?? []);
  const diffs = (cwd) =>
    changes
      .map(({ from, to }) =>
        execFileSync('sh', ['-c', command.replace('FROM TO', `${from} ${to}`)], { cwd, env: canopy.repo.env }),
      )
      .join('');
  const before = diffs(cwd);
  expect(before).toMatch(/\+42.*\+fresh/s);
  collectGarbage(canopy.repo);
  expect(diffs(canopy.repo.root)).toBe(before);
});

test('the checkpoints and removals of 0.1.0 are found again with no record of them', async ({ canopy }) => {
  installSample('0.1.0', canopy);
  const [{ createdAt }] = JSON.parse(readFileSync(storedFile(canopy, 'project.json'))).worktrees;
  const madeAt = new Date(createdAt - 100);
  utimesSync(join(canopy.repo.root, '.git/worktrees/cart/commondir'), madeAt, madeAt);
  rmSync(canopy.stateDir, { recursive: true });
  expect(await canopy.run(['checkpoints', 'cart'])).toContain('Before the tests');
  const removed = await canopy.json(['worktrees', '--removed']);
  expect(removed).toHaveLength(1);
  expect(has(await canopy.json(['restore', removed[0].name]))).toBe(true);
});

test('a rewind to an old checkpoint whose commit was pruned changes only files, and keeps the base', async ({
  canopy,
}) => {
  const { repo } = canopy;
  const fix = await worktree(canopy, 'fix');
  await canopy.run(['stop']);
  const [{ createdAt }] = JSON.parse(readFileSync(storedFile(canopy, 'project.json'))).worktrees;
  const head = fix.commit({ 'a.txt': 'first\n' });
  const tree = fix.git('rev-parse', 'HEAD^{tree}');
  const note = {
    version: 1,
    at: new Date().toISOString(),
    label: 'Old',
    fromTurn: false,
    committed: tree,
    head,
    ignored: [],
    skipped: [],
  };
  fix.git('tag', '-m', JSON.stringify(note), 'old', tree);
  fix.git('update-ref', `refs/canopy/checkpoints/${createdAt}/1`, 'refs/tags/old');
  fix.git('tag', '-d', 'old');
  repo.commit({ 'base.txt': 'from the base\n' });
  fix.git('rebase', '--quiet', 'main');
  const tip = fix.commit({ 'a.txt': 'second\n' });
  collectGarbage(repo);
  expect(() => repo.git('cat-file', '-e', head)).toThrow();

  const { code, stderr } = await canopy.attempt(['rewind', 'fix', '1']);
  expect([code, stderr]).toEqual([0, expect.stringContaining('Only the files change')]);
  expect([fix.read('a.txt'), fix.read('base.txt'), fix.git('rev-parse', 'HEAD')]).toEqual([
    'first\n',
    'from the base\n',
    tip,
  ]);
});
