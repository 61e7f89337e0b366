import fc from 'fast-check';
import { expect, test } from 'vitest';
import { replayScreen, ScreenRecorder } from '../../src/host/core/handover/screen-record.ts';
import { Emulator } from '../../src/panes/emulator/emulator.ts';
import { MessageReader } from '../../src/protocol/wire.ts';
import { rowAnsi } from '../../src/terminal/sgr.ts';

const PIECES = [
  ...[
    'text',
    ' ',
    '\r\n',
    '\r\n\r\n\r\n',
    'x'.repeat(19),
    'y'.repeat(45),
    '\t',
    '\b',
    '漢字',
    'é',
    '🌲',
    'lqk',
    '\x0e',
    '\x0f',
  ],
  ...[
    '[1;31m',
    '[0m',
    '[4:3m',
    '[48;2;1;2;3m',
    '[K',
    '[2J',
    '[H',
    '[3;7H',
    '[2;5r',
    '[r',
    '[2S',
    '[L',
    '[4h',
    '[4l',
    '[3g',
  ]
    .concat(['7', '8', 'M', 'H', '=', '(0', '(B', ')0', '[5 q', '[>1u', '[<u', '[>4;2m', '[22t', '[23t', '[20h'])
    .concat([']2;a title\x07', ']11;#102030\x1b\\', ']8;;http://a.test\x1b\\link\x1b]8;;\x1b\\', ']133;A\x07'])
    .concat([1, 6, 7, 25, 1002, 1004, 1006, 1007, 1049, 2004].flatMap((mode) => [`[?${mode}h`, `[?${mode}l`]))
    .map((sequence) => `\x1b${sequence}`),
];

const fresh = () => new Emulator({ cols: 20, rows: 6, historyLines: 1000 });

function observe(emulator) {
  const text = (rows) => rows.map((row) => `${row[0]}${rowAnsi(row)}`);
  const { rows, ...screen } = emulator.screen();
  return { ...screen, rows: text(rows), history: text(emulator.history()), modes: emulator.modes };
}

test('a terminal that is handed over at any byte goes on exactly as one that is not', () => {
  const output = fc.array(fc.constantFrom(...PIECES), { minLength: 20, maxLength: 150, size: 'max' });
  const property = fc.property(output, fc.nat(), (pieces, at) => {
    const bytes = Buffer.from(`${'old\r\n'.repeat(70)}${pieces.join('')}`);
    const cut = 350 + (at % (bytes.length - 350));
    const [first, second] = [fresh(), fresh()];
    first.write(bytes.subarray(0, cut));
    const { snapshot, history } = first.snapshot('all');
    second.restore(JSON.parse(JSON.stringify(snapshot)), history);
    expect(observe(second)).toEqual(observe(first));
    for (const emulator of [first, second]) emulator.write(bytes.subarray(cut));
    expect(observe(second)).toEqual(observe(first));
  });
  fc.assert(property, { seed: 20, numRuns: 100, endOnFailure: true });
});

test('a full screen that has been made narrower is handed over with what is out of sight', () => {
  const [first, second] = [fresh(), fresh()];
  first.write('\x1b[?1049habcdefghijklmnopqrs\r\nshort');
  first.resize(10, 6);
  const { snapshot, history } = first.snapshot('all');
  second.restore(snapshot, history);
  expect(observe(second)).toEqual(observe(first));
  for (const emulator of [first, second]) emulator.resize(20, 6);
  expect(observe(second).rows[0]).toContain('abcdefghijklmnopqrs');
});

test("a screen's record is whole at every moment, in a flood too", () => {
  const emulator = fresh();
  let record = [];
  const recorder = new ScreenRecorder('screen', emulator, (encoded) => {
    const [entry] = new MessageReader().push(encoded);
    record = entry.message.snapshot ? [entry] : [...record, entry];
  });
  const replayed = () => {
    const copy = fresh();
    replayScreen(copy, record);
    return observe(copy);
  };
  recorder.renew();
  emulator.write('a line that is long enough to wrap\r\n');
  emulator.resize(30, 4);
  emulator.write('\x1b[1mmore');
  expect(replayed()).toEqual(observe(emulator));
  for (let piece = 0; piece < 4; piece++) {
    emulator.write(`${'\0'.repeat(300_000)}flood ${piece}\r\n`);
    expect(replayed()).toEqual(observe(emulator));
  }
});
