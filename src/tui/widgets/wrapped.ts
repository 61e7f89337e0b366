import { visibleText } from '../../terminal/visible-text.ts';
import { graphemes, widthOf } from '../core/compositor/text.ts';

/** Breaks at the edge and not at spaces, so that nothing of a command is dropped or cut off. */
export function brokenAtEdge(text: string, cols: number): string[] {
  const visible = visibleText(text.replaceAll('\t', '    '));
  if (widthOf(visible) <= cols) return [visible];
  const rows = [''];
  let used = 0;
  for (const cluster of graphemes(visible)) {
    const width = widthOf(cluster);
    if (used + width > cols && used > 0) {
      rows.push('');
      used = 0;
    }
    rows[rows.length - 1] += cluster;
    used += width;
  }
  return rows;
}

/** Breaks prose between words. Ink's own wrapping would start the row after a full one with the space. */
export function wrapped(text: string, cols: number): string[] {
  return text.split('\n').flatMap((paragraph) => {
    const [first = '', ...words] = visibleText(paragraph).split(' ');
    const rows = [first];
    for (const word of words) {
      const longer = `${rows.at(-1)} ${word}`;
      if (widthOf(longer) <= cols) rows[rows.length - 1] = longer;
      else rows.push(word);
    }
    return rows.flatMap((row) => brokenAtEdge(row, cols));
  });
}
