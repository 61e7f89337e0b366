import fc from 'fast-check';
import { expect, test } from 'vitest';
import { widthOf } from '../../src/tui/core/compositor/text.ts';
import { linesOfText, wrap } from '../../src/tui/features/review/document/line.ts';
import { Section } from '../../src/tui/features/review/document/section.ts';
import { Viewport } from '../../src/tui/features/review/document/viewport.ts';

const SEEDED = { seed: 5, numRuns: 200 };

test('wrapping loses nothing, and no row is too wide', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', ' ', '漢', 'e\u0301', '👍'), maxLength: 120, size: 'max' });
  const holds = (line, cols) => {
    const rows = wrap(line, cols).map(({ start, end }) => line.slice(start, end));
    expect(rows.join('')).toBe(line);
    for (const row of rows) expect(widthOf(row)).toBeLessThanOrEqual(cols);
  };
  fc.assert(fc.property(text, fc.integer({ min: 4, max: 40 }), holds), SEEDED);
});

test('characters that take no cell are spelt out', () => {
  expect(linesOfText('a\u200bb\u{e0041}\n')[0].text).toBe('a<U+200B>b<U+E0041>');
});

test('whatever is pressed, the cursor stays on screen and the screen stays full', () => {
  const moves = [
    (view) => view.move(1),
    (view) => view.move(-1),
    (view) => view.page(0.5),
    (view) => view.page(-0.9),
    (view) => view.scroll(3),
    (view) => view.scroll(-3),
    (view) => view.fit({ ...view.layout, cols: view.layout.cols === 20 ? 60 : 20 }, view.height),
  ];
  const sizes = fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1, maxLength: 4 });
  const holds = (lineCounts, height, pressed) => {
    const view = new Viewport();
    const whole = (count) => linesOfText('some words that are long enough to wrap\n'.repeat(count));
    view.replace(lineCounts.map((count, index) => Object.assign(new Section(`f${index}`), { whole: whole(count) })));
    view.fit(view.layout, height);
    for (const index of pressed) {
      moves[index](view);
      const rows = lineCounts.reduce((sum, _, section) => sum + view.rowsOf(section).length, -1);
      expect(view.visible()[view.screenRow()]).toEqual(view.cursor);
      expect(view.visible()).toHaveLength(Math.min(height, rows));
    }
  };
  const pressed = fc.array(fc.nat(moves.length - 1), { maxLength: 40, size: 'max' });
  fc.assert(fc.property(sizes, fc.integer({ min: 1, max: 25 }), pressed, holds), SEEDED);
});
