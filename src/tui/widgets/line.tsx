import { Box, Spacer } from 'ink';
import type { Rect } from '../../layout/rect.ts';
import { PLAIN, type Style } from '../../terminal/style.ts';
import type { Canvas, Handler } from '../core/compositor/canvas.ts';
import { layOut } from '../core/compositor/ink-panels.ts';
import { widthOf } from '../core/compositor/text.ts';
import type { Hint } from '../core/widget.ts';
import { Label, type LabelProps } from './label.tsx';

/** A piece of a line. Any text is safe here, since control characters are spelled out. */
export interface Span extends LabelProps {
  /** What a click on it does. */
  press?: Handler | undefined;
}

/** Takes the room that is left, so that the spans after it stand at the right edge. */
export const SPACER: Span = { text: '' };

/** One row of text. Falsy entries are left out, so that a span can be written `condition && { … }`. */
export type Line = (Span | false | null | undefined | '')[];

const spansOf = (line: Line): Span[] => line.filter((span) => !!span);

export const lineWidth = (line: Line): number =>
  spansOf(line).reduce((sum, { text, cols }) => sum + (cols ?? widthOf(text)), 0);

/** Keys and what they do, as the status line and the dialogs show them. */
export const hintLine = (hints: Hint[]): Line =>
  hints.flatMap(
    ([keys, does], index): Line => [
      { text: `${index > 0 ? '  ' : ''}${keys}`, tone: 'accent', bold: true },
      { text: ` ${does}`, tone: 'muted' },
    ],
  );

function Row({ spans }: { spans: (LabelProps | null)[] }) {
  return <Box>{spans.map((span, index) => (span ? <Label key={index} {...span} /> : <Spacer key={index} />))}</Box>;
}

/** Draws a line in the first row of `rect`. `restyle` changes the whole row, as a highlight does, with no new layout. */
export function drawLine(canvas: Canvas, rect: Rect, line: Line, restyle?: (style: Style) => Style): void {
  if (rect.cols < 1 || rect.rows < 1) return;
  const spans = spansOf(line);
  const place = { ...rect, rows: 1 };
  canvas.grid.fill(place, restyle?.(PLAIN));
  if (spans.length === 0) return;
  const { rows, labels } = layOut(Row, { spans: spans.map((span) => (span === SPACER ? null : span)) }, rect.cols);
  if (rows[0]) canvas.grid.row(rows[0], rect.x, rect.y, rect.cols, restyle);
  for (const [index, { press }] of spans.filter((span) => span !== SPACER).entries()) {
    const label = labels[index];
    if (press && label)
      canvas.button({ ...place, x: rect.x + label.x, cols: Math.min(label.cols, rect.cols - label.x) }, press);
  }
}
