import { once } from 'node:events';
import { mkdirSync, statSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { encodeMessage, PROTOCOL, readMessages } from '../../src/protocol/wire.ts';
import { isRunning, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';

test('`status` starts no host, and `stop` ends it with its panes', async ({ canopy }) => {
  expect(await canopy.json(['status'])).toMatchObject({ running: false, pid: null, stateDir: canopy.stateDir });
  const pane = await canopy.shell('one');
  const { running, pid, socket } = await canopy.json(['status']);
  expect([running, statSync(canopy.stateDir).mode & 0o777, statSync(socket).mode & 0o777]).toEqual([
    true,
    0o700,
    0o600,
  ]);
  await canopy.run(['stop']);
  expect(isRunning(pane.pid)).toBe(false);
  await eventually(() => !isRunning(pid));
});

test('marks of an agent, tmux or npm do not reach a pane, and real settings do', async ({ canopy }) => {
  const marks =
    'CLAUDECODE CLAUDE_CODE_CHILD_SESSION CLAUDE_CODE_SESSION_ID CLAUDE_CODE_ENTRYPOINT CODEX_THREAD_ID TMUX STY COLUMNS npm_execpath npm_config_prefix INIT_CWD'.split(
      ' ',
    );
  const PATH = `/app/node_modules/.bin:/node_modules/.bin:/npm/node-gyp-bin:${canopy.env.PATH}`;
  const settings = { CLAUDE_CODE_USE_BEDROCK: '1', CODEX_HOME: '/somewhere', NODE_ENV: 'development' };
  await canopy.run(['ls'], { env: { ONLY_FOR_THE_FIRST_CLIENT: '1' } });
  await canopy.run(['new', 'env', '--no-worktree', '--', 'env'], {
    env: { ...Object.fromEntries(marks.map((name) => [name, '1'])), ...settings, PATH },
  });
  await canopy.reaches('env', 'exited');
  const env = Object.fromEntries(
    (await canopy.json(['capture', 'env', '--history', '--join'])).lines.map((line) => line.split('=')),
  );
  expect(env).toMatchObject({ ...settings, PATH: canopy.env.PATH });
  expect([...marks, 'ONLY_FOR_THE_FIRST_CLIENT'].filter((name) => name in env)).toEqual([]);
});

test('five first commands at once, on a stale socket in a 120-character path, get one host', async ({ canopy }) => {
  canopy.env.CANOPY_HOME = join(canopy.sandbox, 'deep'.repeat(30));
  await canopy.run(['ls']);
  const { pid } = await canopy.json(['status']);
  await canopy.killHostAndKeeper(pid);
  const names = [...'abcde'];
  await Promise.all(names.map((name) => canopy.shell(name, 'sleep 999')));
  expect((await canopy.json(['ls'])).map(({ name }) => name).sort()).toEqual(names);
});

test('on a host of another protocol, a command explains and asks nothing of it', async ({ canopy }) => {
  const asked = [];
  mkdirSync(canopy.stateDir, { recursive: true });
  const server = createServer((socket) =>
    readMessages(socket, ({ id, method }) => {
      asked.push(method);
      socket.write(encodeMessage({ id, result: { protocol: PROTOCOL - 1, version: '0.0.1', pid: process.pid } }));
    }),
  ).listen(join(canopy.stateDir, 'host.sock'));
  onTestFinished(() => server.close());
  expect(await canopy.attempt(['ls'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/0\.0\.1.*still running/s),
  });
  expect(asked).toEqual(['hello']);
  expect(await canopy.json(['status'])).toMatchObject({ running: true, version: '0.0.1' });
});

test('the gate refuses what comes before the handshake or is ill formed, and hangs up on garbage', async ({
  canopy,
}) => {
  await canopy.shell('one');
  const socket = connect((await canopy.json(['status'])).socket);
  const replies = [];
  readMessages(socket, (reply) => replies.push(reply));
  const ask = (method, params) => {
    const id = replies.length;
    socket.write(encodeMessage({ id, method, params }));
    return eventually(() => replies[id]);
  };
  expect((await ask('pane.close', { pane: 'one' })).error).toContain('hello');
  expect((await ask('hello', { protocol: PROTOCOL, cwd: canopy.repo.root, env: canopy.env })).result.protocol).toBe(
    PROTOCOL,
  );
  expect((await ask('pane.close', { pane: 7 })).error).toContain('Bad pane');
  expect((await ask('constructor', {})).error).toContain('does not know');
  socket.write('this is no message');
  await once(socket, 'close');
  expect(await canopy.pane('one')).toMatchObject({ state: 'idle' });
});
