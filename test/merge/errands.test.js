import { expect, onTestFinished, test, vi } from 'vitest';
import { runErrands } from '../../src/protocol/errands.ts';
import { isRunning } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';

test('an errand that hangs is ended after an hour, with all that it started, and reported as failed', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const printed = new Promise((resolve) => vi.spyOn(process.stderr, 'write').mockImplementation(resolve));
  onTestFinished(() => {
    vi.useRealTimers();
    vi.restoreAllMocks();
  });
  const host = { request: async (_name, outcome) => ({ result: outcome }) };
  const script = `trap '' TERM; sleep 600 & echo $$ $! >&2; wait`;
  const errand = { file: 'sh', args: ['-c', script], cwd: '/', env: { PATH: '/usr/bin:/bin' } };
  const outcome = runErrands(host, { errand, ticket: 1 });
  const pids = await printed;

  vi.advanceTimersByTime(60 * 60_000);
  vi.useRealTimers();
  expect(await outcome).toMatchObject({ ok: false, stderr: `${pids}It took over 60 minutes and was stopped.` });
  expect(process.stderr.write).toHaveBeenLastCalledWith('It took over 60 minutes and was stopped.\n');
  await eventually(() => !pids.split(' ').map(Number).some(isRunning));
});

test('an errand is over when it exits, even if it leaves a daemon with its output', async () => {
  const host = { request: async (_name, outcome) => ({ result: outcome }) };
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  const errand = { file: 'sh', args: ['-c', 'sleep 600 & echo $!'], cwd: '/', env: { PATH: '/usr/bin:/bin' } };
  const { ok, stdout } = await runErrands(host, { errand, ticket: 1 });
  expect(stdout).toMatch(/^\d+\n$/);
  onTestFinished(() => void process.kill(Number(stdout)));
  expect([ok, isRunning(Number(stdout))]).toEqual([true, true]);
});
