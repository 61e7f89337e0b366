import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';

const HOST_BUDGET = 512 * 2 ** 20;
/** A flood takes as long as the machine's load makes it. A host that stops answering fails an echo long before. */
const PATIENT = { timeout: 30 * 60_000 };

/** Others are served meanwhile, and the host stays the same process, within its memory. */
async function staysWell(canopy, meanwhile) {
  await canopy.shell('calm');
  const { pid } = await canopy.json(['status']);
  const ui = await canopy.open();
  let round = 1000;
  await meanwhile(async () => {
    await ui.type(`echo $((${++round} * 2))\r`);
    await ui.tileShows('calm', `${round * 2}`);
  });
  expect((await canopy.json(['status'])).pid).toBe(pid);
  expect(readFileSync(`${canopy.stateDir}/host.log`, 'utf8')).not.toMatch(/Error/);
  if (process.platform !== 'linux') return;
  const [, peak] = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'));
  expect(peak * 1024).toBeLessThan(HOST_BUDGET);
}

// AES of zeros is as good as random, and the same on every run.
const NOISE = `const noise = require('crypto').createCipheriv('aes-128-ctr', Buffer.alloc(16, 7), Buffer.alloc(16));
  for (let left = 200; left > 0; left--) process.stdout.write(noise.update(Buffer.alloc(1e6)));`;

test('a pane that prints 200 MB of random bytes leaves the others working', PATIENT, ({ canopy }) =>
  staysWell(canopy, async (echo) => {
    await canopy.shell('noise', `stty raw -echo; node -e "${NOISE}"`);
    do await echo();
    while ((await canopy.attempt(['wait', 'noise', '--state', 'exited', '--timeout', '5'])).code !== 0);
    expect((await canopy.pane('noise')).exitCode).toBe(0);
    await echo();
  }),
);

test.for([
  ['OSC', '\\033]0;'],
  ['DCS', '\\033P+q'],
])('an endless %s leaves the others working', PATIENT, ([, start], { canopy }) =>
  staysWell(canopy, async (echo) => {
    const endless = `printf '${start}'; tr '\\0' a < /dev/zero | { head -c 40000000; touch far; cat; }`;
    await canopy.shell('endless', endless);
    do await echo();
    while (!existsSync(join(canopy.repo.root, 'far')) && (await canopy.pane('endless')).state !== 'exited');
    expect(canopy.repo.read('far')).toBe('');
    await echo();
  }),
);

test('replies that wait for a program reach it whole and in order', async ({ canopy }) => {
  const columns = Array.from({ length: 30_000 }, (_, index) => (index % 20) + 1);
  const expected = columns.map((column) => `\x1b[1;${column}R`).join('');
  canopy.repo.write({ queries: columns.map((column) => `\x1b[${column}G\x1b[6n`).join('') });
  await canopy.shell('asker', `stty raw -echo; cat queries; head -c ${expected.length} >replies`);
  await canopy.reaches('asker', 'exited');
  expect(canopy.repo.read('replies')).toBe(expected);
});

test('one pane too many is refused before anything is made', async ({ canopy }) => {
  canopy.configure('max_panes = 2');
  await canopy.shell('one');
  const { stderr } = await canopy.attempt(['new', 'a', '--agent', 'fake,claude', '--', 'sleep', '99']);
  expect(stderr).toMatch(/more than 2 panes.*max_panes/);
  expect(canopy.repo.git('branch', '--list', 'canopy/*')).toBe('');
  await canopy.shell('two');
});

test('requests that come together share the limit, and a failed one gives its room back', async ({ canopy }) => {
  canopy.configure('max_panes = 2');
  expect((await canopy.attempt(['new', 'bad', '--base', 'nowhere'])).code).toBe(1);
  await Promise.all(['a', 'b', 'c', 'd', 'e'].map((name) => canopy.attempt(['new', name, '--', 'sleep', '999'])));
  expect(await canopy.json(['ls'])).toHaveLength(2);
  expect(await canopy.json(['worktrees'])).toHaveLength(2);
});

test('a pattern that backtracks without end is switched off, and named', async ({ canopy }) => {
  canopy.configure(`[agents.slow]\nrules = [{ state = "working", region = "bottom", pattern = "(a+)+b" }]`);
  const script = `while sleep 0.2; do echo ${'a'.repeat(60)} $SECONDS; done`;
  await canopy.run(['new', 'a', '--agent', 'slow', '--', 'bash', '-c', script]);
  await eventually(() => readFileSync(`${canopy.stateDir}/host.log`, 'utf8').includes('(a+)+b takes over'));
  expect(await canopy.json(['ls'])).toHaveLength(1);
});
