import xterm from '@xterm/headless';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { widths } from '../../src/panes/emulator/widths.ts';
import { coreOf } from '../../src/panes/emulator/xterm/core.ts';
import { printAsciiQuickly } from '../../src/panes/emulator/xterm/quick-print.ts';

const SIZE = { cols: 9, rows: 3 };
const TEXTS = [
  'a',
  'qx',
  '1 2 3',
  'longer than a line',
  '漢',
  '漢字漢字',
  'é',
  '\u0301',
  '\ufe0f',
  '👩',
  '\u200d',
  '🇫',
  '\x7f',
];
const CONTROLS = ['\r', '\n', '\b', '\t', '\x0e', '\x0f', '\x1b(0', '\x1b(B', '\x1b)0', '\x1b7', '\x1b8'];
const STYLES = ['0', '1;31', '48;2;1;2;3', '4:3', '24'].map((style) => `\x1b[${style}m`);
const MODES = ['4h', '4l', '?7l', '?7h', '?1049h', '?1049l', '2b', 'K', '2P', '1;2r'].map((mode) => `\x1b[${mode}`);
const LINKS = ['\x1b]8;;https://a.example\x07', '\x1b]8;;\x07'];

const piece = fc.oneof(
  { arbitrary: fc.constantFrom(...TEXTS), weight: 5 },
  { arbitrary: fc.integer({ min: 1, max: SIZE.cols }).map((column) => `\x1b[${column}G`), weight: 2 },
  { arbitrary: fc.constantFrom(...CONTROLS, ...STYLES, ...MODES, ...LINKS), weight: 2 },
);
const step = fc.oneof(
  { arbitrary: fc.array(piece, { maxLength: 8 }).map((pieces) => pieces.join('')), weight: 9 },
  { arbitrary: fc.integer({ min: 2, max: 12 }), weight: 1 },
);

/** Everything that printing changes, after each step: a write, or a resize to that many columns. */
function statesAfter(steps, prepare) {
  const terminal = new xterm.Terminal({ ...SIZE, scrollback: 2, allowProposedApi: true, logLevel: 'off' });
  terminal.unicode.register(widths);
  terminal.unicode.activeVersion = widths.version;
  const core = coreOf(terminal);
  prepare(core);
  return steps.map((one) => {
    if (typeof one === 'string') core._inputHandler.parse(one);
    else terminal.resize(one, SIZE.rows);
    const { x, y, ybase, lines } = core._bufferService.buffer;
    const all = Array.from({ length: ybase + SIZE.rows }, (_, index) => lines.get(index));
    const cells = all.map((line) => [line._data.join(), line._combined, line._extendedAttrs, line.isWrapped]);
    return JSON.stringify([x, y, cells, core._inputHandler._parser.precedingJoinState]);
  });
}

test('printing ASCII quickly leaves every cell as xterm.js itself would', () => {
  const holds = (steps) => {
    expect(statesAfter(steps, printAsciiQuickly)).toEqual(statesAfter(steps, () => {}));
  };
  fc.assert(fc.property(fc.array(step, { minLength: 4, maxLength: 12 }), holds), { seed: 1, numRuns: 500 });
});
