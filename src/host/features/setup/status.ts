import { visibleText } from '../../../terminal/visible-text.ts';
import type { Pane } from '../../core/panes/pane.ts';

const MARKS = {
  running: '\x1b[1m▸',
  done: '\x1b[32m✓',
  failed: '\x1b[1;31m✗',
  asks: '\x1b[1m?',
  skipped: '\x1b[2m-',
};

/** A step's status, on a line of its own in the pane. */
export function showStep({ emulator }: Pane, status: keyof typeof MARKS, text: string): void {
  const lineBreak = emulator.screen().cursor.x > 0 ? '\r\n' : '';
  emulator.write(`${lineBreak}\x1b[0m${MARKS[status]}\x1b[0m ${text.split('\n').map(visibleText).join('\r\n  ')}\r\n`);
}
