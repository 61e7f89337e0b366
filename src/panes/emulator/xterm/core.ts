// What canopy uses of xterm.js past its public API, all from this folder. Its version is pinned, and the emulator's tests
// use all of this.
import type { Terminal } from '@xterm/headless';

// These masks apply to a cell's content word.
export const CODE_POINT = 0x1fffff;
export const IS_CLUSTER = 0x200000;
export const WIDTH_SHIFT = 22;
// This mask applies to a cell's background word.
export const HAS_EXTENDED = 0x10000000;
export const PROTECTED = 0x20000000;

/** xterm repeats these as often as it is told to, which may be two billion times. */
export const COUNTED = [
  'insertLines',
  'deleteLines',
  'scrollDown',
  'cursorForwardTab',
  'cursorBackwardTab',
  'repeatPrecedingCharacter',
] as const;

export interface Line {
  /** Three words a cell: content, fg, bg. */
  _data: Uint32Array;
  _combined: Record<number, string>;
  _extendedAttrs: Record<number, { _ext: number; urlId: number } | undefined>;
  length: number;
  isWrapped: boolean;
  resize(cols: number, fill: unknown): void;
  addCodepointToCell(this: Line, column: number, code: number, width: number): void;
}

export interface Attributes {
  fg: number;
  bg: number;
}

export type Charset = Record<string, string> | undefined;

export interface LineBuffer {
  lines: { isFull: boolean; get(index: number): Line | undefined; trimStart(count: number): void };
  x: number;
  y: number;
  ybase: number;
  ydisp: number;
  savedX: number;
  savedY: number;
  savedCurAttrData: Attributes;
  savedCharset: Charset;
  tabs: Record<number, boolean>;
  scrollTop: number;
  scrollBottom: number;
  /** xterm keeps each on its line through scrolling and rewrapping. Here they mark nothing but prompts. */
  markers: { line: number }[];
  getNullCell(): unknown;
  addMarker(line: number): unknown;
}

export interface PrivateModes {
  applicationCursorKeys: boolean;
  applicationKeypad: boolean;
  bracketedPasteMode: boolean;
  sendFocus: boolean;
  cursorStyle?: string;
  cursorBlink?: boolean;
}

export interface OscHandler {
  start(): void;
  put(data: Uint32Array, start: number, end: number): void;
  end(complete: boolean): boolean;
}

interface DcsParser {
  hook(identifier: number, params: unknown): void;
  put(data: Uint32Array, start: number, end: number): void;
  reset(): void;
}

interface OscParser {
  _id: number;
  _state: number;
  registerHandler(id: number, handler: OscHandler): unknown;
  start(): void;
  put(data: Uint32Array, start: number, end: number): void;
  reset(): void;
}

export interface Core {
  _inputHandler: Record<(typeof COUNTED)[number], (csi: { params: Int32Array }) => boolean> & {
    parse(data: string | Uint8Array): void;
    print(codes: Uint32Array, start: number, end: number): void;
    _eraseAttrData(): unknown;
    _curAttrData: Attributes & { extended: { _ext: number; urlId: number } };
    _charsetService: { charset: Charset; glevel: number; _charsets: Charset[] };
    _utf8Decoder: { interim: Uint8Array };
    _windowTitle: string;
    _windowTitleStack: string[];
    _parser: { _oscParser: OscParser; _dcsParser: DcsParser; precedingJoinState: number; currentState: number };
  };
  _bufferService: {
    cols: number;
    rows: number;
    buffer: LineBuffer;
    buffers: { normal: LineBuffer; alt: LineBuffer };
    scroll(erase: unknown, isWrapped?: boolean): void;
  };
  _oscLinkService: {
    registerLink(link: { uri: string }): number;
    addLineToLink(id: number, y: number): void;
  };
  coreService: { isCursorHidden: boolean; modes: { insertMode: boolean }; decPrivateModes: PrivateModes };
  coreMouseService: { activeEncoding: string; activeProtocol: 'NONE' | 'X10' | 'VT200' | 'DRAG' | 'ANY' };
}

export const coreOf = (terminal: Terminal): Core => (terminal as unknown as { _core: Core })._core;
