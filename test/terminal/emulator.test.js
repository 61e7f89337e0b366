import { expect, test } from 'vitest';
import { Emulator } from '../../src/panes/emulator/emulator.ts';
import { continuesPrevious, forEachCell, rowText } from '../../src/terminal/packed-row.ts';
import { rowAnsi } from '../../src/terminal/sgr.ts';

function emulator(options) {
  const timers = new Set();
  const clock = { now: () => 0, at: (_, call) => timers.add(call) && (() => timers.delete(call)) };
  const made = new Emulator({ cols: 20, rows: 5, historyLines: 10_000, clock, ...options });
  return Object.assign(made, { timers, text: () => made.screen().rows.map(rowText).join('\n').trimEnd() });
}

const numbers = (count) => Array.from({ length: count }, (_, index) => `${index}`);

test('no half frame is seen, and a timeout releases one that never ends', () => {
  const pane = emulator();
  const seen = [];
  pane.on('change', () => seen.push(pane.text()));
  for (const data of ['old', '\x1b[?2026h\x1b[2J', '\x1b[Hnew']) pane.write(data);
  expect(pane.text()).toBe('old');
  pane.write('\x1b[?2026l\x1b[?2026h\x1b[2J\x1b[Hstuck');
  for (const timeout of pane.timers) timeout();
  expect(seen).toEqual(['old', 'new', 'stuck']);
});

test('scrolling a region that starts at the top keeps the lines', () => {
  const pane = emulator();
  pane.write('a\r\nb\r\nc\r\nd\x1b[1;5r\x1b[2S');
  expect(pane.history().map(rowText)).toEqual(['a', 'b']);
  expect(pane.text()).toBe('c\nd');
});

test('history keeps the newest lines in order, up to its limit', () => {
  const pane = emulator();
  pane.write(`${numbers(30_000).join('\r\n')}`);
  expect(pane.history().map(rowText)).toEqual(numbers(30_000).slice(-10_005, -5));
});

test('narrowing and widening lose no line', () => {
  const pane = emulator({ cols: 100 });
  const lines = numbers(300).map((number) => number.padEnd(95, '.'));
  pane.write(`${lines.join('\r\n')}\r\n`);
  for (const [cols, rows] of [
    [9, 3],
    [100, 30],
    [40, 5],
  ])
    pane.resize(cols, rows);
  const rows = [...pane.history(), ...pane.screen().rows];
  expect(
    rows
      .map((row) => (continuesPrevious(row) ? '' : '\n') + rowText(row))
      .join('')
      .trim(),
  ).toBe(lines.join('\n'));
});

test('clearing the screen moves it to the history, which `CSI 3 J` empties and a full-screen program leaves alone', () => {
  const pane = emulator();
  pane.write(`${numbers(8).join('\r\n')}\x1b[H\x1b[2Jafter\x1b[?1049h${'x\r\n'.repeat(100)}\x1b[2J\x1b[?1049l`);
  expect(pane.history().map(rowText)).toEqual(numbers(8));
  expect(pane.text()).toBe('after');
  pane.write('\x1b[3J');
  expect(pane.history()).toEqual([]);
});

test('history keeps colours, underline styles and links', () => {
  const pane = emulator();
  pane.write(
    `\x1b[1;38;2;1;2;3ma\x1b[0;4:3;58;5;9mb\x1b[0m\x1b]8;;https://example.com\x07c\x1b]8;;\x07${'\r\n'.repeat(200)}`,
  );
  expect(rowAnsi(pane.history()[0])).toBe(
    '\x1b[1;38;2;1;2;3ma\x1b[0;4m\x1b[4:3m\x1b[58:5:9mb\x1b[0m\x1b]8;;https://example.com\x1b\\c\x1b]8;;\x1b\\',
  );
});

test.each([
  ['✅', 2],
  ['⚠️', 2],
  ['👨‍👩‍👧', 2],
  ['👍🏽', 2],
  ['🇫🇷', 2],
  ['中', 2],
  ['1️⃣', 2],
  ['#️⃣', 2],
  ['क्षि', 2],
  ['स्त्री', 2],
  ['का', 2],
  ['कं', 1],
  ['กำ', 2],
  ['e\u0301', 1],
  ['✻', 1],
])('%s is one glyph of %i cells', (text, width) => {
  const pane = emulator();
  const widths = [];
  pane.write(`${text}|`);
  forEachCell(pane.screen().rows[0], (_, cells) => widths.push(cells));
  expect([pane.text(), widths]).toEqual([`${text}|`, [width, 1]]);
});

test.each([
  ['XTVERSION', '\x1b[>q', /^\x1bP>\|canopy \d.*\x1b\\$/],
  ['XTGETTCAP', '\x1bP+q436f;7878\x1b\\', /^\x1bP1\+r436f=323536\x1b\\\x1bP0\+r7878\x1b\\$/],
  ['DECRQM', '\x1b[?1007h\x1b[?1007$p\x1b[?2026$p', /^\x1b\[\?1007;1\$y\x1b\[\?2026;2\$y$/],
  ['kitty flags', '\x1b[>5u\x1b[>1u\x1b[<u\x1b[?u', /^\x1b\[\?5u$/],
  ['modifyOtherKeys, in both spellings', '\x1b[>4;2m\x1b[?4m\x1b[>4;?m', /^(\x1b\[>4;2m){2}$/],
  ['sizes', '\x1b[14t\x1b[16t\x1b[18t', /^\x1b\[4;80;160t\x1b\[6;16;8t\x1b\[8;5;20t$/],
  ["the screen's size", '\x1b[15t\x1b[19t', /^\x1b\[5;80;160t\x1b\[9;5;20t$/],
  [
    'a palette colour that the program set, and then reset',
    '\x1b]4;1;#102030;1;?\x07\x1b]104;1\x07\x1b]4;1;?\x07',
    /^\x1b\]4;1;rgb:1010\/2020\/3030\x1b\\\x1b\]4;1;rgb:cdcd\/0000\/0000\x1b\\$/,
  ],
  ['the palette', '\x1b]4;196;?\x07', /^\x1b\]4;196;rgb:ffff\/0000\/0000\x1b\\$/],
  ['a colour that the program set', '\x1b]11;#0d1117\x07\x1b]11;?\x07', /^\x1b\]11;rgb:0d0d\/1111\/1717\x1b\\$/],
  ['status reports', '\x1b]7501;?\x1b\\\x1b[c', /^\x1b\]7501;\?\x1b\\\x1b\[\?1;2c$/],
])('a query for %s is answered', (_, query, answer) => {
  const pane = emulator();
  let replies = '';
  pane.on('reply', (reply) => {
    replies += reply;
  });
  pane.write(query);
  expect(replies).toMatch(answer);
});

test('the cursor and mouse modes that xterm.js keeps to itself are followed', () => {
  const pane = emulator();
  pane.write('\x1b[?25l\x1b[6 q\x1b[?1002h\x1b[?1006h');
  expect(pane.screen().cursor).toMatchObject({ visible: false, shape: 6 });
  expect(pane.modes).toMatchObject({ mouse: 'drag', sgrMouse: true });
});

test("screen's way of setting the title prints nothing, wherever the output is split", () => {
  const output = 'a\x1bkvim\x1b\\k';
  for (let split = 0; split < output.length; split++) {
    const pane = emulator();
    pane.write(output.slice(0, split));
    pane.write(output.slice(split));
    expect([pane.text(), pane.screen().title]).toEqual(['ak', 'vim']);
  }
});
