import { expect, test } from 'vitest';
import { keyName } from '../../src/terminal/key-names.ts';
import { InputDecoder, MAX_PASTE_BYTES } from '../../src/tui/core/input/decoder.ts';
import { decode, key, mouse } from './terminal.js';

const names = (...steps) =>
  decode(...steps)
    .map((event) => (event.type === 'key' ? keyName(event) : event.type))
    .join(' ');
const paste = (text) => ({ type: 'paste', text });

test.each([
  ['Shift+Enter', '\x1b[13;2u\x1b[27;2;13~', 'S-Enter S-Enter'],
  ['the prefix', '\x02\x1b[98;5u\x1b[98;133u\x1b[27;5;98~', 'C-b C-b C-b C-b'],
  ['the prefix with Caps Lock, or repeating', '\x1b[98;69u\x1b[27;5;66~\x1b[98;5:2u', 'C-b C-b C-b'],
  ['releases and lone modifiers', '\x1b[98;5:3u\x1b[1;1:3A\x1b[3;1:3~\x1b[57442;5u\x1b[57360u', ''],
  ['control bytes', '\0\b\t\n\r\x1c\x1d\x1e\x1f\x7f', 'C-Space C-h Tab C-j Enter C-\\ C-] C-^ C-_ Backspace'],
  ['Alt as a prefix', '\x1bb\x1bB\x1b\r\x1b\x7f\x1b\x02\x1bé', 'M-b M-B M-Enter M-Backspace C-M-b M-é'],
  ['Alt with what opens a sequence', '\x1b]a\x1bPa\x1b_a\x1b[x\x1bOh', 'M-] a M-P a M-_ a M-[ x M-O h'],
  ['xterm', '\x1b[A\x1bOH\x1b[1;5D\x1b[3;3~\x1bOP\x1b[1;2R\x1b[24~\x1b[Z', 'Up Home C-Left M-Delete F1 S-F3 F12 S-Tab'],
  ['rxvt', '\x1b[a\x1bOd\x1b[7~\x1b[3$\x1b[5^\x1b[11~\x1b\x1b[D', 'S-Up C-Left Home S-Delete C-PageUp F1 M-Left'],
  ['the Linux console and screen', '\x1b[[A\x1b[[E\x1b[1~\x1b[4~', 'F1 F5 Home End'],
  ['keypads', '\x1bOq\x1bOk\x1bOM\x1b[57400;129u\x1b[57414u\x1b[57419u\x1b[57426u', '1 + Enter 1 Enter Up Delete'],
  ['kitty shifted keys', '\x1b[97:65;4u\x1b[97:65;6u\x1b[53:37;4u\x1b[37;2u\x1b[32;2u', 'M-A C-S-a M-% % S-Space'],
  ['modifyOtherKeys shifted keys', '\x1b[27;2;65~\x1b[27;6;65~\x1b[27;2;34~', 'A C-S-a "'],
  ['Ctrl under a Cyrillic layout', '\x1b[1089::99;5u', 'C-c'],
  ['Esc twice, and Esc before a report', '\x1b\x1b\x1b[<0;1;1M\x1b[27u', 'Escape Escape mouse Escape'],
  ['bytes that are not UTF-8', [0xc3, 0x61, 0xff, 0xed, 0xa0, 0x80, 0x62], 'a b'],
])('decodes %s', (_, bytes, expected) => {
  expect(names(bytes)).toBe(expected);
});

const REPLIES = [
  '\x1b]11;rgb:1e1e/1e1e/2e2e\x1b\\',
  '\x1b]10;rgb:ff/ff/ff\x07',
  '\x1b[?62;22c',
  '\x1b[?2026;2$y',
  '\x1b[?5u',
  '\x1b[0n',
  '\x1b[?997;1n',
  '\x1b[12;40R',
  '\x1b[1;1R',
  '\x1bP>|kitty(0.40)\x1b\\',
  '\x1b_Gi=1;OK\x1b\\',
];

test.each([
  ['\x1b[<0;120;40M', mouse('press', 'left', 119, 39)],
  ['\x1b[<18;1;1m', mouse('release', 'right', 0, 0, 4)],
  ['\x1b[<35;2;3M', mouse('move', 'none', 1, 2)],
  ['\x1b[<65;2;3M', mouse('press', 'wheelDown', 1, 2)],
  [[0x1b, 0x5b, 0x4d, 32, 232, 34], mouse('press', 'left', 199, 1)],
  ['\x1b[M#!!', mouse('release', 'none', 0, 0)],
  ['\x1b[O', { type: 'focus', focused: false }],
  ['中', key('中')],
  ['🌳', key('🌳')],
  ['\x1b[200~é\x1b[20\x1b[201~', paste('é\x1b[20')],
  ...REPLIES.map((sequence) => [sequence, { type: 'reply', sequence }]),
])('%j is decoded whole wherever reads 60 ms apart split it', (text, event) => {
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at++) {
    expect(decode(bytes.subarray(0, at), 60, bytes.subarray(at))).toEqual([event]);
  }
  expect(decode(...[...bytes].flatMap((byte) => [[byte], 60]))).toEqual([event]);
});

test('a lone Esc is given up after a tenth of a second', () => {
  expect(names('\x1b', 100, '[', 'A')).toBe('Escape [ A');
});

test('Esc and a key typed soon after it are two keys', () => {
  expect(names('\x1b', 40, 'j', '\x1b', 40, '\x02', '\x1b', 40, 'O', 40, 'A', '\x1b', 40, '\x1b[A')).toBe(
    'Escape j Escape C-b Escape O A Escape Up',
  );
});

test('half a report is dropped, and the keys after it are kept', () => {
  expect(names('\x1b[<0;12', 5000, 'a', '\x1b]11;rgb:', 5000, 'b', '\x1b]11;rgb\x03')).toBe('a b C-c');
});

test('a megabyte with newlines and the prefix is one paste', () => {
  const text = 'line é\n\x02\x1b[A'.repeat(90_000);
  const bytes = Buffer.from(`\x1b[200~${text}\x1b[201~x`);
  const reads = Array.from({ length: Math.ceil(bytes.length / 1021) }, (_, n) =>
    bytes.subarray(n * 1021, (n + 1) * 1021),
  );
  expect(decode(...reads)).toEqual([paste(text), key('x')]);
});

test('a paste at the cap arrives; one byte more is refused whole, with the reason', () => {
  const full = Buffer.alloc(MAX_PASTE_BYTES, 'a');
  expect(decode('\x1b[200~', full, '\x1b[201~')[0].text).toHaveLength(MAX_PASTE_BYTES);
  expect(decode('\x1b[200~', full, 'a\x1b[201~x')).toEqual([
    { type: 'pasteRefused', message: expect.stringContaining('16 MB') },
    key('x'),
  ]);
});

test('a paste that never ends is delivered, and typing works again', () => {
  expect(decode('\x1b[200~abc', 5000, 'x')).toEqual([paste('abc'), key('x')]);
});

test('the rest of a paste that stalled is still a paste', () => {
  expect(decode('\x1b[200~abc', 5000, 'y\r\x1b[201~x')).toEqual([paste('abc'), paste('y\r'), key('x')]);
  expect(decode('\x1b[200~abc', 5000, '\x1b[200~d\x1b[201~')).toEqual([paste('abc'), paste('d')]);
});

test.each([
  ['\x1b]52;', '\x07'],
  ['\x1b[', 'm'],
  ['\x1b\x1b[', 'm'],
])('an endless %j sequence takes bounded memory and types nothing', (opening, ending) => {
  const typed = [];
  const decoder = new InputDecoder((event) => event.key !== 'Escape' && typed.push(event));
  decoder.push(Buffer.from(opening));
  for (let read = 0; read < 50; read++) decoder.push(Buffer.alloc(65_536, '1'));
  expect(JSON.stringify(decoder).length).toBeLessThan(10_000);
  decoder.push(Buffer.from(`${ending}x`));
  expect(typed).toEqual([key('x')]);
});
