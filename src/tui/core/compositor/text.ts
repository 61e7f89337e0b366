import stringWidth from 'string-width';
import type { Glyph } from '../../../terminal/packed-row.ts';

const PRINTABLE_ASCII = /^[ -~]*$/;
/** Latin, punctuation, arrows, box drawing and shapes: each code point is a cluster, one cell wide. */
const SIMPLE = /^[ -~\u00a1-\u00ac\u00ae-\u02ff\u2010-\u2027\u2039\u203a\u2190-\u22ff\u2500-\u25fc\u2713\u2717]*$/;

const segmenter = new Intl.Segmenter();

export function graphemes(text: string): string[] {
  if (SIMPLE.test(text)) return text.split('');
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

export const widthOf = (text: string): number => (SIMPLE.test(text) ? text.length : stringWidth(text));

/** Visits the cells of text that holds no control characters. */
export function forEachGlyph(text: string, visit: (glyph: Glyph, width: number) => void): void {
  if (PRINTABLE_ASCII.test(text)) {
    for (let index = 0; index < text.length; index++) visit(text.charCodeAt(index), 1);
    return;
  }
  for (const cluster of graphemes(text)) {
    const width = Math.min(widthOf(cluster), 2);
    const code = cluster.codePointAt(0) ?? 0;
    if (width > 0) visit(cluster.length === (code > 0xffff ? 2 : 1) ? code : cluster, width);
  }
}
