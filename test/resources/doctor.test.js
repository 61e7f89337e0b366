import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { BIN, test } from '../support/canopy.js';

async function findings(canopy, options) {
  const { code, stdout } = await canopy.attempt(['doctor', '--json'], options);
  const { checks } = JSON.parse(stdout);
  return { code, of: (name) => checks.filter(({ check }) => check === name) };
}

test('doctor finds the agents, and starts neither them nor a host', async ({ canopy }) => {
  const trace = join(canopy.sandbox, 'ran');
  canopy.install('codex', `touch ${trace}`);
  const { code, of } = await findings(canopy);
  expect(code).toBe(0);
  for (const name of ['node', 'pty', 'git', 'config', 'state', 'socket', 'processes'])
    expect(of(name)[0].status, name).toBe('ok');
  for (const name of ['sandbox', 'logout', 'terminal']) expect(of(name), name).toHaveLength(1);
  expect(of('agents')).toContainEqual({ check: 'agents', status: 'ok', detail: `codex at ${canopy.bin}/codex` });
  expect([trace, canopy.stateDir].map(existsSync)).toEqual([false, false]);
});

test('doctor names a running host, and wrong settings and keys', async ({ canopy }) => {
  await canopy.shell('one');
  canopy.configure('scrolback = 5\n[keys]\nzom = "z"');
  const { code, of } = await findings(canopy);
  expect(code).toBe(0);
  expect(of('socket')[0].detail).toContain(`process ${(await canopy.json(['status'])).pid}`);
  expect(of('config').map(({ detail }) => /Did you mean "(\w+)"/.exec(detail)[1])).toEqual(['scrollback', 'zoom']);
});

test('doctor fails, with a remedy, for an old or missing git and a state folder that cannot be made', async ({
  canopy,
}) => {
  canopy.install('git', 'echo git version 2.9.5');
  expect(await canopy.attempt(['doctor'])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/problem +git +2\.9\.5 is too old\n +Install git/),
  });
  canopy.install('git', 'echo "git version 2.34.1 (Apple Git-1)"');
  expect((await findings(canopy)).of('git')[0].status).toBe('warning');
  rmSync(join(canopy.bin, 'git'));
  writeFileSync(join(canopy.sandbox, 'file'), '');
  const { code, of } = await findings(canopy, { env: { PATH: canopy.bin, CANOPY_HOME: join(canopy.sandbox, 'file') } });
  expect(code).toBe(1);
  expect(of('git')[0]).toMatchObject({ status: 'problem', detail: 'not on your PATH' });
  expect(of('state')[0]).toMatchObject({ status: 'problem', remedy: expect.stringContaining('CANOPY_HOME') });
});

test('doctor asks the terminal what it can do', async ({ canopy }) => {
  const options = { cols: 160, rows: 50, background: 'ffff/ffff/ffff', env: { LANG: 'C' } };
  const ui = canopy.terminal(process.execPath, [BIN, 'doctor'], options);
  expect((await ui.exited).exitCode).toBe(0);
  expect(ui.text).toContain('160x50, true colour, light background, synchronized output');
  expect(ui.text).toMatch(/warning +terminal +the locale is not UTF-8/);
});
