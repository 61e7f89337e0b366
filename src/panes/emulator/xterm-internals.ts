// The only file that reaches past xterm.js's public API. Its version is pinned, and the emulator's tests use all of this.
import type { Terminal } from '@xterm/headless';
import { type PackedRow, RowPacker } from '../../protocol/packed-row.ts';
import type { Cursor } from '../../protocol/screen.ts';
import { COLOUR_MODE, COLOUR_RGB, INVERSE, UNDERLINE } from '../../protocol/style.ts';

interface Line {
  /** Three words a cell: content, fg, bg. */
  _data: Uint32Array;
  _combined: Record<number, string>;
  _extendedAttrs: Record<number, { _ext: number; urlId: number } | undefined>;
  length: number;
  isWrapped: boolean;
}

interface LineBuffer {
  lines: { isFull: boolean; get(index: number): Line | undefined; trimStart(count: number): void };
  x: number;
  y: number;
  ybase: number;
  ydisp: number;
  savedY: number;
  scrollTop: number;
  scrollBottom: number;
}

interface PrivateModes {
  applicationCursorKeys: boolean;
  applicationKeypad: boolean;
  bracketedPasteMode: boolean;
  sendFocus: boolean;
  cursorStyle?: string;
  cursorBlink?: boolean;
}

interface OscParser {
  _id: number;
  _state: number;
  start(): void;
  put(data: Uint32Array, start: number, end: number): void;
  reset(): void;
}

/** xterm repeats these as often as it is told to, which may be two billion times. */
const COUNTED = [
  'insertLines',
  'deleteLines',
  'scrollDown',
  'cursorForwardTab',
  'cursorBackwardTab',
  'repeatPrecedingCharacter',
] as const;
const MAX_REPEATS = 2000;
const MAX_OSC_LENGTH = 16 * 1024;
const CLIPBOARD_OSC = 52;
const MAX_CLIPBOARD_OSC_LENGTH = 4 * 1024 * 1024;
const OSC_ABORTED = 3;
const MAX_LINKS = 2000;
const MAX_CLUSTER_LENGTH = 64;

interface Core {
  _inputHandler: Record<(typeof COUNTED)[number], (csi: { params: Int32Array }) => boolean> & {
    parse(data: string | Uint8Array): void;
    _eraseAttrData(): unknown;
    _parser: { _oscParser: OscParser };
  };
  _bufferService: {
    cols: number;
    rows: number;
    buffer: LineBuffer;
    buffers: { normal: LineBuffer };
    scroll(erase: unknown, isWrapped?: boolean): void;
  };
  _oscLinkService: {
    getLinkData(id: number): { uri: string } | undefined;
    registerLink(link: unknown): number;
    _dataByLinkId: Map<number, { lines: { dispose(): void }[] }>;
  };
  coreService: { isCursorHidden: boolean; decPrivateModes: PrivateModes };
  coreMouseService: { activeEncoding: string; activeProtocol: 'NONE' | 'X10' | 'VT200' | 'DRAG' | 'ANY' };
}

const CODE_POINT = 0x1fffff;
const IS_CLUSTER = 0x200000;
const WIDTH_SHIFT = 22;
const HAS_EXTENDED = 0x10000000;
const PROTECTED = 0x20000000;
const SHAPE_AND_COLOUR = 0x1fffffff;
const BLINKING_SHAPES: Record<string, number> = { block: 1, underline: 3, bar: 5 };

const packer = new RowPacker();

export class XtermInternals {
  private readonly core: Core;

  constructor(terminal: Terminal) {
    this.core = (terminal as unknown as { _core: Core })._core;
    this.limitCounts(terminal);
    this.limitOscLength();
    this.limitLinks();
  }

  private limitCounts(terminal: Terminal): void {
    const handler = this.core._inputHandler;
    for (const name of COUNTED) {
      const act = handler[name].bind(handler);
      handler[name] = (csi) => {
        const enough = name.endsWith('Tab') ? terminal.cols : terminal.rows;
        csi.params[0] = Math.min(csi.params[0] ?? 0, name === 'repeatPrecedingCharacter' ? MAX_REPEATS : enough);
        return act(csi);
      };
    }
  }

  /** One that grows too long is dropped whole, and the rest of it is skipped. */
  private limitOscLength(): void {
    const osc = this.core._inputHandler._parser._oscParser;
    const [start, put] = [osc.start.bind(osc), osc.put.bind(osc)];
    let length = 0;
    osc.start = () => {
      length = 0;
      start();
    };
    osc.put = (data, from, to) => {
      put(data, from, to);
      length += to - from;
      if (length <= (osc._id === CLIPBOARD_OSC ? MAX_CLIPBOARD_OSC_LENGTH : MAX_OSC_LENGTH)) return;
      osc.reset();
      osc._state = OSC_ABORTED;
    };
  }

  /** xterm keeps a link until its line scrolls away, even if it has been overwritten. */
  private limitLinks(): void {
    const links = this.core._oscLinkService;
    const register = links.registerLink.bind(links);
    links.registerLink = (link) => {
      const [oldest] = links._dataByLinkId.size >= MAX_LINKS ? links._dataByLinkId.values() : [];
      for (const marker of [...(oldest?.lines ?? [])]) marker.dispose();
      return register(link);
    };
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

  /** Calls back with the oldest line just before scrolling overwrites it. */
  onEviction(keep: (row: PackedRow) => void): void {
    const service = this.core._bufferService;
    const scroll = service.scroll.bind(service);
    service.scroll = (erase, isWrapped) => {
      if (service.buffer.lines.isFull && this.scrollsIntoHistory) keep(this.normalRow(0));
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

  scrollUp(count: number): void {
    for (let i = 0; i < count; i++) this.core._bufferService.scroll(this.core._inputHandler._eraseAttrData());
  }

  /** A row that has not changed since `before` is the same object. */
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

  /** Counted from the oldest line of xterm's own scrollback. Valid until the next row is read. */
  normalRow(index: number): PackedRow {
    this.pack(this.core._bufferService.buffers.normal, index);
    return packer.peek();
  }

  private pack(buffer: LineBuffer, index: number): void {
    const line = buffer.lines.get(index);
    packer.begin(line?.isWrapped ?? false);
    if (!line) return;
    const cells = line._data;
    let end = line.length * 3;
    while (end > 0 && isUnused(cells, end - 3)) end -= 3;
    let lastFg = 0;
    let lastBg = 0;
    let covered = false;
    for (let at = 0; at < end; at += 3) {
      const content = cells[at] ?? 0;
      const width = content >>> WIDTH_SHIFT;
      if (covered) {
        covered = false;
        continue;
      }
      const fg = (cells[at + 1] ?? 0) | 0;
      const bg = (cells[at + 2] ?? 0) | 0;
      if (fg !== lastFg || bg !== lastBg || bg & HAS_EXTENDED) {
        const extended = bg & HAS_EXTENDED ? line._extendedAttrs[at / 3] : undefined;
        const underline = extended && fg & UNDERLINE ? extended._ext & SHAPE_AND_COLOUR : 0;
        const link = extended?.urlId ? (this.core._oscLinkService.getLinkData(extended.urlId)?.uri ?? '') : '';
        packer.style(tidy(fg), tidy(bg) & ~(HAS_EXTENDED | PROTECTED), tidy(underline), link);
        lastFg = fg;
        lastBg = bg;
      }
      // A mark with nothing to join has a cell of its own here, but would take none on the user's terminal.
      if (width === 0) packer.cell(0x20, 1);
      else packer.cell(content & IS_CLUSTER ? clusterAt(line, at / 3) : content & CODE_POINT, width);
      covered = width === 2;
    }
  }
}

/** Also cuts xterm's own copy, which endless combining marks would grow without limit. */
function clusterAt({ _combined: clusters }: Line, column: number): string {
  const cluster = clusters[column] ?? ' ';
  if (cluster.length <= MAX_CLUSTER_LENGTH) return cluster;
  clusters[column] = cluster.slice(0, MAX_CLUSTER_LENGTH);
  return clusters[column];
}

/** xterm leaves the bits of an earlier true colour behind in a palette or default one. */
function tidy(word: number): number {
  const mode = word & COLOUR_MODE;
  return mode === COLOUR_RGB ? word : word & ~(mode ? 0xffff00 : 0xffffff);
}

const isUnused = (cells: Uint32Array, at: number): boolean =>
  !(
    (cells[at] ?? 0) & (CODE_POINT | IS_CLUSTER) ||
    (cells[at + 1] ?? 0) & INVERSE ||
    (cells[at + 2] ?? 0) & COLOUR_MODE
  );
