import { NEVER } from '../moment.ts';

const TOKEN = /\x1b\[[0-?]*[ -/]*[@-~]|\x1bO.|\x1b[^\x1b]?|[\x00-\x1f\x7f]|[^\x00-\x1f\x7f]+/gs;
const ENTER = /^(\r|\x1bOM|\x1b\[13(;1(:1)?)?u)$/;
const NEWLINE = /^(\n|\x1b\r|\x1b\[13;2u|\x1b\[27;2;13~)$/;
/** Esc and Ctrl+C, in each keyboard protocol. */
const INTERRUPT = /^(\x1b|\x03|\x1b\[27(;1(:1)?)?u|\x1b\[99(:\d*)*;5(:1)?u|\x1b\[27;5;99~)$/;
/** The mouse and key releases. */
const NO_KEY = /^\x1b\[(<.*|[\d:]*;\d+:3[\d;]*.)$/;
/** Arrows, which move a dialog's selection but answer nothing. */
const ARROW = /^\x1b(O|\[(1;1(:[12])?)?)[A-D]$/;
const BACKSPACE = /^(\x7f|\x08|\x1b\[127u)$/;
const MAX_TYPED_LENGTH = 16_384;

/** Whether these bytes hold an Enter that is no part of a paste. */
export function pressesEnter(bytes: string): boolean {
  const typed = bytes.replace(/\x1b\[200~.*?(\x1b\[201~|$)/gs, '');
  return splitKeys(typed).some((token) => ENTER.test(token));
}

/** Splits raw input into keys. A run of plain text counts as one. */
export const splitKeys = (bytes: string): string[] => bytes.match(TOKEN) ?? [];

/** What the user has lately done to the pane. */
export class Keys {
  /** When the user last did anything that makes a program redraw: a key, the mouse, a change of focus or a resize. */
  touchedAt = NEVER;
  resizedAt = NEVER;
  /** When a key other than Enter was last pressed. */
  keyAt = NEVER;
  enterAt = NEVER;
  enters = 0;
  /** When a key was last pressed that could answer a dialog. */
  decidedAt = NEVER;
  interruptAt = NEVER;
  /** The end of the text typed since Enter. A key whose effect is unknown empties it. */
  typed = '';
  /** What `typed` held at the last Enter. */
  entered = '';
  /** What the program was last told about the focus. */
  focused = true;
  private pasting = false;

  input(bytes: string, now: number): void {
    this.touchedAt = now;
    for (const token of splitKeys(bytes)) {
      if (token === '\x1b[200~' || token === '\x1b[201~') this.pasting = token === '\x1b[200~';
      else if (!this.pasting && ENTER.test(token)) this.enter(now);
      else if (token === '\x1b[I' || token === '\x1b[O') this.focused = token === '\x1b[I';
      else if (!NO_KEY.test(token)) this.key(token, now);
    }
    this.typed = this.typed.slice(-MAX_TYPED_LENGTH);
  }

  resized(now: number): void {
    this.touchedAt = this.resizedAt = now;
  }

  private enter(now: number): void {
    this.enterAt = this.decidedAt = now;
    this.enters++;
    this.entered = this.typed;
    this.typed = '';
  }

  private key(token: string, now: number): void {
    this.keyAt = now;
    if (!ARROW.test(token)) this.decidedAt = now;
    if (NEWLINE.test(token)) this.typed += '\n';
    else if (this.pasting || !/^[\x00-\x1f\x7f]/.test(token)) this.typed += token;
    else if (BACKSPACE.test(token)) this.typed = this.typed.slice(0, -1);
    else {
      this.typed = '';
      if (INTERRUPT.test(token)) this.interruptAt = now;
    }
  }
}
