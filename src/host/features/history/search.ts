import { setImmediate as nextTurn } from 'node:timers/promises';
import type { HistoryMatch } from '../../../protocol/requests/search.ts';
import { joinRows, type PackedRow, splitRows } from '../../../terminal/packed-row.ts';
import { foldingFor, linesOf, lineText } from '../../../terminal/wrapping.ts';
import type { Pane } from '../../core/panes/pane.ts';

/** The host turns to keys and output after this many rows. */
const ROWS_AT_ONCE = 1000;
/** How much of a long line is given on each side of its match. */
const CONTEXT = 500;

/** Returns the newest `limit` lines of a pane's rows that hold the query, and how many more there are. */
export async function searchRows(
  { name: pane, id }: Pane,
  rows: PackedRow[],
  { query, limit }: { query: string; limit: number },
): Promise<{ matches: HistoryMatch[]; more: number }> {
  const fold = foldingFor(query);
  const matches: HistoryMatch[] = [];
  let [line, more, sincePause] = [0, 0, 0];
  // The rows are copied, since new output reuses their memory.
  for (const own of linesOf(splitRows(joinRows(rows)))) {
    line++;
    const whole = lineText(own);
    const at = fold(whole).indexOf(query);
    if (at >= 0) {
      const text = whole.slice(Math.max(0, at - CONTEXT), at + query.length + CONTEXT).trimEnd();
      matches.push({ pane, id, line, text });
    }
    sincePause += own.length;
    if (sincePause < ROWS_AT_ONCE) continue;
    sincePause = 0;
    if (matches.length > 2 * limit) more += matches.splice(0, matches.length - limit).length;
    await nextTurn();
  }
  return { matches: matches.slice(-limit), more: more + Math.max(0, matches.length - limit) };
}
