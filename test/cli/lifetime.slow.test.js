import { execFileSync } from 'node:child_process';
import { appendFileSync, copyFileSync, cpSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { refused, worktree } from '../merge/steps.js';
import { BIN, isRunning, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';

/** A folder in the place of its draft makes every save of the queue fail. Returns the function that mends it. */
function breakQueueFile({ stateDir }) {
  const projects = join(stateDir, 'projects');
  const draft = join(projects, readdirSync(projects)[0], 'prompts.json.new');
  mkdirSync(draft);
  return () => rmSync(draft, { recursive: true });
}

test('`stop` refuses while something cannot be saved, and saves it once it can', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  const mend = breakQueueFile(canopy);
  await canopy.run(['send', 'fix', 'a long prompt']);
  await refused(canopy, ['stop'], /Not saved: .*prompts\.json.*stop --force/s);
  expect(isRunning(fix.pid)).toBe(true);
  mend();
  await canopy.run(['stop']);
  expect(await canopy.run(['queue'])).toContain('a long prompt');
});

test('`stop --force` stops anyway, and names what was not saved', async ({ canopy }) => {
  const fix = await worktree(canopy, 'fix');
  breakQueueFile(canopy);
  await canopy.run(['send', 'fix', 'a long prompt']);
  expect(await canopy.attempt(['stop', '--force'])).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/Not saved: .*prompts\.json\n$/),
  });
  expect(isRunning(fix.pid)).toBe(false);
});

test('`stop` returns from a host that does not answer, and with --force ends it', async ({ canopy }) => {
  await canopy.shell('one');
  const { pid } = await canopy.json(['status']);
  process.kill(pid, 'SIGSTOP');
  await refused(canopy, ['stop'], /does not answer.*stop --force/);
  await canopy.run(['stop', '--force']);
  await eventually(() => !isRunning(pid));
  expect(await canopy.pane('one')).toMatchObject({ state: 'asleep' });
});

test('the host outlives the TMPDIR of the shell that started it', async ({ canopy }) => {
  canopy.env.TMPDIR = join(canopy.sandbox, 'shell-tmp');
  mkdirSync(canopy.env.TMPDIR);
  canopy.install('needs-tmp', 'file=$(mktemp) && rm "$file" && cat');
  appendFileSync(join(canopy.home, '.gitconfig'), '[filter "tmp"]\nclean = needs-tmp\nrequired\n');
  const fix = await worktree(canopy, 'fix');
  rmSync(canopy.env.TMPDIR, { recursive: true });
  fix.write({ '.gitattributes': '*.txt filter=tmp\n', 'new.txt': 'new\n' });
  await canopy.run(['checkpoint', 'fix']);
  expect(await canopy.json(['diff', 'fix'])).toMatchObject({ files: [{}, { path: 'new.txt' }] });
});

test('the host starts a new worker and new panes after its package and its Node are removed', async ({ canopy }) => {
  const old = join(canopy.sandbox, 'old');
  for (const folder of ['bin', 'dist']) cpSync(join(BIN, '../..', folder), join(old, folder), { recursive: true });
  symlinkSync(join(BIN, '../../node_modules'), join(old, 'node_modules'));
  copyFileSync(process.execPath, join(old, 'node'));
  execFileSync(join(old, 'node'), [join(old, 'bin/canopy.js'), 'ls'], { cwd: canopy.repo.root, env: canopy.env });
  rmSync(old, { recursive: true });

  const { pid } = await canopy.json(['status']);
  const table = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' });
  // On a slow machine it may have left already, for want of work.
  const worker = Number(new RegExp(`(\\d+) +${pid} canopy worker`).exec(table)?.[1]);
  if (worker) process.kill(worker, 'SIGKILL');
  await eventually(() => !worker || !isRunning(worker));
  (await worktree(canopy, 'fix')).write({ 'new.txt': 'new\n' });
  expect(await canopy.json(['merge', 'fix'])).toMatchObject({ files: 1 });
});
