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
  const holds = (text: string) => matchesIn(text, query).length > 0;
  if (row.kind !== 'code') return holds(row.kind === 'header' ? path : row.kind === 'comment' ? row.text : '');
  // A match that wraps belongs to the row where it starts.
  return row.pieces
    .filter((piece) => !!piece)
    .some(({ line, start, end }) => start >= 0 && holds(line.text.slice(start, end + query.length - 1)));
}
