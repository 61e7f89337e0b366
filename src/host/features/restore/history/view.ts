// Converts a pane's screen to and from the last two parts of a frame.
import type { Emulator } from '../../../../panes/emulator/emulator.ts';
import { continuesPrevious, joinRows, splitRows } from '../../../../terminal/packed-row.ts';
import { rowAnsi } from '../../../../terminal/sgr.ts';
import { type Frame, isSafeRow } from './format.ts';

type View = Omit<Frame, 'history'>;

export function viewOf(emulator: Emulator): View {
  const { scrollback, modes } = emulator;
  return {
    below: joinRows(scrollback.unpacked(Math.max(1, scrollback.usedRows()))),
    fullScreen: joinRows(modes.alternateScreen ? emulator.screen().rows : []),
  };
}

export function showView(emulator: Emulator, { below, fullScreen }: View): void {
  const lines = splitRows(below)
    .filter(isSafeRow)
    .map((row, index) => (index === 0 || continuesPrevious(row) ? '' : '\r\n') + rowAnsi(row));
  const placed = splitRows(fullScreen).map((row, y) => (isSafeRow(row) ? `\x1b[${y + 1}H${rowAnsi(row)}` : ''));
  const alternate = placed.length > 0 ? `\x1b[?1049h\x1b[?7l${placed.join('')}` : '';
  emulator.write(`${lines.join('')}${alternate}\x1b[?25l`);
}
