import { diffArrays } from 'diff';
import type { Line, Span } from './line.ts';

const WORD = /[\p{L}\p{N}_]+|\s+|./gu;
const LONGEST_LINE = 2000;
const MOST_EDITS = 60;
/** Lines with less than this in common were rewritten, and marking their words would only be noise. */
const LEAST_SHARED = 0.35;

/** The words in which a line differs from its partner. */
export function changedWords(line: Line): Span[] {
  const { partner } = line;
  if (partner && !line.changes) {
    const [before, after] = line.kind === 'removed' ? [line, partner] : [partner, line];
    [before.changes, after.changes] = compare(before.text, after.text);
  }
  return line.changes ?? [];
}

/** Whether its partner is recognisably the same line. */
export const isReworded = (line: Line): boolean =>
  !!line.partner && changedWords(line).length + changedWords(line.partner).length > 0;

function compare(before: string, after: string): [Span[], Span[]] {
  if (Math.max(before.length, after.length) > LONGEST_LINE) return [[], []];
  const words = (text: string): string[] => text.match(WORD) ?? [];
  const parts = diffArrays(words(before), words(after), { maxEditLength: MOST_EDITS }) ?? [];
  const shared = parts.flatMap(({ added, removed, value }) => (added || removed ? [] : value)).join('');
  const ink = (text: string) => text.replaceAll(' ', '').length;
  if (ink(shared) < LEAST_SHARED * Math.min(ink(before), ink(after))) return [[], []];

  const spansIn = (text: string, own: 'removed' | 'added') => {
    const spans: Span[] = [];
    let start = 0;
    for (const part of parts.filter((one) => one[own] || !(one.added || one.removed))) {
      const end = start + part.value.join('').length;
      const last = spans.at(-1);
      if (part[own] && last && text.slice(last.end, start).trim() === '') last.end = end;
      else if (part[own]) spans.push({ start, end });
      start = end;
    }
    return spans;
  };
  return [spansIn(before, 'removed'), spansIn(after, 'added')];
}
