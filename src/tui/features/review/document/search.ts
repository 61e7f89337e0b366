import type { Span } from './line.ts';
import type { Row } from './rows.ts';

/** Finds the query as literal text. Case matters only if the query has a capital. */
export function matchesIn(text: string, query: string): Span[] {
  if (query === '') return [];
  const haystack = query === query.toLowerCase() ? text.toLowerCase() : text;
  const spans: Span[] = [];
  for (let start = haystack.indexOf(query); start >= 0; start = haystack.indexOf(query, start + query.length)) {
    spans.push({ start, end: start + query.length });
  }
  return spans;
}

export function rowMatches(row: Row, path: string, query: string): boolean {
  if (row.kind !== 'code') {
    const text = row.kind === 'header' ? path : row.kind === 'comment' ? row.text : '';
    return matchesIn(text, query).length > 0;
  }
  // A match that wraps belongs to the row where it starts.
  return row.pieces.some(
    (piece) =>
      piece &&
      matchesIn(piece.line.text.slice(Math.max(0, piece.start), piece.end + query.length - 1), query).length > 0 &&
      piece.start >= 0,
  );
}
