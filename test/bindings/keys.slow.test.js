import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';

test('keys run command lines with and without the prefix, and show in help', async ({ canopy }) => {
  canopy.configure(`
[bind]
"|" = "split side --size 30"
y = "rename first ; ls"
a = { run = "new fresh --no-worktree", help = "A fresh shell" }
[bind_root]
"M-h" = "focus --left"
"M-z" = "zoom"`);
  const ui = await canopy.open({ shells: 1, cols: 160, rows: 44 });
  ui.prefix('|echo "in $((6 * 7))"\r\x1bh\x1bhecho back\r');
  await ui.tileShows('side', 'in 42');
  await ui.tileShows('one', /^back/m);
  ui.prefix('y');
  // A slow command shows the same table in a popup, which would take the keys that are meant for the dialog.
  await ui.shows(/ID +NAME.*%1 +first.*q back/s);
  ui.type('q\x1bz');
  await ui.until(() => ui.tiles.length === 1);
  ui.prefix('a');
  await ui.hasFocusOn('fresh');
  ui.prefix('?');
  await ui.shows(/Your keys.*\| +split side --size 30.*a +A fresh shell.*M-h +focus --left/s);
});

test('a wrong binding is named with its line and the nearest match, and the others work', async ({ canopy }) => {
  canopy.configure('[bind]\nd = "detatch"\n"C-Lefft" = "zoom"\nn = 5\n[bind_root]\n"M-h" = "focus --lefft"');
  const pane = await canopy.recorder('pane');
  const ui = await canopy.open({ cols: 160 });
  const notices = () => ui.text.replace(/[│┃║\s]+/g, '');
  for (const wanted of [
    /:2:bind.d:.*mean"detach"/,
    /:3:bind.C-Lefft:.*mean"C-Left"/,
    /:4:bind.n:expectedacommandline/,
    /:6:bind_root.M-h:.*mean--left/,
  ])
    await ui.until(() => wanted.test(notices()), wanted);
  ui.type('\x1bh');
  await pane.got('\x1bh');
  ui.prefix('d');
  expect(await ui.exited).toMatchObject({ exitCode: 0 });
});

test('the prompt completes commands, options and names, and keeps a wrong line to be mended', async ({ canopy }) => {
  const ui = await canopy.open({ shells: 2, cols: 160, rows: 44 });
  ui.prefix(':layout even-v\t');
  await ui.shows('› layout even-vertical');
  ui.type('--pa\tt\t');
  await ui.shows('› layout even-vertical --pane two');
  ui.type('\r');
  await ui.until(() => ui.tile('one').inside.x === ui.tile('two').inside.x);
  ui.prefix(':swap --nxt\r');
  await ui.shows('Did you mean --next?');
  ui.type('\x15tabs\r');
  await ui.shows(/even-vertical +one,two/);
});

test("a pane's name reaches a bound command as an argument or a variable, whatever is in it", async ({ canopy }) => {
  const name = "$(>pwned);'`id`";
  const log = join(canopy.sandbox, 'log');
  canopy.install('note', `printf '%s\\n' "$@" "$PWD" >> ${log}`);
  canopy.configure(
    `[bind]\ng = '''popup -- sh -c 'note "$CANOPY_PANE_NAME" "$1" "$2"' sh $CANOPY_PANE_NAME $CANOPY_WORKTREE/a.md'''`,
  );
  const { cwd } = await canopy.agent('fix');
  await canopy.run(['rename', 'fix', name]);
  const ui = await canopy.open();
  ui.prefix('g');
  await eventually(() => existsSync(log) && readFileSync(log, 'utf8').endsWith(`${cwd}\n`));
  expect(readFileSync(log, 'utf8')).toBe(`${name}\n${name}\n${cwd}/a.md\n${cwd}\n`);
  expect(existsSync(join(cwd, 'pwned'))).toBe(false);
});

test('a bound command acts on the project that is shown, not the one that the client started in', async ({
  canopy,
}) => {
  canopy.configure('[bind]\ny = "new here --no-worktree"');
  await canopy.run(['new', 'other', '--no-worktree'], { cwd: canopy.bin });
  const ui = await canopy.open({ shells: 1 });
  ui.prefix('s');
  await ui.shows('Open a directory');
  ui.type('\r');
  await ui.hasFocusOn('other');
  ui.prefix('y');
  await ui.hasFocusOn('here');
  expect((await canopy.json(['ls'])).map(({ name }) => name)).toEqual(['one']);
});

test('a key that closes the focused pane closes a popup or a review, and never the agent behind it', async ({
  canopy,
}) => {
  canopy.configure('[bind]\nx = "close $CANOPY_PANE"\ny = "restart $CANOPY_PANE"\ng = "popup --title floating -- cat"');
  const { pid } = await canopy.agent('fix');
  const ui = await canopy.open({ cols: 200, rows: 50 });
  ui.prefix('g');
  await ui.shows('floating');
  ui.prefix('x');
  await ui.shows('Close floating?');
  ui.type('y');
  await ui.hides('floating');
  ui.prefix('r');
  await ui.shows('No changes against');
  ui.type('t');
  await ui.until(() => ui.tiles.length === 2);
  ui.prefix('y');
  await ui.shows('No pane has the focus');
  ui.prefix('x');
  await ui.until(() => ui.tiles.length === 1);
  expect(await canopy.pane('fix')).toMatchObject({ pid, state: 'idle' });

  const host = await canopy.hostPid();
  ui.prefix(':restart-host\r');
  await ui.shows('The host is back');
  expect(await canopy.hostPid()).not.toBe(host);
  ui.prefix('x');
  await ui.shows('Closed fix');
});
