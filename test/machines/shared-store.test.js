import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import * as jobs from '../../src/worktree/checkpoints/jobs.ts';
import { makeRepo } from '../support/repo.js';

/** The modules as another host loads them, with its own state folder and its own mutexes. */
async function anotherHost(home) {
  vi.resetModules();
  // Test files share a process, and a later one must not get this host's modules.
  onTestFinished(() => void vi.resetModules());
  vi.stubEnv('CANOPY_HOME', home);
  const files = ['checkpoints/jobs', 'git/runner', 'store/maintain', 'store/owner'];
  const modules = [];
  for (const file of files) modules.push(await import(/* @vite-ignore */ `../../src/worktree/${file}.ts`));
  vi.unstubAllEnvs();
  return Object.assign({}, ...modules);
}

test('checkpoints that two hosts take and pack at once all get a number, and stay whole', async () => {
  const repo = makeRepo();
  const hosts = [await anotherHost(join(repo.home, 'a')), await anotherHost(join(repo.home, 'b'))];
  expect(hosts[0].STATE_NAME).not.toBe(hosts[1].STATE_NAME);
  repo.write({ work: 'unsaved' });
  const take = async (host) => {
    const { id } = await host.takeCheckpoint({ ...repo.at, key: '1', label: 'By hand' });
    await host.maintain(await host.Git.open(repo.at));
    return id;
  };
  const ids = await Promise.all([...hosts, ...hosts].map(take));
  expect(ids.sort()).toEqual(['1', '2', '3', '4']);
  for (const id of ids) expect(repo.saved('show', `refs/checkpoints/1/${id}^{tree}:work`)).toBe('unsaved');
});

test("another machine's scratch folder is left alone, though no process here has its number", async () => {
  const repo = makeRepo();
  const scratch = join(repo.root, '.git/canopy/scratch');
  mkdirSync(join(scratch, 'aaaaaaaaaaaa-bbbbbbbbbbbb-4194303'), { recursive: true });
  await jobs.listCheckpoints({ root: repo.root, env: repo.env, key: '1' });
  expect(readdirSync(scratch)).toContain('aaaaaaaaaaaa-bbbbbbbbbbbb-4194303');
});
