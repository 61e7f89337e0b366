// What every dialog and list has in common.
import { expect } from 'vitest';
import { asks } from '../prompts/agents.js';
import { test } from '../support/canopy.js';
import { KEYS } from '../support/ui.js';

const SMALL = { cols: 80, rows: 24 };

test('a dialog shows its keys inside its box', async ({ canopy }) => {
  const ui = await canopy.open(SMALL);
  ui.prefix('.');
  await ui.shows(/│ Enter accept +Esc cancel +│/);
  expect(ui.statusLine).not.toContain('Enter');
});

test('a list moves, searches, scrolls and takes clicks', async ({ canopy }) => {
  await canopy.agent('one');
  await asks(canopy, 'one', 'true');
  for (const text of ['apple pie', 'pear tart', 'apple cake']) await canopy.run(['send', 'one', text]);
  const ui = await canopy.open(SMALL);
  const selects = (text) => ui.shows(new RegExp(`▸ one .*${text}`));
  ui.prefix('Q');
  await selects('apple pie');
  ui.type('G');
  await selects('apple cake');
  ui.mouse(64, ui.locate('apple cake'));
  await selects('pear tart');
  ui.click(ui.locate('apple pie'));
  await selects('apple pie');

  // While a search is typed, the "e" that would edit the prompt is only a letter.
  ui.type('/apple');
  await ui.hides('pear tart');
  ui.type(`${KEYS.down}${KEYS.escape}`);
  await ui.shows('pear tart');
  await selects('apple cake');
});

test('the sidebar is searched like any list', async ({ canopy }) => {
  for (const name of ['first', 'second']) await canopy.run(['new', name, '--no-worktree', '--', 'cat']);
  await canopy.run(['focus', 'first']);
  const ui = await canopy.open(SMALL);
  ui.prefix('w/seco\r\r');
  await ui.hasFocusOn('second');
});

test('a click picks a choice in a form', async ({ canopy }) => {
  const ui = await canopy.open(SMALL);
  ui.prefix('a');
  await ui.shows('[fake] shell');
  const { x, y } = ui.locate('[fake] shell');
  ui.click({ x: x + '[fake] s'.length, y });
  await ui.shows('[shell]');
});
