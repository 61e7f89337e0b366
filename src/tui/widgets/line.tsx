import { Box } from 'ink';
import type { Rect } from '../../layout/rect.ts';
import { PLAIN, type Style } from '../../terminal/style.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import type { Canvas, Handler } from '../core/compositor/canvas.ts';
import { layOut, noteBox } from '../core/compositor/ink-panels.ts';
import { shorten, widthOf } from '../core/compositor/text.ts';
import type { Hint } from '../core/widget.ts';
import type { LabelProps } from './label.tsx';
import { styleOf } from './theme.ts';

/** A piece of a line. Any text is safe here, since control characters are spelled out. */
export interface Span extends LabelProps {
  /** A fixed width, to which the text is padded or cut. */
  cols?: number | undefined;
  align?: 'right' | undefined;
  /** The names that it must still be told from when it is cut. */
  among?: readonly string[] | undefined;
  /** The row's highlight leaves it as it is, which a chart needs. */
  keepsStyle?: boolean | undefined;
  /** What a click on it does. */
  press?: Handler | undefined;
}

/** Takes the room that is left, so that the spans after it stand at the right edge. */
export const SPACER: Span = { text: '' };

/** One row of text. Falsy entries are left out, so that a span can be written `condition && { … }`. */
export type Line = (Span | false | null | undefined | '')[];

const spansOf = (line: Line): Span[] => line.filter((span) => !!span);

export const lineWidth = (line: Line): number =>
  spansOf(line).reduce((sum, { text, cols }) => sum + (cols ?? widthOf(visibleText(text))), 0);

/** Keys and what they do, as the status line and the dialogs show them. */
export const hintLine = (hints: Hint[]): Line =>
  hints.flatMap(
    ([keys, does], index): Line => [
      { text: `${index > 0 ? '  ' : ''}${keys}`, tone: 'accent', bold: true },
      { text: ` ${does}`, tone: 'muted' },
    ],
  );

/** Attempts at one task differ only in their names' last word, so a cut that makes two names equal keeps that word. */
export function shortenName(name: string, cols: number, among: readonly string[]): string {
  const cut = shorten(name, cols, 'end');
  if (!cut.endsWith('…') || !among.some((other) => other !== name && other.startsWith(cut.slice(0, -1)))) return cut;
  const ending = name.slice(name.lastIndexOf('-') + 1);
  const room = cols - widthOf(ending);
  return room > 1 ? shorten(name, room, 'end') + visibleText(ending) : shorten(name, cols, 'start');
}

function fitted({ text, cols, yields, among }: Span, room: number): string {
  if (among) return shortenName(text, room, among);
  return yields || cols ? shorten(text, room, yields === 'truncate-start' ? 'start' : 'end') : text;
}

const isRigid = (span: Span) => span !== SPACER && (!span.yields || span.cols !== undefined);

/** Neighbours that keep their widths share a box, and so does a span that gives way with the spacer after it. */
function groupsOf(spans: Span[]): Span[][] {
  const groups: Span[][] = [];
  for (const span of spans) {
    const last = groups.at(-1);
    if (last?.[0] && (isRigid(last[0]) ? isRigid(span) : span === SPACER)) last.push(span);
    else groups.push([span]);
  }
  return groups;
}

/** A box of a row. One with no width takes what is left, so rows of different lengths share their layout. */
interface Slot {
  cols?: number;
  shrinks?: boolean;
}

function slotsOf(groups: Span[][], cols: number): Slot[] {
  const restAreRigid = groups.slice(0, -1).every((group) => group.every(isRigid));
  return groups.map((group, index) => {
    if (group.includes(SPACER) || (restAreRigid && index === groups.length - 1)) return {};
    return { cols: Math.min(cols, lineWidth(group)), shrinks: !group.every(isRigid) };
  });
}

function Row({ slots }: { slots: Slot[] }) {
  return (
    <Box>
      {slots.map(({ cols, shrinks }, index) => (
        <Box
          key={index}
          ref={noteBox}
          width={cols ?? 0}
          flexGrow={cols === undefined ? 1 : 0}
          flexShrink={shrinks ? 1 : 0}
        />
      ))}
    </Box>
  );
}

/**
 * Draws a line in the first row of `rect`. `restyle` changes the whole row, as a highlight does.
 *
 * Ink lays out the row's boxes, and the text is then written into them. Passing a page of new text through Ink's own
 * output takes 20 to 200 ms, while a list has only a few shapes of row, which are laid out once.
 */
export function drawLine(canvas: Canvas, rect: Rect, line: Line, restyle = (style: Style) => style): void {
  if (rect.cols < 1 || rect.rows < 1) return;
  const { y } = rect;
  canvas.grid.fill({ ...rect, rows: 1 }, restyle(PLAIN));
  const groups = groupsOf(spansOf(line));
  for (const [index, box] of layOut(Row, { slots: slotsOf(groups, rect.cols) }, rect.cols).boxes.entries()) {
    let x = rect.x + box.x;
    const end = Math.min(x + box.cols, rect.x + rect.cols);
    for (const span of groups[index] ?? []) {
      const { text, tone = 'plain', bold, inverse, cols, align, keepsStyle, press } = span;
      const room = Math.min(cols ?? end - x, end - x);
      if (room < 1 || !text) {
        x += cols ?? 0;
        continue;
      }
      const shown = fitted(span, room);
      const indent = align ? room - widthOf(shown) : 0;
      const style = styleOf(tone, { bold, inverse });
      const used = canvas.text(x + indent, y, room, shown, keepsStyle ? style : restyle(style));
      if (press) canvas.button({ x, y, cols: cols === undefined ? used : room, rows: 1 }, press);
      x += cols ?? used;
    }
  }
}

/** Such as `+12 -3`, in the colours of a diff. It is empty if no line changed. */
export const lineCounts = ({ added, removed }: { added?: number | undefined; removed?: number | undefined }): Line =>
  added || removed
    ? [
        { text: `+${added}`, tone: 'good' },
        { text: ` -${removed}`, tone: 'bad' },
      ]
    : [];
