import { visibleText } from '../../terminal/visible-text.ts';
import { graphemes, widthOf } from '../core/compositor/text.ts';

/** Puts as many items in each row as fit. An item that is too wide gets a row of its own. */
export function inRows<Item>(items: Item[], fits: (row: Item[]) => boolean): Item[][] {
  const rows: Item[][] = [];
  for (const item of items) {
    const last = rows.at(-1);
    if (last && fits([...last, item])) last.push(item);
    else rows.push([item]);
  }
  return rows;
}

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
  return text
    .split('\n')
    .flatMap((paragraph) => inRows(visibleText(paragraph).split(' '), (words) => widthOf(words.join(' ')) <= cols))
    .flatMap((words) => brokenAtEdge(words.join(' '), cols));
}
