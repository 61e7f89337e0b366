// What is let through from another machine's host, without a host or a link.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { backOffMs } from '../../src/client/machines/machine.ts';
import { takeTarget } from '../../src/client/machines/target.ts';
import { Emulator } from '../../src/panes/emulator/emulator.ts';
import { Inspector } from '../../src/protocol/replies/inspector.ts';
import { DrawingFilter, onlyStyles } from '../../src/terminal/drawing.ts';
import { joinRows, RowPacker } from '../../src/terminal/packed-row.ts';

const NO_BYTES = Buffer.alloc(0);
const HOUR_MS = 3_600_000;

function replyTo(method, result, inspector = new Inspector('box')) {
  inspector.sending({ id: 1, method, params: {} });
  return inspector.receiving({ id: 1, result }, NO_BYTES).result;
}

function rowOf(...glyphs) {
  const packer = new RowPacker();
  packer.begin(false);
  for (const glyph of glyphs) packer.cell(glyph, 1);
  return Buffer.from(packer.peek());
}

function paint(inspector, rows, update = {}) {
  const cursor = { x: 0, y: 0, visible: true, shape: 0 };
  const screen = { pane: '%1', cols: 80, height: 24, changed: [0], cursor, title: '', alternate: false, mouse: 'off' };
  const data = { screens: [{ ...screen, colours: {}, ...update }], confirm: false };
  return inspector.receiving({ event: 'paint', data }, joinRows(rows));
}

test('a frame is refused unless its rows are whole, printable and within their screen', () => {
  const painting = (rows, update) => () => paint(new Inspector('box'), rows, update);
  expect(painting([rowOf(0x61, 0x4e16, 'e\u0301')])()).toMatchObject({ event: 'paint' });
  for (const row of [
    rowOf(0x9b),
    rowOf('a\x1b[2J'),
    rowOf(0x110000),
    Buffer.from([0, 4, 0x1b, 0, 0]),
    Buffer.from([0, 0x9b]),
  ])
    expect(painting([row])).toThrow('control character');
  expect(painting([Buffer.from([0, 1, 2])])).toThrow();
  expect(painting([])).toThrow('lacks rows');
  expect(painting([rowOf()], { changed: [24] })).toThrow('outside');
  expect(painting([rowOf()], { height: 1e9 })).toThrow();
  expect(painting([rowOf()], { cursor: { x: 0, y: 0, visible: true, shape: '0 q\x1b[2J' } })).toThrow();
});

test('nothing that a program prints makes its screen fail the check', () => {
  const sequences = [
    '\x1b[',
    '\x1b]8;;x\x07',
    '\x1b]2;',
    '\x1b]10;#fff',
    '\x1b(0',
    '\x1b[99 q',
    '\x1b[3b',
    '\x1b#8',
    '\r\n',
    'H',
  ];
  const characters = ['\0', '\x07', '\x7f', '\x85', '\x9b', '\u0301', '\u200d', '\u202e', '世', '😀', '\ud800'];
  const output = fc.array(fc.oneof(fc.constantFrom(...sequences, ...characters), fc.string({ unit: 'binary-ascii' })), {
    size: 'medium',
  });
  const passes = (pieces) => {
    const emulator = new Emulator({ cols: 12, rows: 4, historyLines: 0 });
    emulator.write(Buffer.from(pieces.join('')));
    const { rows, ...screen } = emulator.screen();
    const update = JSON.parse(JSON.stringify({ ...screen, height: 4, changed: [0, 1, 2, 3] }));
    expect(paint(new Inspector('box'), rows, update)).toMatchObject({ event: 'paint' });
  };
  fc.assert(fc.property(output, passes), { seed: 1, numRuns: 50 });
});

test('frames cannot add up without end, nor alerts come without end', () => {
  const inspector = new Inspector('box');
  expect(() => {
    for (let pane = 0; pane < 1000; pane++) paint(inspector, [rowOf()], { pane: `%${pane}` });
  }).toThrow('too large');
  const bells = Array.from({ length: 1000 }, () => inspector.receiving({ event: 'bell', data: {} }, NO_BYTES));
  expect(bells.filter(Boolean).length).toBeLessThan(500);
});

test('a reply must be to a request, and keeps only the fields that are known', () => {
  expect(() => new Inspector('box').receiving({ id: 5, result: 1 }, NO_BYTES)).toThrow('nothing that was asked');
  expect(replyTo('check.send', { pane: 'fix', run: 'this' })).toEqual({ pane: 'fix' });
  expect(replyTo('pane.mark', { anything: 1 })).toBeUndefined();
  expect(() => replyTo('popup.open', 'many')).toThrow();
  expect(() => replyTo('pane.upload', '/tmp/a\rrm -rf ~')).toThrow();
  expect(() => replyTo('client.settings', {})).toThrow('not for another machine');
});

test("times cross into the other machine's clock and back", () => {
  const inspector = new Inspector('box');
  const now = Date.now();
  inspector.setClock(now + HOUR_MS);
  const queued = { id: '1', pane: 'fix', paneId: '%1', status: 'queued', reason: null, text: '', at: now + HOUR_MS };
  expect(Math.round((replyTo('prompt.list', [queued], inspector)[0].at - now) / 60_000)).toBe(0);
  const { params } = inspector.sending({ id: 2, method: 'timeline.read', params: { since: now } });
  expect(Math.round((params.since - now) / 60_000)).toBe(60);
});

test('a relayed program can draw and nothing else, however its output is cut up', () => {
  const drawing = ['text é', '\r\n', '\x1b[1;31m', '\x1b[2;3H', '\x1b[?1049h', '\x1b(0'];
  const others = [
    '\x1b]52;c;aGk=\x07',
    '\x1b]2;title\x1b\\',
    '\x1bP$qm\x1b\\',
    '\x1b[6n',
    '\x1b[21t',
    '\x1b[3J',
    '\x1bc',
    '\x9b',
    '\x05',
    '\x1b[?1003h',
  ];
  const pieces = fc.array(fc.constantFrom(...drawing, ...others));
  const holds = (chosen, size) => {
    const [filter, bytes] = [new DrawingFilter('screen'), Buffer.from(chosen.join(''))];
    let shown = '';
    for (let at = 0; at < bytes.length; at += size) shown += filter.push(bytes.subarray(at, at + size));
    expect(shown).toBe(chosen.filter((piece) => drawing.includes(piece)).join(''));
    expect(filter.end().includes('\x1b[?1049l')).toBe(chosen.includes('\x1b[?1049h'));
  };
  fc.assert(fc.property(pieces, fc.integer({ min: 1, max: 20 }), holds), { seed: 1 });
  expect(new DrawingFilter('log').push(Buffer.from('\x1b[32mok\x1b[2A\n'))).toBe('\x1b[32mok\n');
  expect(onlyStyles('\x1b[31mred\x1b[2J')).toBe('\x1b[31mred^[[2J');
});

test('waits double up to a limit, and are long after a refused login', () => {
  expect([1, 2, 3, 50].map((failures) => backOffMs(failures, 'link', 0))).toEqual([250, 500, 1000, 15_000]);
  expect([1, 50].map((failures) => backOffMs(failures, 'login', 0))).toEqual([15_000, 120_000]);
});

test('--on is read only before the command', () => {
  expect(takeTarget(['--on', 'box:/a:b', 'ls'])).toEqual({ target: { name: 'box', directory: '/a:b' }, words: ['ls'] });
  expect(takeTarget(['zoom', '--on']).target).toBeUndefined();
  expect(() => takeTarget(['--on', '--json'])).toThrow('needs a machine');
});
