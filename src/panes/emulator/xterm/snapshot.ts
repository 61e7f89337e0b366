// Takes xterm's state out as plain data, and puts it back. Lines are escape sequences, which any version can read.
import type { Terminal } from '@xterm/headless';
import { continuesPrevious } from '../../../terminal/packed-row.ts';
import { rowToReplay } from '../../../terminal/sgr.ts';
import { type Attributes, type Charset, type Core, coreOf, type LineBuffer, type PrivateModes } from './core.ts';
import type { XtermInternals } from './internals.ts';

const ESC = 0x1b;
const GROUND = 0;
/** The start of a longer sequence is kept only so far, which is enough to skip the rest of it. */
const MAX_UNFINISHED_BYTES = 32 * 1024;
const NO_BYTES = Buffer.alloc(0);

type Positions = Pick<LineBuffer, 'x' | 'y' | 'savedX' | 'savedY' | 'scrollTop' | 'scrollBottom'>;

interface BufferSnapshot extends Positions {
  lines: string[];
  /** The lines that continue the one before. */
  wrapped: number[];
  /** The longest line's cells. The alternate screen keeps what a narrower window hides, and shows it in a wider one. */
  width?: number;
  tabs: number[];
  savedStyle: Attributes;
  savedCharset: Charset;
}

export interface XtermSnapshot {
  normal: BufferSnapshot;
  alternate: BufferSnapshot | null;
  style: Attributes & { underline: number; link: string | undefined };
  charsets: { level: number; designated: (Charset | null)[]; current: Charset };
  privateModes: PrivateModes;
  insertMode: boolean;
  newLineMode: boolean;
  cursorHidden: boolean;
  mouse: Core['coreMouseService'];
  titles: { current: string; stack: string[] };
}

function snapshotBuffer(buffer: LineBuffer, internals: XtermInternals): BufferSnapshot {
  const { x, y, savedX, savedY, scrollTop, scrollBottom, savedCharset, savedCurAttrData, tabs } = buffer;
  const lines: string[] = [];
  const wrapped: number[] = [];
  let width = 0;
  for (const row of internals.linesOf(buffer)) {
    width = Math.max(width, buffer.lines.get(lines.length)?.length ?? 0);
    if (continuesPrevious(row)) wrapped.push(lines.length);
    lines.push(rowToReplay(row));
  }
  return {
    ...{ x, y, savedX, savedY, scrollTop, scrollBottom, savedCharset, lines, wrapped, width },
    tabs: Object.keys(tabs).flatMap((column) => (tabs[Number(column)] ? Number(column) : [])),
    savedStyle: { fg: savedCurAttrData.fg, bg: savedCurAttrData.bg },
  };
}

function restoreBuffer({ _inputHandler, _bufferService }: Core, snapshot: BufferSnapshot): void {
  const { lines, wrapped, tabs, savedStyle, savedCharset, x, y, savedX, savedY, scrollTop, scrollBottom } = snapshot;
  const { buffer, cols, rows } = _bufferService;
  const { width = cols } = snapshot;
  if (width > cols && buffer === _bufferService.buffers.alt) {
    for (let row = 0; row < rows; row++) buffer.lines.get(row)?.resize(width, buffer.getNullCell());
    _bufferService.cols = width;
  }
  _inputHandler.parse(`\x1b[H${lines.join('\r\n')}`);
  _bufferService.cols = cols;
  for (const index of wrapped) Object.assign(buffer.lines.get(index) ?? {}, { isWrapped: true });
  Object.assign(buffer, { x, y, savedX, savedY, scrollTop, scrollBottom, savedCharset });
  Object.assign(buffer.savedCurAttrData, savedStyle);
  buffer.tabs = Object.fromEntries(tabs.map((column) => [column, true]));
}

export function snapshotXterm(terminal: Terminal, internals: XtermInternals): XtermSnapshot {
  const { _inputHandler: handler, _bufferService, coreService, coreMouseService } = coreOf(terminal);
  const { buffers } = _bufferService;
  const { fg, bg, extended } = handler._curAttrData;
  const { glevel, _charsets, charset } = handler._charsetService;
  return {
    normal: snapshotBuffer(buffers.normal, internals),
    alternate: internals.alternateScreen ? snapshotBuffer(buffers.alt, internals) : null,
    style: { fg, bg, underline: extended._ext, link: internals.linkOf(extended.urlId) },
    charsets: { level: glevel, designated: [..._charsets], current: charset },
    privateModes: { ...coreService.decPrivateModes },
    insertMode: coreService.modes.insertMode,
    newLineMode: terminal.options.convertEol === true,
    cursorHidden: coreService.isCursorHidden,
    mouse: { activeProtocol: coreMouseService.activeProtocol, activeEncoding: coreMouseService.activeEncoding },
    titles: { current: handler._windowTitle, stack: [...handler._windowTitleStack] },
  };
}

export function restoreXterm(terminal: Terminal, snapshot: XtermSnapshot): void {
  const core = coreOf(terminal);
  const { _inputHandler: handler, coreService } = core;
  const { style, charsets, titles } = snapshot;
  // Without autowrap, a line that this version finds wider cannot push the others down.
  handler.parse('\x1b[?7l');
  restoreBuffer(core, snapshot.normal);
  if (snapshot.alternate) {
    handler.parse('\x1b[?47h');
    restoreBuffer(core, snapshot.alternate);
  }
  if (style.link) handler.parse(`\x1b]8;;${style.link}\x1b\\`);
  const pen = handler._curAttrData;
  pen.fg = style.fg;
  pen.bg = style.bg;
  pen.extended._ext = style.underline;
  const designated = charsets.designated.map((charset) => charset ?? undefined);
  Object.assign(handler._charsetService, { glevel: charsets.level, _charsets: designated, charset: charsets.current });
  Object.assign(coreService.decPrivateModes, snapshot.privateModes);
  coreService.modes.insertMode = snapshot.insertMode;
  coreService.isCursorHidden = snapshot.cursorHidden;
  terminal.options.convertEol = snapshot.newLineMode;
  Object.assign(core.coreMouseService, snapshot.mouse);
  Object.assign(handler, { _windowTitle: titles.current, _windowTitleStack: titles.stack });
}

/** Remembers the start of the escape sequence or character in the middle of which the output has stopped. */
export class UnfinishedInput {
  private sequence = NO_BYTES;
  private readonly handler: Core['_inputHandler'];

  constructor(terminal: Terminal) {
    this.handler = coreOf(terminal)._inputHandler;
  }

  get bytes(): Buffer {
    if (this.sequence.length > 0) return this.sequence;
    return Buffer.from(this.handler._utf8Decoder.interim.filter(Boolean));
  }

  /** Call after each piece of output has been parsed. */
  parsed(data: Buffer): void {
    if (this.handler._parser.currentState === GROUND) {
      this.sequence = NO_BYTES;
      return;
    }
    const start = data.lastIndexOf(ESC);
    if (start >= 0) this.sequence = Buffer.from(data.subarray(start));
    else if (this.sequence.length < MAX_UNFINISHED_BYTES) this.sequence = Buffer.concat([this.sequence, data]);
  }
}
