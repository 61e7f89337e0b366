import type { RowPacker } from '../../../terminal/packed-row.ts';
import { COLOUR_MODE, COLOUR_RGB, INVERSE, UNDERLINE } from '../../../terminal/style.ts';
import { CODE_POINT, HAS_EXTENDED, IS_CLUSTER, type Line, PROTECTED, WIDTH_SHIFT } from './core.ts';
import type { Link, Links } from './links.ts';

const SHAPE_AND_COLOUR = 0x1fffffff;
/** A letter with two marks is ordinary text in many scripts. */
const SHORT_CLUSTER = 3;
const NARROW = 1 << WIDTH_SHIFT;

/**
 * A link, or a long cluster, can make one cell cost hundreds of bytes. Together they get `allowance` bytes, after which
 * links become plain text and clusters lose their marks. Returns how much of it was spent.
 */
export function packLine(packer: RowPacker, line: Line | undefined, links: Links, allowance: number): number {
  packer.begin(line?.isWrapped ?? false);
  if (!line) return 0;
  const cells = line._data;
  const end = endOfUsed(cells, line.length);
  let lastFg = 0;
  let lastBg = 0;
  let lastLink: Link | undefined;
  let left = allowance;
  for (let at = 0; at < end; at += 3) {
    const content = cells[at] ?? 0;
    const width = content >>> WIDTH_SHIFT;
    const fg = (cells[at + 1] ?? 0) | 0;
    const bg = (cells[at + 2] ?? 0) | 0;
    if (fg !== lastFg || bg !== lastBg || bg & HAS_EXTENDED) {
      const extended = bg & HAS_EXTENDED ? line._extendedAttrs[at / 3] : undefined;
      const underline = extended && fg & UNDERLINE ? extended._ext & SHAPE_AND_COLOUR : 0;
      const link = extended?.urlId ? links.get(extended.urlId) : undefined;
      if (link !== lastLink) {
        lastLink = link && link.bytes <= left ? link : undefined;
        left -= lastLink?.bytes ?? 0;
      }
      packer.style(tidy(fg), tidy(bg) & ~(HAS_EXTENDED | PROTECTED), tidy(underline), lastLink?.uri ?? '');
      lastFg = fg;
      lastBg = bg;
    }
    // A mark with nothing to join has a cell of its own here, but would take none on the user's terminal.
    if (width === 0) packer.cell(0x20, 1);
    else if (content & IS_CLUSTER) {
      const cluster = line._combined[at / 3] ?? ' ';
      const cost = cluster.length > SHORT_CLUSTER ? Buffer.byteLength(cluster) : 0;
      packer.cell(cost <= left ? cluster : (cluster.codePointAt(0) ?? 0x20), width);
      if (cost <= left) left -= cost;
    } else packer.cell(content & CODE_POINT, width);
    if (width === 2) at += 3;
    else if (!(bg & HAS_EXTENDED)) at = packer.asciiRun(cells, at + 3, end, NARROW) - 3;
  }
  return allowance - left;
}

/** xterm leaves the bits of an earlier true colour behind in a palette or default one. */
function tidy(word: number): number {
  const mode = word & COLOUR_MODE;
  return mode === COLOUR_RGB ? word : word & ~(mode ? 0xffff00 : 0xffffff);
}

/** Where the cells that show something end. */
function endOfUsed(cells: Uint32Array, length: number): number {
  for (let at = (length - 1) * 3; at >= 0; at -= 3) {
    const glyph = (cells[at] ?? 0) & (CODE_POINT | IS_CLUSTER);
    if (glyph | ((cells[at + 1] ?? 0) & INVERSE) | ((cells[at + 2] ?? 0) & COLOUR_MODE)) return at + 3;
  }
  return 0;
}
