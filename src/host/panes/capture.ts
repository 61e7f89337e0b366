import { continuesPrevious, type PackedRow, rowText } from '../../protocol/packed-row.ts';
import { rowAnsi } from '../../protocol/sgr.ts';
import type { Pane } from './pane.ts';

/** A full-screen program has no history of its own. */
export function rowsWithHistory({ emulator }: Pane): PackedRow[] {
  const screen = emulator.screen();
  return [...(screen.alternate ? [] : emulator.history()), ...screen.rows];
}

/** The screen row by row, without the empty rows at its end. With `join`, lines that wrapped are whole again. */
export function capture(pane: Pane, { history, ansi, join }: Record<'history' | 'ansi' | 'join', boolean>): string[] {
  const { emulator } = pane;
  const lines: string[] = [];
  for (const row of [...(history ? emulator.history() : []), ...emulator.screen().rows]) {
    const start = join && continuesPrevious(row) ? (lines.pop() ?? '') : '';
    lines.push(start + (ansi ? rowAnsi(row) : rowText(row)));
  }
  const trimmed = lines.map((line) => line.replace(/(?<! ) +$/, ''));
  return trimmed.slice(0, trimmed.findLastIndex(Boolean) + 1);
}
