import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { isRunning, test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { needsProgram } from '../support/needs.js';

test('vim in a popup keeps its unsaved text through a detach and a killed client', async ({ canopy, skip }) => {
  canopy.configure(`[bind]\ng = "popup -- ${needsProgram({ skip }, 'vim')} -u NONE -N notes.txt"`);
  const { cwd } = await canopy.agent('fix');
  const first = await canopy.open();
  first.prefix('giunsaved words');
  await first.shows('unsaved words');
  first.prefix('d');
  await first.exited;
  const second = await canopy.open({ cols: 80, rows: 24 });
  await second.shows(/vim · fix.*unsaved words/s);
  await second.kill();
  const third = await canopy.open();
  await third.shows('unsaved words');
  // Not Ctrl+C: vim throws away the keys that it reads together with that one.
  third.type('\x0f:wq\r');
  await third.hides('vim · fix');
  expect(readFileSync(join(cwd, 'notes.txt'), 'utf8')).toBe('unsaved words\n');
});

test("from the CLI a popup needs a client, has its pane's variables, and gives its exit status", async ({ canopy }) => {
  await canopy.run(['new', 'fix', '--env', 'FLAVOUR=mint']);
  expect(await canopy.attempt(['popup'])).toMatchObject({ code: 1, stderr: expect.stringContaining('needs a client') });
  const ui = await canopy.open();
  const script = 'echo "$FLAVOUR on $CANOPY_BRANCH at $(stty size)"; exit 3';
  const ended = canopy.attempt(['popup', '--keep', '--width', '50', '--height', '8', '--', 'sh', '-c', script]);
  await ui.shows(/mint on canopy\/fix at 8 50.*Ended with status 3/s);
  ui.type('x');
  expect(await ended).toMatchObject({ code: 3 });
});

test('the close key ends a popup and not the pane under it, and an agent in it has no rights', async ({ canopy }) => {
  canopy.install('claude', 'canopy close one');
  const ui = await canopy.open({ shells: 1, cols: 160 });
  ui.prefix(':popup\r');
  ui.type('claude; canopy ls; trap "" HUP; echo "pid $$."\r');
  await ui.shows(/no rights.*%1 +one.*pid \d+\./s);
  const pid = Number(/pid (\d+)\./.exec(ui.text)[1]);
  ui.prefix('xy');
  await eventually(() => !isRunning(pid));
  await ui.hides(`pid ${pid}.`);
  ui.type('echo "still $((6 * 7))"\r');
  await ui.tileShows('one', 'still 42');
});
