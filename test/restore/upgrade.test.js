import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { logoutWarning } from '../../src/panes/logind.ts';
import { encodeMessage, PROTOCOL, readMessages } from '../../src/protocol/wire.ts';
import { BIN, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';

/** Stands in for a host of another release, with the two requests that never change. Returns what it is asked. */
async function otherHost(canopy, protocol, greeting = {}) {
  const asked = [];
  const server = createServer((socket) =>
    readMessages(socket, ({ id, method }) => {
      asked.push(method);
      if (method === 'hello')
        return socket.write(encodeMessage({ id, result: { protocol, version: '9.9.9', pid: 0, ...greeting } }));
      server.close();
      socket.destroy();
    }),
  );
  mkdirSync(canopy.stateDir, { recursive: true });
  await new Promise((resolve) => server.listen(join(canopy.stateDir, 'host.sock'), resolve));
  onTestFinished(() => void server.close());
  return asked;
}

test.for([
  ['an older', PROTOCOL - 1, /too old.*still running.*canopy stop.*resume/],
  ['a newer', PROTOCOL + 1, /too new.*Upgrade this canopy to 9\.9\.9/],
])('a script on %s host is told what to do, and stops nothing', async ([, protocol, advice], { canopy }) => {
  const asked = await otherHost(canopy, protocol);
  expect(await canopy.attempt(['ls'])).toMatchObject({ code: 1, stderr: expect.stringMatching(advice) });
  expect(asked).toEqual(['hello']);
});

test('in a terminal, an older host is restarted only on a yes, and its panes come back', async ({ canopy }) => {
  await canopy.agent('cart');
  await canopy.run(['stop']);
  const asked = await otherHost(canopy, PROTOCOL - 1);
  const answer = async (keys) => {
    const ui = canopy.terminal(process.execPath, [BIN]);
    await ui.shows('[y/N]');
    ui.type(keys);
    return ui;
  };
  await (await answer('\r')).shows('Nothing was changed');
  expect(asked).toEqual(['hello']);
  await (await answer('y\r')).tileShows('cart', 'Fake agent');
  await canopy.reaches('cart', 'idle');
});

test('an older host that can hand over is offered restart-host, and one that cannot is not', async ({ canopy }) => {
  const greeting = {};
  const asked = await otherHost(canopy, PROTOCOL - 1, greeting);
  expect((await canopy.attempt(['restart-host'])).stderr).toMatch(/too old to hand its panes over.*canopy stop/);
  greeting.handsOver = true;
  expect((await canopy.attempt(['ls'])).stderr).toMatch(/too old.*canopy restart-host/);
  const ui = canopy.terminal(process.execPath, [BIN]);
  await ui.shows('[y/N]');
  ui.type('y\r');
  await eventually(() => asked.at(-1) === 'host.restart');
  expect(asked).not.toContain('host.stop');
});

const SESSION = '0::/user.slice/user-1000.slice/session-3.scope\n';
const MAIN = 'etc/systemd/logind.conf';

test.for([
  ['it is set', { [MAIN]: 'KillUserProcesses=yes' }, true],
  ["it is the distribution's default", { 'usr/lib/systemd/logind.conf': '#KillUserProcesses=yes' }, true],
  ['only this user is killed', { [MAIN]: 'KillOnlyUsers=bo ann' }, true],
  ['it is off by default', { [MAIN]: '#KillUserProcesses=no' }, false],
  ['a drop-in turns it off', { [MAIN]: 'KillUserProcesses=yes', [`${MAIN}.d/a.conf`]: 'KillUserProcesses=no' }, false],
  ['the user is excluded', { [MAIN]: 'KillUserProcesses=yes\nKillExcludeUsers=ann' }, false],
  [
    'canopy runs outside the session',
    { [MAIN]: 'KillUserProcesses=yes', 'proc/self/cgroup': '0::/run-1.scope' },
    false,
  ],
])("logind's killing at logout, when %s", async ([, files, warns]) => {
  const root = mkdtempSync(join(tmpdir(), 'canopy-logind-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, text] of Object.entries({ 'proc/self/cgroup': SESSION, ...files })) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  expect((await logoutWarning(root, () => 'ann'))?.includes('systemd-run') ?? false).toBe(warns);
});
