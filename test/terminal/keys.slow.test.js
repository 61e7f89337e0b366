import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'vitest';
import { test } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';
import { KEYS } from '../support/ui.js';

const SHIFT_ENTER = ['\x1b[13;2u', '\x1b[27;2;13~'];

test('Shift+Enter reaches a kitty pane as CSI u, and a plain program as Enter', async ({ canopy }) => {
  const kitty = await canopy.recorder('kitty', '\x1b[>1u');
  const plain = await canopy.recorder('plain');
  const ui = await canopy.open();
  ui.type(SHIFT_ENTER.join(''));
  ui.prefix(`o${SHIFT_ENTER.join('')}`);
  await plain.got('\r\r');
  await kitty.got('\x1b[13;2u\x1b[13;2u');
});

test("Shift+Enter is a new line in an agent's draft", async ({ canopy }) => {
  await canopy.agent('fix');
  const ui = await canopy.open();
  ui.type(`first${SHIFT_ENTER[0]}second${SHIFT_ENTER[1]}third`);
  await ui.tileShows('fix', '> first\n  second\n  third');
});

test('a shell sees no CSI u after a program that asked for it is killed', async ({ canopy }) => {
  const ui = await canopy.open({ shells: 1 });
  ui.type(
    `node -e 'console.log("\\x1b[>1u"); process.stdin.once("data", () => process.kill(process.pid, 9)); console.log(6 * 7)'\r`,
  );
  await ui.tileShows('one', /^42$/m);
  ui.type('\r');
  await ui.shows(/Killed[^$]*\$/);
  ui.type(`echo $((7 * 8))${SHIFT_ENTER[0]}`);
  await ui.tileShows('one', /^56$/m);
});

test('the prefix works in every encoding, and its release is no key', async ({ canopy }) => {
  const pane = await canopy.recorder('pane');
  const ui = await canopy.open();
  for (const prefix of ['\x02', '\x1b[98;5u', '\x1b[98;133u', '\x1b[27;5;98~']) ui.type(`${prefix}${prefix}.`);
  ui.type('\x1b[98;5:3ud');
  await pane.got(`${'\x02.'.repeat(4)}d`);
});

test('a broadcast is encoded for each pane', async ({ canopy }) => {
  const plain = await canopy.recorder('plain');
  const kitty = await canopy.recorder('kitty', '\x1b[>1u\x1b[?2004h');
  const xterm = await canopy.recorder('xterm', '\x1b[>4;2m\x1b[?1h');
  const ui = await canopy.open();
  ui.prefix(`b\x03${KEYS.up}`);
  ui.paste('text');
  await plain.got('\x03\x1b[Atext');
  await kitty.got('\x1b[99;5u\x1b[A\x1b[200~text\x1b[201~');
  await xterm.got('\x1b[27;5;99~\x1bOAtext');
});

test('what is split across reads is decoded whole, and a lone Esc still arrives', async ({ canopy }) => {
  const pane = await canopy.recorder('pane');
  const ui = await canopy.open();
  for (const whole of ['\x1b[<35;60;10M', '\x1b]11;rgb:1111/1111/1111\x1b\\', '中']) {
    const bytes = Buffer.from(whole);
    ui.type(bytes.subarray(0, bytes.length - 2));
    // The gap is the input here, not a wait for anything.
    await delay(60);
    ui.type(bytes.subarray(bytes.length - 2));
  }
  await pane.got('中');
  ui.type('\x1b');
  await pane.got('中\x1b');
});

test('a 1 MB paste arrives intact and once, bracketed only if asked', async ({ canopy }) => {
  const text = 'a line with \x02d in it\n'.repeat(50_000);
  const plain = await canopy.recorder('plain');
  const bracketed = await canopy.recorder('bracketed', '\x1b[?2004h');
  const ui = await canopy.open();
  ui.paste(text);
  ui.prefix('o');
  ui.paste(text);
  await bracketed.got(`\x1b[200~${text}\x1b[201~`);
  await plain.got(text);
});

test('dialogs take pastes', async ({ canopy }) => {
  const ui = await canopy.open({ shells: 1 });
  ui.prefix(',\x15');
  ui.paste('pasted name\n');
  ui.type('\r');
  await ui.until(() => ui.statusLine.includes('0:pasted name'));
});

test('a pane that asks hears when it gains and loses the focus', async ({ canopy }) => {
  const pane = await canopy.recorder('pane', '\x1b[?1004h');
  await canopy.shell('other');
  const ui = await canopy.open();
  ui.prefix('o');
  await pane.got('\x1b[I');
  ui.type('\x1b[O');
  await pane.got('\x1b[I\x1b[O');
  ui.type('\x1b[I');
  await pane.got('\x1b[I\x1b[O\x1b[I');
  ui.prefix('o');
  await pane.got('\x1b[I\x1b[O\x1b[I\x1b[O');
});

test('with no client, queries are answered in order, to that pane only, in the colours of the last client', async ({
  canopy,
}) => {
  const bystander = await canopy.recorder('bystander');
  const ui = await canopy.open({ background: 'fafa/f0f0/e0e0' });
  await ui.until(() => ui.output.includes('38;5;'), 'the colours for a light background');
  ui.prefix('d');
  await ui.exited;
  const asker = await canopy.recorder('asker', '\x1b[6n\x1b[c\x1b]11;?\x07\x1b[?996n');
  await asker.got('\x1b[1;1R\x1b[?1;2c\x1b]11;rgb:fafa/f0f0/e0e0\x1b\\\x1b[?997;2n');
  expect(bystander.input()).toBe('');
});

test('a pane can write the clipboard but not read it', async ({ canopy }) => {
  const ui = await canopy.open({ shells: 1 });
  const pane = await canopy.recorder('pane', `\x1b]52;c;${btoa('from the pane')}\x07\x1b]52;c;?\x07\x1b[5n`);
  await eventually(() => ui.clipboard === 'from the pane');
  await pane.got('\x1b[0n');
  expect(ui.output).not.toContain('52;c;?');
});
