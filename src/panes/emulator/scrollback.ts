import type { Terminal } from '@xterm/headless';
import type { PackedRow } from '../../terminal/packed-row.ts';
import { History } from './history.ts';
import type { XtermInternals } from './xterm/internals.ts';

/** xterm's lines cost 12 bytes a cell, so it keeps only enough to refill a pane that grows. */
export const XTERM_SCROLLBACK = 60;

const SEMANTIC_PROMPT = 133;
/** The marks that begin a prompt, other than one for a continuation line or at the right edge. */
const PROMPT_START = /^[ANP](?!.*;k=[csr])(;|$)/;

/** Everything that has left the top of the normal screen: the newest lines in xterm, the rest packed. */
export class Scrollback {
  readonly history: History;

  constructor(
    private readonly terminal: Terminal,
    private readonly internals: XtermInternals,
    private readonly limit: number,
  ) {
    this.history = new History(limit);
    internals.onEviction((row) => this.history.append(row));
    // This replaces xterm's handler for `CSI S` (scroll up), which drops the lines instead of keeping them.
    terminal.parser.registerCsiHandler({ final: 'S' }, ([count]) => {
      if (!internals.scrollsIntoHistory) return false;
      internals.scrollUp(Math.min(Number(count) || 1, terminal.rows));
      return true;
    });
    terminal.parser.registerCsiHandler({ final: 'J' }, ([part]) => {
      if (terminal.buffer.active.type !== 'normal') return false;
      if (part === 2) this.evict(terminal.buffer.normal.baseY + this.usedRows());
      if (part === 3) this.history.clear();
      return false;
    });
    terminal.parser.registerOscHandler(SEMANTIC_PROMPT, (payload) => {
      if (PROMPT_START.test(payload)) internals.markPrompt();
      return true;
    });
    terminal.parser.registerEscHandler({ final: 'c' }, () => {
      this.evict(terminal.buffer.normal.baseY + this.usedRows());
      return false;
    });
  }

  /** All scrolled-off rows, oldest first. They are valid until the next output. */
  rows(older = this.history.rows()): PackedRow[] {
    const rows = [...older, ...this.unpacked(0)];
    return rows.slice(Math.max(0, rows.length - this.limit));
  }

  /** What xterm still holds: its own scrollback, and the first `screenRows` of the normal screen. */
  unpacked(screenRows = this.usedRows()): PackedRow[] {
    const length = this.terminal.buffer.normal.baseY + screenRows;
    return Array.from({ length }, (_, index) => Buffer.from(this.internals.normalRow(index)));
  }

  /** Narrowing rewraps lines into more rows than xterm would keep, so it is given room and the excess is packed. */
  resize(cols: number, rows: number): void {
    const { terminal } = this;
    terminal.options.scrollback = (XTERM_SCROLLBACK + terminal.rows) * (Math.ceil(terminal.cols / (cols - 1)) + 1);
    terminal.resize(cols, rows);
    this.evict(terminal.buffer.normal.baseY - XTERM_SCROLLBACK);
    terminal.options.scrollback = XTERM_SCROLLBACK;
  }

  /** Packs the oldest `count` lines, and has xterm forget those of them that are in its scrollback. */
  private evict(count: number): void {
    for (let index = 0; index < count; index++) this.history.append(this.internals.rowForHistory(index));
    this.internals.dropScrollback(Math.max(0, Math.min(count, this.terminal.buffer.normal.baseY)));
  }

  usedRows(): number {
    const { baseY } = this.terminal.buffer.normal;
    let used = this.terminal.rows;
    while (used > 0 && this.internals.normalRow(baseY + used - 1).length === 1) used--;
    return used;
  }
}
