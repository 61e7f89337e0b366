import { asciiProperties } from '../widths.ts';
import { type Core, HAS_EXTENDED, WIDTH_SHIFT } from './core.ts';

const NARROW = 1 << WIDTH_SHIFT;

/**
 * xterm asks a dozen questions of every character that it prints. Most output is ASCII in a simple style, so the run of
 * it that fits on the line goes straight into the cells, and xterm prints the rest.
 */
export function printAsciiQuickly({ _inputHandler: handler, _bufferService: service, coreService }: Core): void {
  const print = handler.print.bind(handler);
  handler.print = (codes, start, end) => {
    const { buffer } = service;
    const { fg, bg } = handler._curAttrData;
    const cells = buffer.lines.get(buffer.ybase + buffer.y)?._data;
    let at = buffer.x * 3;
    const special = bg & HAS_EXTENDED || handler._charsetService.charset || coreService.modes.insertMode;
    if (!cells || special || (at > 0 && (cells[at - 3] ?? 0) >>> WIDTH_SHIFT === 2)) return print(codes, start, end);
    let next = start;
    for (const last = Math.min(end, start + service.cols - buffer.x); next < last; next++, at += 3) {
      const code = codes[next] ?? 0;
      if (code >= 0x7f) break;
      cells[at] = code | NARROW;
      cells[at + 1] = fg;
      cells[at + 2] = bg;
    }
    // The run has overwritten half of a wide character. xterm clears the other half when it prints the last character
    // again.
    if (next > start && at < cells.length && cells[at] === 0) next--;
    if (next > start) handler._parser.precedingJoinState = asciiProperties(codes[next - 1] ?? 0);
    buffer.x += next - start;
    if (next < end) print(codes, next, end);
  };
}
