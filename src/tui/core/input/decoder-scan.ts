// Finds where the next key or report ends. Input is a latin1 string: one character for each byte.

import { ALT, type InputEvent, MOUSE_BUTTONS, type MouseEvent } from '../../../terminal/input.ts';
import { csiKey, keyEvent, plainKey, ss3Key } from './decoder-keys.ts';

/** A whole CSI, OSC, DCS or APC sequence with which the terminal answered a query. */
export interface TerminalReply {
  type: 'reply';
  sequence: string;
}

export interface Token {
  length: number;
  /** Absent for bytes that mean nothing. */
  event?: InputEvent | TerminalReply | 'pasteStart' | undefined;
}

export const ESC = '\x1b';
export const MAX_SEQUENCE = 4096;

const UTF8 =
  /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|([\xc2-\xf4][\x80-\xbf]{0,2}$)/y;
const CSI = /\x1b\[(?:(\d\d?)(\$)|([ -?]*)([@-~])?)/y;
const SS3 = /\x1bO([\d;]{0,4})([@-~])?/y;
const LINUX_FUNCTION_KEY = /\x1b\[\[(?:([A-E])|$)/y;
// This matches only openings that terminals really send, so that Alt+], Alt+P and Alt+_ do not swallow the next keys.
const STRING = /\x1b(?:\]\d{1,5};|P(?:[>!]\||[01][+$]r)|_G)[^\x00-\x1f]*(\x07|\x1b\\)?/y;
const STRING_OPENING = /\x1b(?:\]\d{0,5}|P(?:[>!]|[01][+$]?)?|_)$/y;
const REPORT_OPENING = /^\x1b\[(?:[<?>]|\d+[;:]|\d\d)/;

function matchAt(pattern: RegExp, input: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(input);
}

/** Returns the token at `at`, or undefined if it is unfinished. Once the input has `ended`, there is always a token. */
export function scan(input: string, at: number, ended: boolean): Token | undefined {
  if (input[at] !== ESC) return scanCharacter(input, at, ended);
  const next = input[at + 1];
  if (next === undefined) return ended ? { length: 1, event: keyEvent('Escape') } : undefined;
  if (next === ESC) return scanDoubleEscape(input, at, ended);

  const sequence = (next === '[' ? scanCsi : next === 'O' ? scanSs3 : scanString)(input, at, ended);
  if (sequence !== 'typed') return sequence;
  const token = scanCharacter(input, at + 1, ended);
  return token && (withAlt(token) ?? { length: 1, event: keyEvent('Escape') });
}

/** `typed` means that the bytes were Alt and a key, and not the start of a sequence. */
type Scanned = Token | 'typed' | undefined;

function withAlt({ length, event }: Token): Token | undefined {
  if (typeof event !== 'object' || event.type !== 'key') return undefined;
  return { length: length + 1, event: keyEvent(event.key, event.mods | ALT) };
}

function scanCharacter(input: string, at: number, ended: boolean): Token | undefined {
  if (input.charCodeAt(at) < 0x80) return { length: 1, event: plainKey(input.charAt(at)) };
  const match = matchAt(UTF8, input, at);
  if (!match) return { length: 1 };
  const [bytes, unfinished] = match;
  if (unfinished) return ended ? { length: bytes.length } : undefined;
  const character = Buffer.from(bytes, 'latin1').toString();
  const isValid = Buffer.byteLength(character) === bytes.length;
  return { length: bytes.length, event: isValid ? keyEvent(character) : undefined };
}

/** rxvt and Terminal.app send Alt+arrow as ESC and the arrow. Before anything else, the first ESC is the Esc key. */
function scanDoubleEscape(input: string, at: number, ended: boolean): Token | undefined {
  const third = input[at + 2];
  if (third === undefined && !ended) return undefined;
  const escapeKey = { length: 1, event: keyEvent('Escape') };
  if (third !== '[' && third !== 'O') return escapeKey;
  const token = (third === '[' ? scanCsi : scanSs3)(input, at + 1, ended);
  if (token === undefined) return undefined;
  if (token === 'typed' || /[;u]/.test(input.slice(at, at + 1 + token.length))) return escapeKey;
  return withAlt(token) ?? escapeKey;
}

function scanSs3(input: string, at: number, ended: boolean): Scanned {
  const [whole = '', parameters = '', final] = matchAt(SS3, input, at) ?? [];
  if (!final) return at + whole.length === input.length && !ended ? undefined : 'typed';
  const event = ss3Key(parameters, final);
  return event ? { length: whole.length, event } : 'typed';
}

function scanCsi(input: string, at: number, ended: boolean): Scanned {
  const match = matchAt(CSI, input, at);
  const sequence = match?.[0] ?? '';
  const parameters = match?.[1] ?? match?.[3] ?? '';
  const final = match?.[2] ?? match?.[4];
  const { length } = sequence;
  if (!final) {
    if (at + length === input.length && !ended) return undefined;
    return REPORT_OPENING.test(sequence) || length > MAX_SEQUENCE ? { length } : 'typed';
  }
  if (length > MAX_SEQUENCE) return { length };
  if (!parameters) {
    if (final === 'I' || final === 'O') return { length, event: { type: 'focus', focused: final === 'I' } };
    if (final === 'M') return scanX10Mouse(input, at, ended);
    if (final === '[') return scanLinuxFunctionKey(input, at, ended);
  }
  if (parameters === '200' && final === '~') return { length, event: 'pasteStart' };
  if (parameters[0] === '<' && /m/i.test(final)) return { length, event: sgrMouse(parameters, final) };
  const key = csiKey(parameters, final);
  if (key) return { length, event: key === 'ignored' ? undefined : key };
  return /^[\d?>=<]/.test(parameters) ? { length, event: { type: 'reply', sequence } } : 'typed';
}

function scanX10Mouse(input: string, at: number, ended: boolean): Scanned {
  const bytes = input.slice(at + 3, at + 6);
  if (bytes.length === 3) return { length: 6, event: x10Mouse(bytes) };
  if (!ended) return undefined;
  return bytes ? { length: 3 + bytes.length } : 'typed';
}

function scanLinuxFunctionKey(input: string, at: number, ended: boolean): Scanned {
  const match = matchAt(LINUX_FUNCTION_KEY, input, at);
  if (match?.[1]) return { length: 4, event: keyEvent(`F${'ABCDE'.indexOf(match[1]) + 1}`) };
  return match && !ended ? undefined : 'typed';
}

function scanString(input: string, at: number, ended: boolean): Scanned {
  const match = matchAt(STRING, input, at);
  if (!match) return !ended && matchAt(STRING_OPENING, input, at) ? undefined : 'typed';
  const [bytes, terminator] = match;
  const { length } = bytes;
  if (terminator) {
    if (length > MAX_SEQUENCE) return { length };
    return { length, event: { type: 'reply', sequence: Buffer.from(bytes, 'latin1').toString() } };
  }
  const rest = input.slice(at + length, at + length + 2);
  return !ended && (rest === '' || rest === ESC) ? undefined : { length };
}

const MOTION = 32;
const WHEEL = 64;
const EXTRA_BUTTONS = 128;
const X10_OFFSET = 32;

/** `CSI < code ; column ; row M`, or `m` for a release. */
function sgrMouse(parameters: string, final: string): MouseEvent | undefined {
  const match = /^<(\d{1,3});(-?\d{1,5});(-?\d{1,5})$/.exec(parameters);
  return match ? mouseEvent(Number(match[1]), Number(match[2]), Number(match[3]), final === 'm') : undefined;
}

/** The three bytes after `CSI M`. A release does not say of which button. */
function x10Mouse(bytes: string): MouseEvent | undefined {
  // Past 223 the byte wraps around to 0.
  const value = (index: number) => (bytes.charCodeAt(index) - X10_OFFSET) & 0xff;
  return mouseEvent(value(0), value(1), value(2), (value(0) & (WHEEL | MOTION | 3)) === 3);
}

function mouseEvent(code: number, column: number, row: number, released: boolean): MouseEvent | undefined {
  const button = MOUSE_BUTTONS[(code & 3) + (code & WHEEL ? 4 : 0)];
  if (!button || code >= EXTRA_BUTTONS || (released && code & WHEEL)) return undefined;
  const action = released ? 'release' : code & MOTION && !(code & WHEEL) ? 'move' : 'press';
  return { type: 'mouse', action, button, x: Math.max(0, column - 1), y: Math.max(0, row - 1), mods: (code >> 2) & 7 };
}
