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

test('S1: a broadcast line reaches no menu, known or unknown', async ({ canopy }) => {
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

test('a dialog in mid-line holds its agent out to the end of that line, and no further', async ({ canopy }) => {
  const cue = join(canopy.sandbox, 'cue');
  await loggingAgent(canopy, 'first');
  const other = await awkwardAgent(canopy, 'other', 'dialog-on-cue', cue);
  const ui = await broadcastFrom(canopy, 'first');
  ui.type('a');
  await ui.tileShows('other', '> a');
  writeFileSync(cue, '');
  await ui.shows('1 held out');
  ui.type('y');
  await ui.tileShows('first', '> ay');
  rmSync(cue);
  await ui.tileShows('other', '> a');
  ui.type('c\rd');
  await eventually(() => other.keys().endsWith('d'));
  expect(other.keys()).toBe('ad');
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
