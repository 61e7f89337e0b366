import { execFileSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { needs } from '../support/needs.js';

/** A worker that has opened a store stays for a minute, until it has tidied that. */
const LEAVES_WITHIN_MS = 100_000;

async function workerOf(canopy) {
  const { pid } = await canopy.json(['status']);
  const table = () => execFileSync('ps', ['-A', '-o', 'ppid=,args='], { encoding: 'utf8' });
  const isThere = () => new RegExp(`^ *${pid} canopy worker`, 'm').test(table());
  return { isThere, gone: () => eventually(() => !isThere(), undefined, LEAVES_WITHIN_MS) };
}

test('the worker leaves, panes are followed without it, and git brings it back', async ({ canopy, skip }) => {
  needs({ skip }, process.platform === 'linux', '/proc');
  await canopy.shell('one');
  const worker = await workerOf(canopy);
  await worker.gone();
  await canopy.run(['type', 'one', 'sleep 999', '--enter']);
  await canopy.reaches('one', 'working');
  expect((await canopy.pane('one')).memory).toBeGreaterThan(0);
  expect(worker.isThere()).toBe(false);
  expect(await canopy.json(['new', 'two'])).toMatchObject({ branch: expect.stringContaining('two') });
});

test("a worker's scans outlast it, and go when the host stops", async ({ canopy, skip }) => {
  needs({ skip }, process.platform === 'linux', '/proc');
  const { worktree } = await canopy.json(['new', 'fix']);
  writeFileSync(join(worktree, 'new.txt'), 'new\n');
  await canopy.run(['diff', 'fix']);
  const scratch = () => readdirSync(join(canopy.repo.root, '.git/canopy/scratch'));
  await (await workerOf(canopy)).gone();
  expect(scratch()).toHaveLength(1);
  await canopy.run(['stop']);
  await eventually(() => scratch().length === 0);
});
