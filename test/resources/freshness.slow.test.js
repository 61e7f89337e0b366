import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, vi } from 'vitest';
import { ScanQueue } from '../../src/host/core/projects/scan-queue.ts';
import { watchWorktree } from '../../src/worktree/watch.ts';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { makeRepo, numberedLines } from '../support/repo.js';

// On a busy machine a scan is slow, as it runs at low priority, and then rests for up to a minute.
const afterAScan = (ui, check) => ui.until(check, check, 180_000);
vi.setConfig({ testTimeout: 600_000 });

test("the sidebar follows a worktree's files, and its base", async ({ canopy }) => {
  const { files } = await canopy.agent('cart');
  const ui = await canopy.open();
  files.write({ 'new/deep/a.txt': numberedLines(7) });
  await afterAScan(ui, () => ui.sidebar.includes('+7 -0'));
  files.commit({ 'b.txt': numberedLines(2) });
  await afterAScan(ui, () => ui.sidebar.includes('+9 -0'));
  canopy.repo.git('merge', '--ff-only', 'canopy/cart');
  await afterAScan(ui, () => !ui.sidebar.includes('+9 -0'));
});

test("beyond the watcher's cap, a pane's output prompts the scan", async ({ canopy }) => {
  const { cwd } = await canopy.json(['new', 'wide']);
  for (let index = 0; index < 2100; index++) mkdirSync(join(cwd, `d${index}`));
  mkdirSync(join(cwd, 'd0/unwatched'));
  writeFileSync(join(cwd, 'd0/unwatched/a.txt'), numberedLines(1));
  const ui = await canopy.open();
  await afterAScan(ui, () => ui.sidebar.includes('+1 -0'));
  // A command that ends would prompt one too.
  ui.type('expr 6 \\* 7; while read -r n; do seq $n > d0/unwatched/a.txt; echo written; done\r');
  // An Enter that comes while the shell still edits its line never becomes a newline.
  await ui.tileShows('wide', /^42\s*$/m);
  for (const count of [5, 6]) {
    ui.type(`${count}\r`);
    await afterAScan(ui, () => ui.sidebar.includes(`+${count} -0`));
  }
});

test('a project is scanned only while it is viewed, and at low priority', async ({ canopy }) => {
  const log = join(canopy.sandbox, 'scans');
  // The priority is lowered just after git starts.
  canopy.install(
    'git',
    `[[ " $* " == *" --numstat "* ]] && until echo $(ps -o nice= -p $$) | tee -a ${log} | grep -q '^1.$'; do :; done
    PATH=/usr/bin:/bin exec git "$@"`,
  );
  const { cwd } = await canopy.json(['new', 'cart', '--', 'cat']);
  writeFileSync(join(cwd, 'a.txt'), numberedLines(3));
  await canopy.run(['type', 'cart', 'hello', '--enter']);
  await canopy.captured('cart', /hello\nhello/);
  expect(existsSync(log)).toBe(false);
  const ui = await canopy.open();
  await afterAScan(ui, () => ui.sidebar.includes('+3 -0'));
  await eventually(() => /^1\d$/m.test(readFileSync(log, 'utf8')));
});

test('a base is followed when it is packed, nested, deleted and made again', async () => {
  const repo = makeRepo();
  repo.git('branch', 'release/one');
  repo.git('pack-refs', '--all');
  const moves = vi.fn();
  onTestFinished(watchWorktree({ ...repo.at, base: 'release/one' }, moves));
  // Nothing says when it has first looked, so the base is moved until it notices.
  await eventually(() => moves.mock.calls.length > 0 || void repo.git('branch', '-f', 'release/one', repo.commit()));
  // Each to a commit that it never named: a late notice of one change lets the next come before the watcher has looked.
  const [second, third] = [repo.commit(), repo.commit()];
  for (const change of [
    ['-D', 'release/one'],
    ['release/one', second],
    ['-f', 'release/one', third],
  ]) {
    moves.mockClear();
    repo.git('branch', ...change);
    await eventually(() => moves.mock.calls.length > 0);
  }
});

describe('scans', () => {
  function queueOf(...durations) {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const queue = new ScanQueue();
    const scans = [];
    const worktrees = durations.map((ms, index) => ({
      refresh() {
        scans.push({ index, from: performance.now(), to: performance.now() + ms });
        return new Promise((resolve) => setTimeout(resolve, ms));
      },
    }));
    for (const worktree of worktrees) queue.add(worktree, 0);
    return { queue, scans, worktrees };
  }

  test('of worktrees that never stop changing run one at a time, and mostly rest', async () => {
    const { queue, scans, worktrees } = queueOf(5000, 200, 200, 200);
    for (let tick = 0; tick < 3000; tick++) {
      for (const worktree of worktrees) queue.changed(worktree);
      await vi.advanceTimersByTimeAsync(100);
    }
    expect(scans.slice(1).every(({ from }, index) => from >= scans[index].to)).toBe(true);
    expect(scans.reduce((sum, { from, to }) => sum + to - from, 0)).toBeLessThan(0.3 * 300_000);
    for (const index of worktrees.keys())
      expect(scans.filter((scan) => scan.index === index).length).toBeGreaterThan(3);
  });

  test('a change goes before routine scans, and one made during a scan is not lost', async () => {
    const { queue, scans, worktrees } = queueOf(500, 500, 500);
    queue.changed(worktrees[2]);
    queue.changed(worktrees[0]);
    await vi.advanceTimersByTimeAsync(60_000);
    expect(scans.map(({ index }) => index)).toEqual([0, 2, 1, 0]);
  });
});
