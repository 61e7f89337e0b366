// Finds the rows of an input prompt from the caret outwards. A transcript can imitate a prompt, but not own the caret.
import { continuesPrevious } from '../../terminal/packed-row.ts';
import type { Cursor } from '../../terminal/screen.ts';
import { INVERSE } from '../../terminal/style.ts';
import { isEdge, type Line, lastLines, unboxed } from './line.ts';

/** Where typed text may go. */
export interface Caret {
  x: number;
  y: number;
  /** False for a hidden cursor that merely rests there. */
  shown: boolean;
}

/** How far above a parked cursor a drawn caret is looked for: past a footer, or a list of completions. */
const DRAWN_CARET_ROWS = 16;

/** A bar that stands for the caret: the only block character among the words of a framed row. */
const BAR_CARET = /^\s*[│┃║][^▀-▟]*[^▀-▟│┃║][█-▏][^▀-▟]*[│┃║]$/;

/** Finds the one cell that is inverse, or has a background unlike both of its neighbours', or is a bar. */
function drawnCaret(line: Line | undefined): number {
  if (!line) return -1;
  if (BAR_CARET.test(line.text)) return line.cells.findIndex(({ text }) => /[█-▏]/.test(text));
  const standsOut = (x: number) => {
    const [before, own, after] = [x - 1, x, x + 1].map((column) => line.background(column));
    return own !== 0 && own !== before && before === after && !/[─-▟]/.test(line.cell(x).text);
  };
  const marked = line.cells.flatMap(({ text, style }, x) => (text && (style.fg & INVERSE || standsOut(x)) ? [x] : []));
  return marked.length === 1 ? (marked[0] ?? -1) : -1;
}

/** Yields the real cursor and then, if that is hidden below the frame, a caret that is drawn. */
export function* carets(lines: readonly Line[], { x, y, visible }: Cursor): Generator<Caret> {
  yield { x, y, shown: visible || drawnCaret(lines[y]) === x };
  if (visible) return;
  for (let row = y; row >= Math.max(0, y - DRAWN_CARET_ROWS); row--) {
    const column = drawnCaret(lines[row]);
    if (column >= 0) return yield { x: column, y: row, shown: true };
  }
}

export interface InputBox {
  /** The rows that hold text. */
  first: number;
  last: number;
  /** The rows with the frame. */
  top: number;
  bottom: number;
  /** The columns that hold text. */
  left: number;
  right: number;
  marker: string;
  /** Whether it has a frame or a background of its own. */
  framed: boolean;
}

const MARKER = /^ *(?:[>❯›»➜*!]|>>>|[\w.-]{1,20}>)(?= |$)/;
/** A marker that is further in than this counts only in a frame, as in a box that is centred. */
const MAX_MARKER_INDENT = 8;
const MAX_FOOTER_LINES = 4;
const BAR = /^ *┃/;
/** The bottom edge of a bar box. In a short pane, other text may cover the start of it. */
const BAR_FOOT = /^ *(╹|\S+)▀{3,}/;
/** How many of the bar's last rows may be covered by a long path that wraps over them. */
const MAX_COVERED_ROWS = 3;

/** A box drawn as a bar on the left, closed by a half-height foot. */
function barBox(lines: readonly Line[], caret: Caret): InputBox | undefined {
  const bar = BAR.exec(lines[caret.y]?.text ?? '')?.[0];
  if (!bar || caret.x <= bar.length) return undefined;
  const barred = (y: number) => lines[y]?.text.startsWith(bar);
  let end = caret.y;
  while (barred(end)) end++;
  const covered = lines.slice(end, end + MAX_COVERED_ROWS + 1).findIndex(({ text }) => !text || BAR_FOOT.test(text));
  const bottom = end + Math.max(0, covered);
  const right = BAR_FOOT.exec(lines[bottom]?.text ?? '')?.[0].length;
  if (!right) return undefined;
  const inside = (y: number) => lines[y]?.columns(bar.length, right).trim() ?? '';
  let [first, last] = [caret.y, caret.y];
  // A completion list above the box has a bar on both sides.
  while (barred(first - 1) && !inside(first - 1).endsWith('┃')) first--;
  const top = isEdge(lines[first - 1]?.text ?? '') ? first - 1 : first;
  if (!caret.shown && top === first) return undefined;
  while (first < caret.y && !inside(first)) first++;
  while (last + 1 < end && inside(last + 1)) last++;
  return { first, last, top, bottom, left: bar.length + 1, right, marker: '┃', framed: true };
}

function boxFrom(lines: readonly Line[], caret: Caret, first: number, marker: string): InputBox | undefined {
  const left = marker.length + 1;
  const background = lines[first]?.background(marker.length - 1);
  const continues = (y: number) => {
    const line = lines[y];
    if (!line || line.background(marker.length - 1) !== background) return false;
    return continuesPrevious(line.row) || !unboxed(line.text).slice(0, left).trim();
  };
  let end = first;
  while (continues(end + 1)) end++;
  if (end < caret.y || (caret.y === first && caret.x < left)) return undefined;
  const ruled = isEdge(lines[end + 1]?.text ?? '') && (first === 0 || isEdge(lines[first - 1]?.text ?? ''));
  const framed = ruled || Boolean(background);
  if (!ruled && (!caret.shown || marker.search(/\S/) > MAX_MARKER_INDENT)) return undefined;
  const hasText = (y: number) => unboxed(lines[y]?.text ?? '') !== '';
  let last = framed ? end : caret.y;
  while (last > caret.y && !hasText(last)) last--;
  const [top, bottom] = ruled ? [Math.max(0, first - 1), end + 1] : [first, last];
  const side = lines[first]?.cells.findLastIndex(({ text }) => text === '│') ?? -1;
  return { first, last, top, bottom, left, right: side > left ? side : Infinity, marker: marker.trim(), framed };
}

/** A box that starts with a marker such as `>`. The outermost one wins: a draft may hold markers of its own. */
function markerBox(lines: readonly Line[], caret: Caret, ownMarker: RegExp | undefined): InputBox | undefined {
  let found: InputBox | undefined;
  for (let y = caret.y; y >= 0; y--) {
    const line = lines[y];
    if (!line) break;
    const text = unboxed(line.text);
    const own = ownMarker?.exec(`${text} `);
    const marker = own?.index === 0 ? own[0].trimEnd() : MARKER.exec(text)?.[0];
    if (marker) found = boxFrom(lines, caret, y, marker) ?? found;
    if ((/^ ?\S/.test(text) || (found && isEdge(text))) && !continuesPrevious(line.row)) break;
  }
  return found;
}

export function findInputBox(lines: readonly Line[], caret: Caret, ownMarker?: RegExp): InputBox | undefined {
  return barBox(lines, caret) ?? markerBox(lines, caret, ownMarker);
}

/** Finds the last ruled box, if only a footer follows it. Some programs draw no caret while they are unfocused. */
export function caretlessBox(lines: readonly Line[], ownMarker?: RegExp, sign?: string): InputBox | undefined {
  const bottom = lines.findLastIndex(({ text }) => isEdge(text));
  const below = lastLines(lines.slice(bottom + 1), MAX_FOOTER_LINES + 1);
  if (bottom < 1 || below.length > MAX_FOOTER_LINES || below.some((text) => /^\s*[│┃]|[?:]$/.test(text)))
    return undefined;
  const caret = { x: Infinity, y: bottom - 1, shown: false };
  const text = unboxed(lines[caret.y]?.text ?? '');
  const learnt = sign && `${text.trimStart()} `.startsWith(`${sign} `);
  const marker = learnt ? text.slice(0, text.indexOf(sign) + sign.length) : undefined;
  return markerBox(lines, caret, ownMarker) ?? (marker ? boxFrom(lines, caret, caret.y, marker) : undefined);
}
