import stringWidth from 'string-width';
import type { Glyph } from '../../../terminal/packed-row.ts';
import { visibleText } from '../../../terminal/visible-text.ts';

/** Latin, punctuation, arrows, box drawing and shapes: each code point is a cluster, one cell wide. */
const SIMPLE = /^[ -~\u00a1-\u00ac\u00ae-\u02ff\u2010-\u2027\u2039\u203a\u2190-\u22ff\u2500-\u25fc\u2713\u2717]*$/;

const segmenter = new Intl.Segmenter();

export function graphemes(text: string): string[] {
  if (SIMPLE.test(text)) return text.split('');
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

export const widthOf = (text: string): number => (SIMPLE.test(text) ? text.length : stringWidth(text));

/** Cuts any text down to `cols` cells, with an ellipsis at the end that is lost. */
export function shorten(raw: string, cols: number, lose: 'start' | 'end'): string {
  // No cluster in ordinary use is longer than this, and a huge text must not be measured whole.
  const reach = (cols + 1) * 16;
  const text = visibleText(lose === 'end' ? raw.slice(0, reach) : raw.slice(-reach));
  if (widthOf(text) <= cols) return text;
  const clusters = lose === 'end' ? graphemes(text) : graphemes(text).reverse();
  let used = 1;
  const kept = clusters.slice(0, cols).filter((cluster) => {
    used += widthOf(cluster);
    return used <= cols;
  });
  return lose === 'end' ? `${kept.join('')}…` : `…${kept.reverse().join('')}`;
}

/** Visits the cells of text that holds no control characters. */
export function forEachGlyph(text: string, visit: (glyph: Glyph, width: number) => void): void {
  if (SIMPLE.test(text)) {
    for (let index = 0; index < text.length; index++) visit(text.charCodeAt(index), 1);
    return;
  }
  for (const cluster of graphemes(text)) {
    const width = Math.min(widthOf(cluster), 2);
    const code = cluster.codePointAt(0) ?? 0;
    if (width > 0) visit(cluster.length === (code > 0xffff ? 2 : 1) ? code : cluster, width);
  }
}
