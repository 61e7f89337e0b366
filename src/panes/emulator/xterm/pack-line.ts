import type { RowPacker } from '../../../protocol/packed-row.ts';
import { COLOUR_MODE, COLOUR_RGB, INVERSE, UNDERLINE } from '../../../protocol/style.ts';
import { CODE_POINT, type Core, HAS_EXTENDED, IS_CLUSTER, type Line, PROTECTED, WIDTH_SHIFT } from './core.ts';

const SHAPE_AND_COLOUR = 0x1fffffff;
const MAX_CLUSTER_LENGTH = 64;

export function packLine(packer: RowPacker, line: Line | undefined, links: Core['_oscLinkService']): void {
  packer.begin(line?.isWrapped ?? false);
  if (!line) return;
  const cells = line._data;
  const end = endOfUsed(cells, line.length);
  let lastFg = 0;
  let lastBg = 0;
  for (let at = 0; at < end; at += 3) {
    const content = cells[at] ?? 0;
    const width = content >>> WIDTH_SHIFT;
    const fg = (cells[at + 1] ?? 0) | 0;
    const bg = (cells[at + 2] ?? 0) | 0;
    if (fg !== lastFg || bg !== lastBg || bg & HAS_EXTENDED) {
      const extended = bg & HAS_EXTENDED ? line._extendedAttrs[at / 3] : undefined;
      const underline = extended && fg & UNDERLINE ? extended._ext & SHAPE_AND_COLOUR : 0;
      const link = extended?.urlId ? (links.getLinkData(extended.urlId)?.uri ?? '') : '';
      packer.style(tidy(fg), tidy(bg) & ~(HAS_EXTENDED | PROTECTED), tidy(underline), link);
      lastFg = fg;
      lastBg = bg;
    }
    // A mark with nothing to join has a cell of its own here, but would take none on the user's terminal.
    if (width === 0) packer.cell(0x20, 1);
    else packer.cell(content & IS_CLUSTER ? clusterAt(line, at / 3) : content & CODE_POINT, width);
    if (width === 2) at += 3;
  }
}

/** Also cuts xterm's own copy, which endless combining marks would grow without limit. */
function clusterAt({ _combined: clusters }: Line, column: number): string {
  const cluster = clusters[column] ?? ' ';
  if (cluster.length <= MAX_CLUSTER_LENGTH) return cluster;
  clusters[column] = cluster.slice(0, MAX_CLUSTER_LENGTH);
  return clusters[column];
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
