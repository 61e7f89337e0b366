// Workarounds for terminals that draw a glyph at another width, or cannot draw it.
import type { Glyph } from '../../../terminal/packed-row.ts';

/**
 * The most cells that some terminal may draw a glyph in, or 0 if they all agree with us.
 * They differ over emoji, over clusters, and over whatever is newer than their Unicode tables.
 */
export function widestDrawing(glyph: Glyph): number {
  if (typeof glyph === 'string') return 2 * [...glyph].length;
  const agreed =
    glyph < 0x2300 ||
    (glyph >= 0x2500 && glyph <= 0x25fc) ||
    (glyph >= 0x2800 && glyph <= 0x28ff) ||
    (glyph >= 0x3041 && glyph <= 0x3096) ||
    (glyph >= 0x30a0 && glyph <= 0x30ff) ||
    (glyph >= 0x4e00 && glyph <= 0x9fa5) ||
    (glyph >= 0xac00 && glyph <= 0xd7a3);
  return agreed ? 0 : 2;
}

const LOOKALIKES: Record<string, string> = {
  '-': '─╌–—−',
  '=': '━═',
  '|': '│╎▏',
  '#': '┃║▌█■',
  '*': '●•✻',
  '!': '◆⚠',
  o: '○',
  '.': '·…◌⋯',
  '+': '✓',
  x: '✗',
  '~': '◇↪',
  '>': '›→▸❯»',
  '<': '‹←«',
  '^': '↑',
  v: '↓▾',
};
const ASCII = new Map(Object.entries(LOOKALIKES).flatMap(([plain, fancy]) => [...fancy].map((one) => [one, plain])));

/** A stand-in for a terminal that does not speak UTF-8. */
export function asciiFor(text: string, width: number): string {
  const unaccented = /^[ -~]/.exec(text.normalize('NFD'))?.[0];
  return (ASCII.get(text) ?? unaccented ?? (/^[\u2500-\u257f]/.test(text) ? '+' : '?')).padEnd(width);
}
