import { continuesPrevious, type PackedRow, rowText } from '../../../terminal/packed-row.ts';
import { rowAnsi } from '../../../terminal/sgr.ts';
import { historyOf } from '../../features/restore/history/keeper.ts';
import type { Pane } from './pane.ts';

/** A full-screen program has no history of its own. */
export async function rowsWithHistory(pane: Pane): Promise<PackedRow[]> {
  const history = pane.emulator.screen().alternate ? [] : await historyOf(pane);
  return [...history, ...pane.emulator.screen().rows];
}

type Options = Record<'history' | 'ansi' | 'join', boolean>;

/** The screen row by row, without the empty rows at its end. With `join`, lines that wrapped are whole again. */
function linesOf({ emulator }: Pane, history: readonly PackedRow[], { ansi, join }: Options): string[] {
  const lines: string[] = [];
  for (const row of [...history, ...emulator.screen().rows]) {
    const start = join && continuesPrevious(row) ? (lines.pop() ?? '') : '';
    lines.push(start + (ansi ? rowAnsi(row) : rowText(row)));
  }
  const trimmed = lines.map((line) => line.replace(/(?<! ) +$/, ''));
  return trimmed.slice(0, trimmed.findLastIndex(Boolean) + 1);
}

/** At once, and so with only the history that is in memory. */
export const capture = (pane: Pane, options: Options): string[] =>
  linesOf(pane, options.history ? pane.emulator.history() : [], options);

/** With the history that is on disk too. */
export const captureAll = async (pane: Pane, options: Options): Promise<string[]> =>
  linesOf(pane, options.history ? await historyOf(pane) : [], options);
