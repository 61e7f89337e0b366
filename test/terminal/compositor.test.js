import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Emulator } from '../../src/panes/emulator/emulator.ts';
import * as S from '../../src/terminal/style.ts';
import { Grid } from '../../src/tui/core/compositor/grid.ts';
import { Writer } from '../../src/tui/core/compositor/writer.ts';
import { cellAt, newTerminal } from '../support/screen.js';

const SIZE = { cols: 24, rows: 4 };
const GLYPHS = [
  [0x20, 1],
  [0x61, 1],
  [0x7e, 1],
  [0xe9, 1],
  [0x2502, 1],
  [0x273b, 1],
  ['e\u0301', 1],
  [0x4e2d, 2],
  [0x2705, 2],
  ['⚠️', 2],
  ['👨‍👩‍👧', 2],
];

const colour = fc.constantFrom(0, 0, S.COLOUR_16 | 1, S.COLOUR_16 | 12, S.COLOUR_256 | 200, S.COLOUR_RGB | 0x102030);
const flags = (...all) => fc.subarray(all).map((some) => some.reduce((word, flag) => word | flag, 0));
const underline = fc.constantFrom(
  0,
  0,
  3 << S.UNDERLINE_SHAPE_SHIFT,
  (4 << S.UNDERLINE_SHAPE_SHIFT) | S.COLOUR_RGB | 0xff0000,
);
const fancy = fc
  .tuple(
    colour,
    colour,
    flags(S.BOLD, S.INVERSE, S.STRIKETHROUGH),
    flags(S.DIM, S.ITALIC),
    underline,
    fc.constantFrom('', '', 'https://a.example'),
  )
  .map(([fg, bg, fgFlags, bgFlags, underline, link]) => ({
    fg: fg | fgFlags | (underline ? S.UNDERLINE : 0),
    bg: bg | bgFlags,
    underline,
    link,
  }));
const point = { x: fc.nat(SIZE.cols - 1), y: fc.nat(SIZE.rows - 1) };
const stroke = fc.record({
  ...point,
  glyph: fc.constantFrom(...GLYPHS),
  length: fc.integer({ min: 1, max: 14 }),
  style: fc.oneof(fc.constant(S.PLAIN), fancy),
});
const frame = fc.record({
  strokes: fc.array(stroke, { maxLength: 6 }),
  cursor: fc.record({ ...point, visible: fc.constant(true), shape: fc.nat(6) }),
});
const frames = fc.array(frame, { minLength: 1, maxLength: 8 });

function* output(list, grid) {
  const writer = new Writer({ depth: 'true', utf8: true });
  for (const { strokes, cursor } of list) {
    for (const {
      x,
      y,
      glyph: [glyph, width],
      length,
      style,
    } of strokes) {
      for (let index = 0; index < length; index++) grid.put(x + index * width, y, glyph, width, style);
    }
    grid.cursor = cursor;
    yield `\x1b[?7l${writer.frame(grid)}`;
  }
}

const contentOf = (grid) =>
  Array.from({ length: grid.cols * grid.rows }, (_, cell) => [grid.glyphAt(cell * 5), grid.styleAt(cell * 5)]);

test("after any frames, the writer's output replayed in an emulator is the grid", () => {
  const holds = (list) => {
    const grid = new Grid(SIZE);
    const terminal = new Emulator(SIZE);
    for (const bytes of output(list, grid)) terminal.write(bytes);
    const replayed = new Grid(SIZE);
    for (const [y, row] of terminal.screen().rows.entries()) replayed.row(row, 0, y, SIZE.cols);
    expect(contentOf(replayed)).toEqual(contentOf(grid));
    expect(terminal.screen().cursor).toEqual(grid.cursor);
  };
  fc.assert(fc.property(frames, holds), { seed: 1, numRuns: 300 });
});

test('in a terminal that disagrees about widths, every other cell is still right', async () => {
  const holds = async (list) => {
    const grid = new Grid(SIZE);
    const terminal = newTerminal(SIZE.cols, SIZE.rows);
    await new Promise((done) => terminal.write([...output(list, grid)].join(''), done));
    for (const [cell, [glyph]] of contentOf(grid).entries()) {
      const shown = cellAt(terminal, cell % SIZE.cols, Math.floor(cell / SIZE.cols)).getChars() || ' ';
      if ([0x20, 0x61, 0x2502, 0x4e2d].includes(glyph)) expect(shown).toBe(String.fromCodePoint(glyph));
    }
  };
  await fc.assert(fc.asyncProperty(frames, holds), { seed: 2, numRuns: 200 });
});

test('a frame with no change is no bytes', () => {
  const grid = new Grid(SIZE);
  const writer = new Writer({ depth: 'true', utf8: true });
  grid.put(1, 1, 0x61, 1, S.PLAIN);
  expect(writer.frame(grid)).toMatch(/^\x1b\[\?2026h.*a\x1b\[\?2026l$/);
  grid.put(1, 1, 0x61, 1, S.PLAIN);
  expect(writer.frame(grid)).toBe('');
});
