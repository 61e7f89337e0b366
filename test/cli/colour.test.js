import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';

async function onTerminal(canopy, args, env) {
  const ui = canopy.terminal(join(canopy.bin, 'canopy'), args, { env });
  expect(await ui.exited).toMatchObject({ exitCode: 0 });
  return ui;
}

test('a terminal gets states and headings in colour, and a pipe, NO_COLOR and --json get none', async ({ canopy }) => {
  await canopy.shell('broken', 'exit 3');
  await canopy.reaches('broken', 'exited');
  const coloured = await onTerminal(canopy, ['ls']);
  expect(coloured.output).toContain('\x1b[1mSTATE\x1b[22m');
  expect(coloured.output).toContain('\x1b[31mexited 3\x1b[39m');

  const piped = await canopy.run(['ls'], { env: { FORCE_COLOR: '1' } });
  expect(piped).not.toContain('\x1b');
  expect(coloured.text.trimEnd()).toBe(piped.trimEnd());
  expect((await onTerminal(canopy, ['ls'], { NO_COLOR: '1' })).output).not.toContain('\x1b');
  expect((await onTerminal(canopy, ['ls', '--json'])).output).not.toContain('\x1b');
});

test('a narrow terminal gets fewer columns in place of wrapped rows, and is told which are missing', async ({
  canopy,
}) => {
  const name = 'round-the-cart-total-to-cents';
  await canopy.agent(name);
  for (const [command, missing] of Object.entries({ ls: 'BRANCH', worktrees: 'PATH, BRANCH' })) {
    const ui = canopy.terminal(join(canopy.bin, 'canopy'), [command], { cols: 80, rows: 24 });
    await ui.exited;
    await ui.shows(`No room for ${missing}.`);
    expect(ui.text.trimEnd().split('\n')).toHaveLength(3);
    expect(await canopy.run([command])).toContain(`canopy/${name}`);
  }
});

test("a diff is coloured, and the escapes in a file's text and name are still spelt out", async ({ canopy }) => {
  const { cwd } = await canopy.agent('fix');
  writeFileSync(join(cwd, 'odd\x1b[7m.txt'), '++ plus\n\x1b]0;title\x07\n');
  const patch = await onTerminal(canopy, ['diff', 'fix']);
  expect(patch.output).toContain('\x1b[32m+++ plus\x1b[39m');
  expect(patch.output).toContain('\x1b[32m+^[]0;title^G\x1b[39m');
  expect(patch.output).toContain('\x1b[1m--- /dev/null\x1b[22m');
  const stat = await onTerminal(canopy, ['diff', 'fix', '--stat']);
  expect(stat.output).toContain('odd^[[7m.txt  \x1b[32m+2\x1b[39m \x1b[31m-0\x1b[39m');
  expect((await onTerminal(canopy, ['diff', 'fix'], { NO_COLOR: '1' })).output).not.toContain('\x1b');
});
