import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { onLatinLayout } from '../../src/tui/core/input/layouts.ts';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { needsProgram } from '../support/needs.js';

test.each([
  ['с', 'c'],
  ['Т', 'N'],
  ['х', '['],
  ['Э', '"'],
  ['і', 's'],
  ['ψ', 'c'],
  ['ב', 'c'],
  ['ؤ', 'c'],
  ['แ', 'c'],
  ['ㅊ', 'c'],
  ['é', 'é'],
])('%s is on the key of %s', (key, latin) => {
  expect(onLatinLayout({ type: 'key', key, mods: 0 }).key).toBe(latin);
});

test('keys work on a Russian layout, text stays text, and Ctrl+[ closes a dialog', async ({ canopy }) => {
  const { got } = await canopy.recorder('typed');
  const ui = await canopy.open();
  ui.prefix(',');
  await ui.shows('Tab name');
  ui.type('\x1b[91;5u');
  await ui.hides('Tab name');
  ui.type('с');
  await got('с');
  // This is Ctrl and the b key, as modifyOtherKeys sends them.
  ui.type('\x1b[27;5;1080~с');
  await eventually(async () => (await canopy.json(['ls'])).length === 2);
});

test('a client says so while it waits for a host to start, and takes that line back', async ({ canopy }) => {
  const first = await canopy.open();
  expect(first.output).toMatch(/^Starting up/);
  first.prefix('d');
  await first.exited;
  expect(first.lines[0]).toMatch(/^Detached/);
  expect((await canopy.open()).output).not.toContain('Starting up');
});

test('a window of 3x1 resizes no pane, and a copy to the primary selection stays one', async ({ canopy }) => {
  const print = await canopy.printer('agent');
  const ui = await canopy.open();
  const size = async () => (({ cols, rows }) => [cols, rows])(await canopy.pane('agent'));
  const before = await size();
  const drawn = ui.output.length;
  ui.resize(3, 1);
  await ui.until(() => ui.output.length > drawn);
  await print('\x1b]52;p;aGk=\x07');
  await ui.until(() => ui.output.includes('\x1b]52;p;aGk=\x07'));
  expect(ui.output).not.toContain('\x1b]52;c');
  expect(await size()).toEqual(before);
  ui.resize(120, 36);
  await ui.until(() => ui.statusLine.includes('agent'));
  expect(await size()).toEqual(before);
});

test('canopy opens in a tmux server that was once started from a pane', async ({ canopy, skip }) => {
  const tmux = needsProgram({ skip }, 'tmux');
  const server = ['-S', join(canopy.sandbox, 'tmux'), '-f', '/dev/null'];
  await canopy.shell('first', `${tmux} ${server.join(' ')} new -d sleep 600; echo started; sleep 600`);
  await canopy.captured('first', 'started');
  const ask = (...args) => execFileSync(tmux, [...server, ...args], { env: canopy.env, encoding: 'utf8' });
  onTestFinished(() => ask('kill-server'));
  ask('new', '-d', '-s', 'other', '-x', '120', '-y', '30', '-c', canopy.repo.root, 'canopy; sleep 600');
  await eventually(() => ask('capture-pane', '-p', '-t', 'other').includes('started'));
});
