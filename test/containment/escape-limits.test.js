import { expect, test } from 'vitest';
import { Emulator } from '../../src/panes/emulator/emulator.ts';
import { forEachCell, rowText } from '../../src/terminal/packed-row.ts';

function after(output, piece = 8192) {
  const emulator = new Emulator({ cols: 80, rows: 24, historyLines: 10_000 });
  const [replies, copies] = [[], []];
  emulator.on('reply', (reply) => replies.push(reply)).on('copy', (text) => copies.push(text));
  const bytes = Buffer.from(output);
  for (let at = 0; at < bytes.length; at += piece) emulator.write(bytes.subarray(at, at + piece));
  const { title, rows } = emulator.screen();
  const text = rows.map((row) => rowText(row)).join('\n');
  return { title, text, rows, history: emulator.history(), replies, copies };
}

const link = (uri, text) => `\x1b]8;;${uri}\x07${text}\x1b]8;;\x07`;
const sizeOf = (rows) => rows.reduce((size, row) => size + row.length, 0);

function linksIn(row) {
  const links = [];
  forEachCell(row, (_glyph, _width, style) => links.push(style.link));
  return links;
}

test.for([...'bLMSTIZ@PX'])('CSI %s with a count of two billion ends', (final) => {
  expect(after(`x\x1b[2147483647${final}\r\nstill here`).text).toContain('still here');
});

test('a long title is cut, and a sequence over the limit is dropped whole', () => {
  expect(after(`\x1b]0;${'a'.repeat(600)}\x07`).title).toHaveLength(512);
  const { title, text } = after(`\x1b]0;kept\x07\x1b]0;${'0;'.repeat(20_000)}\x07next`);
  expect([title, text.trim()]).toEqual(['kept', 'next']);
});

test('a DCS over the limit is dropped whole, and the next one is answered', () => {
  const { replies, text } = after(`\x1bP+q544e;${'0'.repeat(20_000)}\x1b\\\x1bP+q436f\x1b\\next`);
  expect([replies, text.trim()]).toEqual([['\x1bP1+r436f=323536\x1b\\'], 'next']);
});

test.for([
  ['an APC', `\x1b_${'a'.repeat(100_000)}\x1b\\`],
  ['a PM', `\x1b^${'a'.repeat(100_000)}\x1b\\`],
  ['an SOS', `\x1bX${'a'.repeat(100_000)}\x1b\\`],
  ['a list of parameters', `\x1b[${'1;2:'.repeat(25_000)}m`],
])('%s of 100 KB shows nothing', ([, sequence]) => {
  expect(after(`${sequence}next`).text.trim()).toBe('next');
});

test('a copy arrives whole in any pieces, and one that is too large, cancelled or a read does not', () => {
  const copy = (text, end = '\x07') => `\x1b]52;c;${Buffer.from(text).toString('base64')}${end}`;
  const texts = ['é', 'größer', '日本語?>~'];
  for (const piece of [1, 3, 100]) expect(after(texts.map((text) => copy(text)).join(''), piece).copies).toEqual(texts);
  const [fits, tooLarge] = ['x'.repeat(3_000_000), 'x'.repeat(3_200_000)];
  const { copies, replies } = after(`${copy(fits)}${copy(tooLarge)}${copy('no', '\x18')}\x1b]52;c;?\x07${copy('yes')}`);
  expect([copies.map((text) => text.length), replies]).toEqual([[fits.length, 3], []]);
});

test('a cell keeps its first 31 marks, and a repeat copies no more', () => {
  const cell = `e${'\u0301'.repeat(31)}`;
  expect(after(`e${'\u0301'.repeat(100_000)}\x1b[2bx`).text.trim()).toBe(`${cell.repeat(3)}x`);
});

test('history full of long clusters keeps every letter, and sheds marks', () => {
  const { history } = after(`e${'\u20d0'.repeat(31)}\x1b[79b\r\n`.repeat(1000));
  expect(history.map((row) => rowText(row).replaceAll('\u20d0', ''))).toEqual(Array(977).fill('e'.repeat(80)));
  expect(sizeOf(history)).toBeLessThan(2 * 2 ** 20);
});

test('a long link that is left open costs history little, and no text', () => {
  const { history } = after(link(`https://example.com/${'a'.repeat(4000)}`, 'x\r\n'.repeat(5000)));
  expect(history.map(rowText)).toEqual(Array(4977).fill('x'));
  expect(sizeOf(history)).toBeLessThan(2 * 2 ** 20);
});

test('history keeps an ordinary link on each of its lines', () => {
  const uris = Array.from({ length: 10_000 }, (_, index) => `file://host/${'folder/'.repeat(12)}${index}`);
  const { history } = after(uris.map((uri) => `${link(uri, 'x')}\r\n`).join(''));
  expect(history.flatMap(linksIn)).toEqual(uris.slice(0, history.length));
});

test('when long links pile up, the oldest become plain text', () => {
  const uri = (index) => `https://example.com/${index}/${'a'.repeat(4000)}`;
  const overwritten = Array.from({ length: 200 }, (_, index) => `\r${link(uri(index), 'y')}`);
  const { rows } = after(`${link(uri('first'), 'x')}\r\n${overwritten.join('')}`);
  expect(rows.slice(0, 2).map(linksIn)).toEqual([[''], [uri(199)]]);
});

test('a row of many long links keeps the first, and all of its text', () => {
  const uris = Array.from({ length: 80 }, (_, index) => `https://example.com/${index}/${'a'.repeat(4000)}`);
  const { rows } = after(uris.map((uri) => link(uri, 'x')).join(''));
  expect(linksIn(rows[0])).toEqual([...uris.slice(0, 2), ...Array(78).fill('')]);
});

test('the stacks of titles and keyboard modes forget their oldest entries', () => {
  const titles = Array.from({ length: 100 }, (_, index) => `\x1b]2;${index}\x07\x1b[22t`).join('');
  expect(after(`${titles}${'\x1b[23t'.repeat(100)}`).title).toBe('90');
  expect(after(`${'\x1b[>1u'.repeat(100)}\x1b[<16u\x1b[?u`).replies).toEqual(['\x1b[?0u']);
});
