import { expect, onTestFinished, test, vi } from 'vitest';
import { runErrands } from '../../src/protocol/errands.ts';

test('an errand that hangs is ended after an hour, and reported as failed', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const printed = new Promise((resolve) => vi.spyOn(process.stderr, 'write').mockImplementation(resolve));
  onTestFinished(() => {
    vi.useRealTimers();
    vi.restoreAllMocks();
  });
  const host = { request: async (_name, outcome) => ({ result: outcome }) };
  const errand = { file: 'sh', args: ['-c', 'echo $$; exec sleep 60'], cwd: '/', env: { PATH: '/usr/bin:/bin' } };
  const outcome = runErrands(host, { errand, ticket: 1 });
  const pid = Number(await printed);

  vi.advanceTimersByTime(60 * 60_000);
  expect(await outcome).toMatchObject({ ok: false, stderr: 'It took over 60 minutes and was stopped.' });
  expect(process.stderr.write).toHaveBeenLastCalledWith('It took over 60 minutes and was stopped.\n');
  vi.useRealTimers();
  await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow('ESRCH'), { timeout: 10_000 });
});
