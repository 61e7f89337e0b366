// A real sshd and a real bridge lead to a host that the test plays.
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { encodeMessage, PROTOCOL, readMessages } from '../../src/protocol/wire.ts';
import { BIN, test } from '../support/canopy.js';
import { startMachine } from '../support/sshd.js';

const ESCAPES = '\x1b]52;c;aGk=\x07\x9b2J';
const DAY_MS = 86_400_000;
const CONTROL = /[^\P{Cc}\n]/u;

/** `answer` returns the bytes with which the host replies to a request other than `hello`. */
async function mockHost(box) {
  const mock = { greeting: { protocol: PROTOCOL, version: '0.1.0', pid: 1 }, answer: undefined, received: [] };
  mkdirSync(box.stateDir, { recursive: true });
  const server = createServer((socket) =>
    readMessages(socket, (request) => {
      const { id, method } = request;
      mock.received.push(request);
      if (method === 'host.stop') socket.destroy();
      else if (method === 'hello') socket.write(encodeMessage({ id, result: mock.greeting }));
      else
        socket.write(method === 'host.clock' ? encodeMessage({ id, result: mock.greeting.now }) : mock.answer(request));
    }),
  ).listen(join(box.stateDir, 'host.sock'));
  onTestFinished(() => server.close());
  await once(server, 'listening');
  return mock;
}

test("a host's bad messages end the command with a reason, and its words stay text", async ({ canopy, skip }) => {
  const box = await startMachine(canopy, { skip }, 'box');
  const mock = await mockHost(box);
  const run = (answer, ...words) => {
    mock.answer = answer;
    return canopy.attempt([...box.on, ...words], { env: { LAPTOP_ONLY: 'laptop-secret' } });
  };
  const tooLong = Buffer.from([0xff, 0xff, 0xff, 0x7f, 0, 0, 0, 0]);
  for (const answer of [({ id }) => encodeMessage({ id, result: [{ id: ESCAPES, name: 7 }] }), () => tooLong]) {
    const { code, stdout, stderr } = await run(answer, 'ls');
    expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
    expect(stderr).toContain('box sent a message that canopy does not accept');
  }

  const noisy = ({ id }) =>
    Buffer.concat([
      encodeMessage({ event: 'notice', data: { text: ESCAPES, tone: 'bad' } }),
      encodeMessage({ event: 'copy', data: { text: 'taken', selections: 'c' } }),
      encodeMessage({ id, result: { lines: [`\x1b[31mred${ESCAPES}`] } }),
    ]);
  const captured = await run(noisy, 'capture', 'one');
  expect(captured.stdout).toBe('^[[31mred^[]52;c;aGk=^G<U+009B>2J\n');
  expect(captured.stderr).not.toMatch(CONTROL);
  expect(JSON.stringify(mock.received)).not.toMatch(new RegExp(`laptop-secret|${canopy.home}`));

  mock.greeting.now = Date.now() + DAY_MS;
  const prompt = {
    id: '1',
    pane: 'one',
    paneId: '%1',
    status: 'queued',
    reason: null,
    text: '',
    at: mock.greeting.now,
  };
  const [{ at }] = JSON.parse(
    (await run(({ id }) => encodeMessage({ id, result: [prompt] }), 'queue', '--json')).stdout,
  );
  expect(Math.abs(at - Date.now())).toBeLessThan(DAY_MS / 2);

  mock.greeting = { protocol: PROTOCOL - 1, version: `0.0.1${ESCAPES}`, pid: 1 };
  const { code, stderr } = await run(undefined, 'ls');
  expect(code).toBe(1);
  expect(stderr).toMatch(/too old.*"canopy machine add box".*"canopy --on box restart-host"/);
  expect(stderr).not.toMatch(CONTROL);
  mock.greeting.protocol = PROTOCOL;
});

test('in the interface, what a host sends is only text, and a bad message costs only that machine', async ({
  canopy,
  skip,
}) => {
  const box = await startMachine(canopy, { skip }, 'box');
  const mock = await mockHost(box);
  const project = { root: '/shop', name: `shop${ESCAPES}`, isRepository: false, panes: 1, waiting: 0, done: 0 };
  const view = {
    ...{ project, otherProjects: [], machine: 'local', area: { x: 0, y: 0, cols: 120, rows: 35 }, sidebar: null },
    ...{ tabs: [], tiles: [], focused: null, alone: null, surfaces: [], panes: [], worktrees: [], broadcast: null },
  };
  const event = (name, data) => encodeMessage({ event: name, data });
  const noise = [
    event('notice', { text: `said${ESCAPES}`, tone: 'bad' }),
    event('alert', { title: ESCAPES, body: ESCAPES }),
    event('copy', { text: 'taken', selections: 'c' }),
  ];
  const answers = {
    'client.follow': () => [
      event('summaries', { projects: [{ ...project, members: [], news: [] }], panes: [] }),
      event('popupOpened', { id: 'popup', title: 'Password', fullWindow: true }),
      ...noise,
    ],
    'client.attach': (id) => [event('paint', { view, screens: [], confirm: false }), encodeMessage({ id })],
    'layout.zoom': () => [event('paint', { view: { ...view, tiles: 7 }, screens: [], confirm: false })],
  };
  mock.answer = ({ id, method }) => Buffer.concat(answers[method]?.(id) ?? []);
  const home = await canopy.recorder('home');
  const ui = canopy.terminal(process.execPath, [BIN]);
  await ui.shows(/box: said\^\[\]52/);
  ui.type('mine');
  await home.got('mine');
  ui.prefix('sbox:\r');
  await ui.until(() => ui.statusLine.includes('@box') && ui.title.startsWith('box:shop^[]52'));
  ui.prefix('z');
  await ui.shows('box sent a message that canopy does not accept');
  ui.prefix('slocal:\r!');
  await home.got('mine!');
  ui.prefix('d');
  await ui.exited;
  expect(ui.output).not.toContain('\x1b]52');
  expect(ui.output).not.toContain('\x9b');
  expect(JSON.stringify(mock.received)).not.toMatch(new RegExp(`mine|client.settings|${canopy.home}`));
});
