import type { Line } from './line.ts';
import type { Row } from './rows.ts';

const NEIGHBOURS = 4;

const numberOf = (line: Line): number => line.newLine ?? line.oldLine ?? 0;

function lineNumber(row: Row | undefined): number | undefined {
  if (row?.kind === 'code') return numberOf(row.line);
  return row?.kind === 'gap' ? row.first : row?.kind === 'comment' ? row.comment.endLine : undefined;
}

/** Finds where an old row is among the new rows, by looking for the same text with the same neighbours. */
export function relocate(before: Row[], index: number, after: Row[]): number {
  const row = before[index];
  const number = lineNumber(row);
  if (!row || number === undefined) return Math.max(0, Math.min(index, after.length - 2));
  const same = after.findIndex((other) => {
    if (row.kind === 'comment') return other.kind === 'comment' && other.comment.id === row.comment.id;
    return row.kind === 'code' && other.kind === 'code' && other.pieces.some((piece) => piece?.line === row.line);
  });
  if (same >= 0) return same;

  const wholeLines = (rows: Row[]) =>
    rows.flatMap((one, at) => (one.kind === 'code' && !one.continues ? { ...one.line, at } : []));
  const [olds, news] = [wholeLines(before), wholeLines(after)];
  const was = olds.findLastIndex(({ at }) => at <= index);
  let best = { at: 0, likeness: -1, distance: Number.POSITIVE_INFINITY };
  for (const [position, line] of news.entries()) {
    let likeness = 0;
    for (let step = -NEIGHBOURS; row.kind === 'code' && step <= NEIGHBOURS; step++) {
      const text = olds[was + step]?.text;
      if (text?.trim() && text === news[position + step]?.text) likeness += step === 0 ? NEIGHBOURS : 1;
    }
    // A very short line, such as a brace, matches too often to count.
    if (likeness < 2) likeness = 0;
    const distance = Math.abs(numberOf(line) - number);
    if (likeness > best.likeness || (likeness === best.likeness && distance < best.distance))
      best = { at: line.at, likeness, distance };
  }
  return best.at;
}
