import { continuesPrevious, type PackedRow, rowText } from '../../../terminal/packed-row.ts';
import { rowAnsi } from '../../../terminal/sgr.ts';
import type { Pane } from './pane.ts';

type Options = Record<'ansi' | 'join', boolean>;

/**
 * Returns `history` and the screen as lines, without the empty rows at its end. With `join`, lines that wrapped are
 * whole again.
 */
export function capture({ emulator }: Pane, history: readonly PackedRow[], { ansi, join }: Options): string[] {
  const lines: string[] = [];
  for (const row of [...history, ...emulator.screen().rows]) {
    const start = join && continuesPrevious(row) ? (lines.pop() ?? '') : '';
    lines.push(start + (ansi ? rowAnsi(row) : rowText(row)));
  }
  const trimmed = lines.map((line) => line.replace(/(?<! ) +$/, ''));
  return trimmed.slice(0, trimmed.findLastIndex(Boolean) + 1);
}
