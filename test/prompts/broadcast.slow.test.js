import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { KEYS } from '../support/ui.js';
import { asks, awkwardAgent, loggingAgent } from './agents.js';

async function broadcastFrom(canopy, name) {
  await canopy.run(['focus', name]);
  const ui = await canopy.open({ cols: 180, rows: 50 });
  ui.prefix('b');
  await ui.shows('BROADCAST');
  return ui;
}

/** Everything that a pane was sent before now. A mark typed after it proves that nothing is still on its way. */
async function keysSoFar(canopy, name, agent) {
  await canopy.run(['type', name, '|']);
  return (await eventually(() => agent.keys().endsWith('|') && agent.keys())).slice(0, -1);
}

const queued = async (canopy) => (await canopy.json(['queue'])).map(({ text }) => text);

test('a broadcast line reaches no menu, known or unknown', async ({ canopy }) => {
  const [first, second] = [await loggingAgent(canopy, 'first'), await loggingAgent(canopy, 'second')];
  const [known, odd] = [await awkwardAgent(canopy, 'known', 'menu'), await awkwardAgent(canopy, 'odd', 'unknown-menu')];
  const ui = await broadcastFrom(canopy, 'first');
  ui.type('yes run the tests\r');
  await ui.shows('Held out of that line: known, odd.');
  for (const agent of [first, second]) expect(await agent.logged(1)).toEqual([{ prompt: 'yes run the tests' }]);
  expect(await canopy.json(['type', 'all', 'y', '--enter'])).toMatchObject({ heldOut: ['known', 'odd'] });
  expect([await keysSoFar(canopy, 'known', known), await keysSoFar(canopy, 'odd', odd)]).toEqual(['', '']);
});

test('approving ls approves the same question elsewhere, and never rm', async ({ canopy }) => {
  const commands = { first: 'ls', same: 'ls', other: 'rm README.md' };
  const agents = {};
  for (const name in commands) agents[name] = await loggingAgent(canopy, name);
  await Promise.all(Object.entries(commands).map(([name, command]) => asks(canopy, name, command)));
  const ui = await broadcastFrom(canopy, 'first');
  await ui.shows('1 held out');
  ui.type('\r');
  for (const name of ['first', 'same']) expect((await agents[name].logged(2))[1]).toEqual({ approved: 'ls' });
  await canopy.run(['type', 'other', 'n']);
  expect((await agents.other.logged(2))[1]).toEqual({ denied: 'rm README.md' });
});

test('the same question with another option highlighted is not the same', async ({ canopy }) => {
  await awkwardAgent(canopy, 'first', 'menu');
  const other = await awkwardAgent(canopy, 'other', 'menu');
  await canopy.run(['type', 'first', KEYS.down]);
  await canopy.captured('first', '❯ 2. No');
  const ui = await broadcastFrom(canopy, 'first');
  ui.type('\r');
  await ui.shows('Held out of that line: other.');
  expect(await keysSoFar(canopy, 'other', other)).toBe('');
});

test('a dialog that was just answered, and is still on screen, gets no second Enter', async ({ canopy }) => {
  await awkwardAgent(canopy, 'first', 'frozen-menu');
  const slow = await awkwardAgent(canopy, 'slow', 'frozen-menu');
  const ui = await broadcastFrom(canopy, 'first');
  ui.type('\r\r');
  await ui.shows('Held out of that line: slow.');
  expect(await keysSoFar(canopy, 'slow', slow)).toBe('\r');
});

test('an agent that a dialog takes out of a line loses its half draft, and gets the whole line later', async ({
  canopy,
}) => {
  const cue = join(canopy.sandbox, 'cue');
  await loggingAgent(canopy, 'first');
  const other = await awkwardAgent(canopy, 'other', 'dialog-on-cue', cue);
  const ui = await broadcastFrom(canopy, 'first');
  ui.type('a');
  await ui.tileShows('other', '> a');
  writeFileSync(cue, '');
  await ui.shows('1 held out');
  ui.type('yc\r');
  await ui.shows('Queued for other.');
  expect(other.keys()).toBe('a');
  rmSync(cue);
  await eventually(() => other.keys().endsWith('\r'));
  expect(other.keys()).toBe('a\x7f\x1b[200~ayc\x1b[201~\r');
});

test('taking back half a line leaves the draft that was there before it', async ({ canopy }) => {
  const cue = join(canopy.sandbox, 'cue');
  await loggingAgent(canopy, 'first');
  const other = await awkwardAgent(canopy, 'other', 'dialog-on-cue', cue);
  await canopy.run(['type', 'other', 'mine']);
  const ui = await broadcastFrom(canopy, 'first');
  await ui.tileShows('other', '> mine');
  ui.type('ab');
  await ui.tileShows('other', '> mineab');
  writeFileSync(cue, '');
  await ui.shows('1 held out');
  ui.type('c\r');
  await ui.shows('Queued for other.');
  rmSync(cue);
  await eventually(() => other.keys().endsWith('\x7f\x7f'));
  await ui.tileShows('other', /> mine *$/m);
});

test('a working agent gets only Esc and Ctrl+C, and the line as it was edited goes into its queue', async ({
  canopy,
}) => {
  const first = await loggingAgent(canopy, 'first');
  const busy = await awkwardAgent(canopy, 'busy', 'working');
  const ui = await broadcastFrom(canopy, 'first');
  ui.type(`never mind\x03${KEYS.escape}run the tesx\x7fts`);
  ui.paste(' now');
  ui.type('\r');
  await ui.shows('Queued for busy.');
  await ui.shows('1 queued');
  expect(await first.logged(1)).toEqual([{ prompt: 'run the tests now' }]);
  expect(await queued(canopy)).toEqual(['run the tests now']);
  expect(await keysSoFar(canopy, 'busy', busy)).toBe('\x03\x1b');
});

test.for([
  ['a cursor key', '', `ac${KEYS.left}b`],
  ['a completion', '', 'read src\t'],
  ['a draft that was there before', 'do not ', 'push'],
])('after %s, canopy says that it is not sure of the line and queues nothing', async ([, draft, keys], { canopy }) => {
  await loggingAgent(canopy, 'first');
  await awkwardAgent(canopy, 'busy', 'working');
  await canopy.run(['type', 'first', draft]);
  const ui = await broadcastFrom(canopy, 'first');
  await ui.tileShows('first', `> ${draft}`.trim());
  ui.type(`${keys}\r`);
  await ui.shows('cannot be sure what the line was');
  expect(await queued(canopy)).toEqual([]);
});

test("keys that answer the focused pane's dialog reach no prompt and no queue", async ({ canopy }) => {
  const [first, idle] = [await loggingAgent(canopy, 'first'), await loggingAgent(canopy, 'idle')];
  await awkwardAgent(canopy, 'busy', 'working');
  await asks(canopy, 'first', 'ls');
  const ui = await broadcastFrom(canopy, 'first');
  ui.type('y');
  await first.logged(2);
  await canopy.reaches('first', 'idle');
  ui.type('go on\r');
  await ui.shows('Queued for busy.');
  expect([await queued(canopy), await idle.logged(1)]).toEqual([['go on'], [{ prompt: 'go on' }]]);
});

test('the same dialog, opening in two panes in mid-line, is answered only where the focus is', async ({ canopy }) => {
  const cue = join(canopy.sandbox, 'cue');
  const first = await awkwardAgent(canopy, 'first', 'dialog-on-cue', cue);
  const other = await awkwardAgent(canopy, 'other', 'dialog-on-cue', cue);
  const ui = await broadcastFrom(canopy, 'first');
  ui.type('a');
  await ui.everyPaneShows('> a');
  writeFileSync(cue, '');
  await ui.everyPaneShows('1. Yes');
  ui.type('y\r');
  await ui.shows('Held out of that line: other.');
  expect([await keysSoFar(canopy, 'first', first), await keysSoFar(canopy, 'other', other)]).toEqual(['ay\r', 'a']);
  expect(await queued(canopy)).toEqual([]);
});

test('the same dialog, opening after the answer was begun, is not answered', async ({ canopy }) => {
  const cue = join(canopy.sandbox, 'cue');
  await awkwardAgent(canopy, 'first', 'menu');
  const other = await awkwardAgent(canopy, 'other', 'dialog-on-cue', cue);
  await canopy.reaches('first', 'waiting');
  const ui = await broadcastFrom(canopy, 'first');
  ui.type('x');
  await ui.shows('1 held out');
  writeFileSync(cue, '');
  await canopy.reaches('other', 'waiting');
  ui.type('\r');
  await ui.shows('Held out of that line: other.');
  expect(await keysSoFar(canopy, 'other', other)).toBe('');
});

test('`type all` guards a lone agent that has the focus, and queues a line typed in two commands whole', async ({
  canopy,
}) => {
  const busy = await awkwardAgent(canopy, 'busy', 'working');
  await canopy.open();
  expect(await canopy.attempt(['type', 'all', 'commit '])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Held out'),
  });
  expect(await canopy.run(['type', 'all', 'the work', '--enter'])).toMatch(/^Queued for busy/);
  expect(await canopy.json(['type', 'busy,busy', 'then push\r'])).toMatchObject({ typed: [], queued: ['busy'] });
  expect(await queued(canopy)).toEqual(['commit the work', 'then push']);
  expect(await keysSoFar(canopy, 'busy', busy)).toBe('');
});

test('Enter waits until an agent no longer takes it for part of a paste', async ({ canopy }) => {
  const agents = [await awkwardAgent(canopy, 'first', 'bursts'), await awkwardAgent(canopy, 'other', 'bursts')];
  const ui = await broadcastFrom(canopy, 'first');
  ui.type('all in one write\r');
  for (const agent of agents) await eventually(() => agent.keys().endsWith('\r'));
  await ui.everyPaneShows('Sent: all in one write');
});

test('a working agent gets no bare Enter', async ({ canopy }) => {
  await loggingAgent(canopy, 'first');
  await loggingAgent(canopy, 'busy');
  await canopy.run(['send', 'busy', 'hold /nonexistent', '--wait']);
  const ui = await broadcastFrom(canopy, 'first');
  ui.type('\r');
  await ui.shows('Held out of that line: busy.');
});

test("words broadcast from an agent do not answer a command's question", async ({ canopy }) => {
  await loggingAgent(canopy, 'first');
  await canopy.shell('wipe', 'read -p "Wipe it? [y/N] " answer; echo "got:$answer"; cat');
  await canopy.reaches('wipe', 'waiting');
  await canopy.run(['focus', 'first']);
  const ui = await canopy.open({ cols: 180, rows: 50 });
  ui.prefix('Byes\r');
  await ui.shows('Held out of that line: wipe.');
  await canopy.run(['type', 'wipe', 'n', '--enter']);
  await canopy.captured('wipe', /^got:n$/m);
});
