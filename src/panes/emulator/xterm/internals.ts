import type { Terminal } from '@xterm/headless';
import { type PackedRow, RowPacker } from '../../../terminal/packed-row.ts';
import type { Cursor, Selections } from '../../../terminal/screen.ts';
import { CLIPBOARD_OSC, ClipboardHandler } from './clipboard.ts';
import { type Core, coreOf, type LineBuffer, type PrivateModes } from './core.ts';
import { imposeLimits } from './limits.ts';
import { Links } from './links.ts';
import { packLine } from './pack-line.ts';
import { printAsciiQuickly } from './quick-print.ts';

const BLINKING_SHAPES: Record<string, number> = { block: 1, underline: 3, bar: 5 };
/** The bytes that one row may spend on links and long clusters. */
const ROW_ALLOWANCE = 8 * 1024;
/** History has many rows, so they share an allowance, to which each row adds a little. */
const HISTORY_ALLOWANCE = { most: 1024 * 1024, perRow: 128 };

const packer = new RowPacker();

const isMarked = ({ markers }: LineBuffer, index: number) =>
  markers.length > 0 && markers.some(({ line }) => line === index);

/** What the emulator needs of xterm.js that its public API lacks, or gives too slowly. */
export class XtermInternals {
  private readonly core: Core;
  private readonly links: Links;
  private historyAllowance = HISTORY_ALLOWANCE.most;

  constructor(terminal: Terminal) {
    this.core = coreOf(terminal);
    this.links = new Links(this.core);
    imposeLimits(this.core);
    printAsciiQuickly(this.core);
  }

  /** Parses at once. The public `write` waits for a timer, which would be most of a keystroke's echo. */
  parse(data: string | Uint8Array): void {
    this.core._inputHandler.parse(data);
  }

  get cursor(): Cursor {
    const { buffer, cols } = this.core._bufferService;
    const { cursorStyle, cursorBlink } = this.privateModes;
    const shape = cursorStyle ? (BLINKING_SHAPES[cursorStyle] ?? 1) + (cursorBlink ? 0 : 1) : 0;
    return { x: Math.min(buffer.x, cols - 1), y: buffer.y, visible: !this.core.coreService.isCursorHidden, shape };
  }

  /** The public `modes` and `buffer` build new objects each time, and these are read for every key. */
  get privateModes(): PrivateModes {
    return this.core.coreService.decPrivateModes;
  }

  get alternateScreen(): boolean {
    const { buffer, buffers } = this.core._bufferService;
    return buffer !== buffers.normal;
  }

  get mouseProtocol(): Core['coreMouseService']['activeProtocol'] {
    return this.core.coreMouseService.activeProtocol;
  }

  get sgrMouse(): boolean {
    return this.core.coreMouseService.activeEncoding === 'SGR';
  }

  /** Whether lines that leave the top of the scroll region are history. */
  get scrollsIntoHistory(): boolean {
    const { buffer, buffers } = this.core._bufferService;
    return buffer === buffers.normal && buffer.scrollTop === 0;
  }

  /** Calls back with the text that the program puts on the clipboard. */
  onCopy(copy: (text: string, selections: Selections) => void): void {
    this.core._inputHandler._parser._oscParser.registerHandler(CLIPBOARD_OSC, new ClipboardHandler(copy));
  }

  /** Calls back with the oldest line just before scrolling overwrites it. */
  onEviction(keep: (row: PackedRow) => void): void {
    const service = this.core._bufferService;
    const scroll = service.scroll.bind(service);
    service.scroll = (erase, isWrapped) => {
      if (service.buffer.lines.isFull && this.scrollsIntoHistory) keep(this.rowForHistory(0));
      scroll(erase, isWrapped);
    };
  }

  /** Forgets the oldest lines. Lowering the `scrollback` option would too, but it also resets the margins and tab stops. */
  dropScrollback(count: number): void {
    const { normal } = this.core._bufferService.buffers;
    normal.lines.trimStart(count);
    normal.ydisp = normal.ybase -= count;
    normal.savedY = Math.max(0, normal.savedY - count);
  }

  /** Notes that a shell's prompt begins in the cursor's row. */
  markPrompt(): void {
    const { buffer } = this.core._bufferService;
    const index = buffer.ybase + buffer.y;
    if (!this.alternateScreen && !isMarked(buffer, index)) buffer.addMarker(index);
  }

  scrollUp(count: number): void {
    for (let i = 0; i < count; i++) this.core._bufferService.scroll(this.core._inputHandler._eraseAttrData());
  }

  /** Packs the screen's rows. A row that has not changed since `before` is returned as the same object. */
  screenRows(before: readonly PackedRow[]): PackedRow[] {
    const { buffer, rows: height } = this.core._bufferService;
    const rows: PackedRow[] = [];
    for (let y = 0; y < height; y++) {
      this.pack(buffer, buffer.ybase + y);
      const row = before[y];
      rows.push(row && packer.holds(row) ? row : Buffer.from(packer.peek()));
    }
    return rows;
  }

  /**
   * A row of the normal screen, counted from the oldest line of xterm's scrollback. It is valid until the next row is
   * read.
   */
  normalRow(index: number): PackedRow {
    this.pack(this.core._bufferService.buffers.normal, index);
    return packer.peek();
  }

  linkOf(id: number): string | undefined {
    return this.links.get(id)?.uri;
  }

  /** Every line of one of the two screens, its scrollback included. Each is valid until the next is read. */
  *linesOf(buffer: LineBuffer): Generator<PackedRow> {
    for (let index = 0; index < buffer.ybase + this.core._bufferService.rows; index++) {
      this.pack(buffer, index);
      yield packer.peek();
    }
  }

  /** As `normalRow`, for a row that history is about to keep. */
  rowForHistory(index: number): PackedRow {
    const allowance = Math.min(this.historyAllowance + HISTORY_ALLOWANCE.perRow, HISTORY_ALLOWANCE.most);
    const spent = this.pack(this.core._bufferService.buffers.normal, index, Math.min(allowance, ROW_ALLOWANCE));
    this.historyAllowance = allowance - spent;
    return packer.peek();
  }

  private pack(buffer: LineBuffer, index: number, allowance = ROW_ALLOWANCE): number {
    const spent = packLine(packer, buffer.lines.get(index), this.links, allowance);
    if (isMarked(buffer, index)) packer.markPrompt();
    return spent;
  }
}
