import { EventEmitter } from 'node:events';
import xterm, { type Terminal } from '@xterm/headless';
import { type PackedRow, splitRows } from '../../terminal/packed-row.ts';
import { type Colours, type MouseMode, parseColour, type Screen, type Selections } from '../../terminal/screen.ts';
import { type Clock, realClock } from '../clock.ts';
import type { InputModes, KeyboardSnapshot } from './modes.ts';
import { KeyboardModes } from './modes.ts';
import { ALTERNATE_SCROLL, answerQueries, respellQueries } from './queries.ts';
import { respellingTitles } from './screen-titles.ts';
import { Scrollback, XTERM_SCROLLBACK } from './scrollback.ts';
import { widths } from './widths.ts';
import { XtermInternals } from './xterm/internals.ts';
import { restoreXterm, snapshotXterm, UnfinishedInput, type XtermSnapshot } from './xterm/snapshot.ts';

const SYNCHRONIZED_OUTPUT = 2026;
const SYNCHRONIZED_TIMEOUT_MS = 500;
const MAX_TITLE_LENGTH = 512;
const ICON_NAME = 1;
const STATUS_REPORT = 7501;
const MODES_OFF = '\x1b[!p\x1b[?1000;1004;1006;1007;2004;2026l\x1b]110\x07\x1b]111\x07';
const MOUSE_MODES = { NONE: 'off', X10: 'press', VT200: 'click', DRAG: 'drag', ANY: 'any' } as const;

/** All of a terminal but its history's rows, as JSON that a later version must be able to read. */
export interface EmulatorSnapshot {
  cols: number;
  rows: number;
  xterm: XtermSnapshot;
  keyboard: KeyboardSnapshot;
  title: string;
  colours: Colours;
  alternateScroll: boolean;
  /** The number of the first row of history that comes with it. */
  historyStart: number;
  /** The start of an escape sequence or a character whose rest has yet to come, as Latin-1. */
  unfinished: string;
}

interface EmulatorEvents {
  /** These bytes are about to be parsed. They are valid only during the call. */
  write: [data: Buffer];
  /** The size is about to change. */
  resize: [cols: number, rows: number];
  /** The terminal has been made, and is blank. */
  made: [];
  /** The screen may have changed. */
  change: [];
  /** The terminal has an answer to send to the program. */
  reply: [data: string];
  bell: [];
  /** The program set the clipboard or the primary selection, with OSC 52. */
  copy: [text: string, selections: Selections];
  /** The payload of an OSC 7501 status report. */
  report: [payload: string];
  /** The program changed how it wants keys encoded. */
  keyboardRequest: [];
}

interface EmulatorOptions {
  cols: number;
  rows: number;
  historyLines?: number;
  clock?: Clock;
  /** The colours of the user's terminal. */
  terminalColours?: () => Colours;
}

interface Parts {
  terminal: Terminal;
  internals: XtermInternals;
  unfinished: UnfinishedInput;
  keyboard: KeyboardModes;
  scrollback: Scrollback;
}

/**
 * One pane's terminal: output goes in, whole screens come out. It is made only when more than its size is needed, since
 * after a reboot most panes sleep unseen.
 */
export class Emulator extends EventEmitter<EmulatorEvents> {
  private made: Parts | undefined;
  private size: { cols: number; rows: number };
  private readonly historyLines: number;
  private readonly terminalColours: () => Colours;
  private readonly clock: Clock;
  private readonly respellTitles = respellingTitles();
  private latest: Screen | undefined;
  private stale = true;
  private title = '';
  private colours: Colours = {};
  private alternateScroll = false;
  /** Set while the program is in the middle of a synchronized update. */
  private cancelHold: (() => void) | undefined;
  private updateEnded = false;

  constructor({ cols, rows, historyLines = 0, clock = realClock, terminalColours = () => ({}) }: EmulatorOptions) {
    super();
    this.clock = clock;
    this.size = { cols, rows };
    this.historyLines = historyLines;
    this.terminalColours = terminalColours;
  }

  get isMade(): boolean {
    return this.made !== undefined;
  }

  get keyboard(): KeyboardModes {
    return this.parts.keyboard;
  }

  get scrollback(): Scrollback {
    return this.parts.scrollback;
  }

  private get terminal(): Terminal {
    return this.parts.terminal;
  }

  private get internals(): XtermInternals {
    return this.parts.internals;
  }

  private get parts(): Parts {
    return this.made ?? this.make();
  }

  private make(): Parts {
    const terminal = new xterm.Terminal({
      ...this.size,
      scrollback: XTERM_SCROLLBACK,
      allowProposedApi: true,
      logLevel: 'off',
      windowOptions: {
        getWinSizePixels: true,
        getScreenSizePixels: true,
        getScreenSizeChars: true,
        getCellSizePixels: true,
        getWinSizeChars: true,
        pushTitle: true,
        popTitle: true,
      },
    });
    terminal.unicode.register(widths);
    terminal.unicode.activeVersion = widths.version;
    const internals = new XtermInternals(terminal);
    const unfinished = new UnfinishedInput(terminal);
    const scrollback = new Scrollback(terminal, internals, this.historyLines);
    const reply = (data: string) => void this.emit('reply', data);
    terminal.onData(reply);
    const keyboard = new KeyboardModes(terminal, reply, () => this.emit('keyboardRequest'));
    this.made = { terminal, internals, unfinished, keyboard, scrollback };
    this.followModes();
    this.followMessages();
    answerQueries(terminal, {
      reply,
      colours: () => ({ ...this.terminalColours(), ...this.colours }),
      alternateScroll: () => this.alternateScroll,
    });
    this.emit('made');
    return this.made;
  }

  get cols(): number {
    return (this.made?.terminal ?? this.size).cols;
  }

  get rows(): number {
    return (this.made?.terminal ?? this.size).rows;
  }

  get modes(): InputModes {
    const modes = this.internals.privateModes;
    return {
      applicationCursor: modes.applicationCursorKeys,
      applicationKeypad: modes.applicationKeypad,
      bracketedPaste: modes.bracketedPasteMode,
      focusEvents: modes.sendFocus,
      mouse: this.mouseMode,
      sgrMouse: this.internals.sgrMouse,
      alternateScroll: this.alternateScroll,
      alternateScreen: this.internals.alternateScreen,
      kittyFlags: this.keyboard.kittyFlags,
      modifyOtherKeys: this.keyboard.modifyOtherKeys,
    };
  }

  write(data: Buffer | string): void {
    const bytes = typeof data === 'string' ? Buffer.from(data) : data;
    // Whatever a new terminal starts with comes before these bytes.
    const { internals, unfinished } = this.parts;
    this.emit('write', bytes);
    this.stale = true;
    this.updateEnded = false;
    internals.parse(respellQueries(this.respellTitles(bytes)));
    unfinished.parsed(bytes);
    if (!this.cancelHold || this.updateEnded) this.emit('change');
  }

  resize(cols: number, rows: number): void {
    this.size = { cols, rows };
    if (!this.made) return;
    this.emit('resize', cols, rows);
    this.scrollback.resize(cols, rows);
    this.releaseHold();
    this.emit('change');
  }

  /** The latest whole screen: never one from the middle of a synchronized update. */
  screen(): Screen {
    if (!this.latest || (this.stale && !this.cancelHold)) {
      this.latest = this.readScreen();
      this.stale = false;
    }
    return this.latest;
  }

  /** What has scrolled off the normal screen and is held in memory, oldest first. Valid until the next `write`. */
  history(): PackedRow[] {
    return this.scrollback.rows();
  }

  /**
   * Resets the terminal for a new program. The old screen stays above the cursor, or moves into history with `clear`.
   */
  reset({ clear }: { clear: boolean }): void {
    // The CAN byte comes first, in case the last program ended in the middle of an escape sequence.
    this.write(`\x18${this.modes.alternateScreen ? '\x1b[?1049l' : ''}`);
    this.keyboard.reset();
    this.title = '';
    const used = this.scrollback.usedRows();
    this.write(clear ? '\x1bc' : `${MODES_OFF}\x1b[${used}H${used > 0 ? '\r\n' : ''}`);
  }

  /** Returns the terminal's state, with the rows of history that are not saved yet, or with all that memory holds. */
  snapshot(rowsOfHistory: 'unsaved' | 'all'): { snapshot: EmulatorSnapshot; history: Buffer } {
    const { cols, rows, title, colours, alternateScroll } = this;
    const { history } = this.scrollback;
    const historyStart = rowsOfHistory === 'all' ? history.start : Math.max(history.start, history.savedEnd);
    const snapshot = {
      ...{ cols, rows, title, colours, alternateScroll, historyStart },
      xterm: snapshotXterm(this.terminal, this.internals),
      keyboard: this.keyboard.snapshot(),
      unfinished: this.parts.unfinished.bytes.toString('latin1'),
    };
    return { snapshot, history: history.since(historyStart) };
  }

  /** Makes a terminal that nothing has been written to into the one that the snapshot was taken of. */
  restore(snapshot: EmulatorSnapshot, history: Buffer): void {
    this.resize(snapshot.cols, snapshot.rows);
    restoreXterm(this.terminal, snapshot.xterm);
    this.keyboard.restore(snapshot.keyboard);
    this.scrollback.history.restore(snapshot.historyStart, splitRows(history));
    ({ title: this.title, colours: this.colours, alternateScroll: this.alternateScroll } = snapshot);
    this.write(Buffer.from(snapshot.unfinished, 'latin1'));
  }

  dispose(): void {
    this.releaseHold();
    this.removeAllListeners();
    this.made?.terminal.dispose();
  }

  private get mouseMode(): MouseMode {
    return MOUSE_MODES[this.internals.mouseProtocol];
  }

  private readScreen(): Screen {
    const { internals } = this;
    return {
      cols: this.cols,
      rows: internals.screenRows(this.latest?.rows ?? []),
      cursor: internals.cursor,
      title: this.title,
      alternate: internals.alternateScreen,
      mouse: this.mouseMode,
      colours: this.colours,
    };
  }

  private hold(): void {
    if (this.cancelHold) return;
    this.screen();
    this.cancelHold = this.clock.at(this.clock.now() + SYNCHRONIZED_TIMEOUT_MS, () => {
      this.releaseHold();
      this.emit('change');
    });
  }

  private releaseHold(): void {
    this.cancelHold?.();
    this.cancelHold = undefined;
    this.stale = this.updateEnded = true;
  }

  private followModes(): void {
    const { parser } = this.terminal;
    for (const final of ['h', 'l']) {
      parser.registerCsiHandler({ prefix: '?', final }, (modes) => {
        if (modes.includes(ALTERNATE_SCROLL)) this.alternateScroll = final === 'h';
        if (modes.includes(SYNCHRONIZED_OUTPUT)) {
          if (final === 'h') this.hold();
          else this.releaseHold();
        }
        return false;
      });
    }
    parser.registerEscHandler({ final: 'c' }, () => {
      this.keyboard.reset();
      this.releaseHold();
      this.alternateScroll = false;
      this.colours = {};
      return false;
    });
    for (const [code, which] of [
      [10, 'fg'],
      [11, 'bg'],
    ] as const) {
      parser.registerOscHandler(code, (name) => {
        const rgb = parseColour(name);
        if (rgb !== undefined) this.colours = { ...this.colours, [which]: rgb };
        return true;
      });
      parser.registerOscHandler(100 + code, () => {
        const { [which]: _, ...others } = this.colours;
        this.colours = others;
        return true;
      });
    }
  }

  private followMessages(): void {
    const { parser } = this.terminal;
    this.terminal.onBell(() => this.emit('bell'));
    this.terminal.onTitleChange((title) => {
      this.title = title.slice(0, MAX_TITLE_LENGTH);
    });
    // Nothing shows the icon's name, and xterm would keep a stack of them.
    parser.registerOscHandler(ICON_NAME, () => true);
    this.internals.onCopy((text, selections) => this.emit('copy', text, selections));
    parser.registerOscHandler(STATUS_REPORT, (payload) => {
      if (payload === '?') this.emit('reply', `\x1b]${STATUS_REPORT};?\x1b\\`);
      else this.emit('report', payload);
      return true;
    });
  }
}
