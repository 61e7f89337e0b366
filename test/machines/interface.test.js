import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { startMachine } from '../support/sshd.js';
import { KEYS } from '../support/ui.js';

test('two other machines are in the sidebar, the inbox, the round and the notifications', async ({ canopy, skip }) => {
  const [box, lab] = [await startMachine(canopy, { skip }, 'box'), await startMachine(canopy, { skip }, 'lab')];
  const [far, farther] = await Promise.all([box.agent('far'), lab.agent('farther'), canopy.shell('home')]);
  const ui = await canopy.open();
  await ui.until(() => /box:\S+.*\n lab:\S+/.test(ui.sidebar));

  await box.run(['send', 'far', 'run mkdir approved']);
  await ui.until(() => /box:\S+ +◆ 1 waiting/.test(ui.sidebar) && ui.title.startsWith('(1 waiting)'));
  await ui.until(() => ui.output.includes('\x1b]9;canopy: box: far'), 'a notification');
  ui.prefix('I');
  await ui.shows(/far box:.*mkdir approved.*y yes, once/s);
  ui.type('y');
  await ui.shows('Answered far: Yes');
  await ui.until(() => existsSync(join(far.cwd, 'approved')));
  await ui.shows('d dismiss');
  ui.type('dq');

  await lab.run(['send', 'farther', 'run mkdir visited']);
  await ui.until(() => /lab:\S+ +◆ 1 waiting/.test(ui.sidebar));
  // The answer is typed before the other machine is on screen, and still goes there.
  ui.prefix(`${KEYS.tab}1`);
  await ui.tileShows('farther', 'Ran it');
  expect(existsSync(join(farther.cwd, 'visited'))).toBe(true);
  expect(ui.statusLine).toContain('@lab');
  expect(ui.sidebar).toMatch(/^ lab:.*local:.*box:/s);
  await lab.reaches('farther', 'idle');
  ui.prefix(KEYS.tab);
  await ui.hasFocusOn('home');
  expect(ui.tile('home').text).toMatch(/^\$ *\n/);
});
