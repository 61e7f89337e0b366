import { hostname } from 'node:os';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { cellAt } from '../support/screen.js';

const colourOf = (ui, text) => {
  const { x, y } = ui.locate(text);
  return cellAt(ui.terminal, x, y).getFgColor();
};
const statusGround = ({ terminal }) => cellAt(terminal, 40, terminal.rows - 1).getBgColor();

test('a theme follows the background, each colour can be set, and a wrong one is named', async ({ canopy }) => {
  canopy.configure('theme = "gruvbox"\n[theme_colours]\nfocus = "#123456"\nborder = "colour208"\nbad = "reddish"');
  const dark = await canopy.open({ shells: 2, cols: 160 });
  await dark.shows(/config\.toml:5:/);
  expect([colourOf(dark, '┏'), statusGround(dark)]).toEqual([0x123456, 0x3c3836]);
  const { x, y } = dark.tile('two').inside;
  expect(cellAt(dark.terminal, x - 1, y).getFgColor()).toBe(208);
  const light = await canopy.open({ background: 'ffff/ffff/ffff' });
  await light.until(() => statusGround(light) === 0xebdbb2);

  canopy.configure('theme = "solarized-dark"');
  light.prefix(':reload-config\r');
  await light.until(() => statusGround(light) === 0x073642 && colourOf(light, '┏') === 0x268bd2);
  canopy.configure('theme = "gruvbx"');
  expect((await canopy.attempt(['new', 'x', '--no-worktree'])).stderr).toContain('Did you mean "gruvbox"?');
});

test('the sidebar goes on the right at its width, and takes clicks and keys there', async ({ canopy }) => {
  canopy.configure('[sidebar]\nside = "right"\nwidth = 44');
  const ui = await canopy.open({ shells: 2, cols: 180 });
  const gridEnd = () => Math.max(...ui.tiles.map(({ inside }) => inside.x + inside.cols + 1));
  await ui.until(() => ui.tile('one').inside.x === 1 && gridEnd() === 136 && ui.lines[0].slice(136).includes('repo'));
  ui.click({ x: 145, y: ui.lines.findIndex((line) => line.slice(136).includes('two')) });
  await ui.hasFocusOn('two');
  ui.prefix('wk\r');
  await ui.hasFocusOn('one');
  ui.resize(80, 24);
  await ui.until(() => gridEnd() === 40);
  ui.prefix('W');
  await ui.until(() => gridEnd() === 80);
});

test('tabs count from first_tab, move, and name the pane that waits; the machine is named', async ({ canopy }) => {
  canopy.configure('first_tab = 1');
  const ui = await canopy.open({ shells: 1, cols: 180 });
  await canopy.shell('asker');
  ui.prefix(',\x15api\r');
  ui.prefix('c');
  await ui.until(() => /1:api +2:shell/.test(ui.statusLine));
  expect(ui.statusLine).toContain(`@${hostname().split('.')[0].slice(0, 15)}`);
  await canopy.run(['type', 'asker', 'read -p "Continue? [y/N] "', '--enter']);
  await ui.until(() => ui.statusLine.includes('1:api! asker'));
  ui.prefix('<');
  await ui.until(() => /1:shell +2:api! asker/.test(ui.statusLine));
  expect((await canopy.json(['tabs'])).map(({ index, name }) => `${index}:${name}`)).toEqual(['1:shell', '2:api']);
  ui.prefix('2');
  await ui.until(() => ui.tile('asker'));
  ui.prefix('0');
  await ui.shows('There is no tab 0');
  await canopy.run(['stop']);
  const again = await canopy.open({ cols: 180 });
  await again.until(() => /1:shell +2:api/.test(again.statusLine));
});
