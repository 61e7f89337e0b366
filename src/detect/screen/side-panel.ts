import type { Line } from './line.ts';

const MIN_MAIN_COLUMNS = 40;

/** The lines without a panel on the right, which a divider running down from the top row sets apart. */
export function withoutSidePanel(lines: readonly Line[]): readonly Line[] {
  const [top] = lines;
  if (!top?.text.includes('│', MIN_MAIN_COLUMNS / 2) || /^\s{0,8}│/.test(top.text)) return lines;
  const divider = top.cells.findIndex(({ text }, x) => x >= MIN_MAIN_COLUMNS && text === '│');
  const end = lines.findIndex((line) => line.cell(divider).text !== '│');
  if (end >= 0 && end < lines.length / 3) return lines;
  return lines.map((line, y) => (end < 0 || y < end ? line.upTo(divider) : line));
}
