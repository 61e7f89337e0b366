import type { InputEvent, PasteEvent } from '../../../terminal/input.ts';
import { ESC, MAX_SEQUENCE, scan, type TerminalReply } from './decoder-scan.ts';

export type { TerminalReply };
export type DecodedInput = InputEvent | TerminalReply | PasteRefused;

/** How long to wait after bytes that may be a whole key (Esc, Alt+[). It outlasts a slow link's stutter. */
const KEY_PATIENCE_MS = 100;
const SEQUENCE_PATIENCE_MS = 1000;
const PASTE_PATIENCE_MS = 3000;
/** A terminal writes Alt+key at once. A longer gap after ESC means two keys. */
const CHORD_GAP_MS = 15;

const WHOLE_KEY = /^\x1b\x1b?[[\]OP_]?$/;
const CONTINUES_SEQUENCE = /^(?:[[\]P_]|O.)/;
/** Matches more text than anyone types between two reads. */
const BULK_TEXT = /^[^\x1b]{16}/;

const PASTE_END = '\x1b[201~';
const MEGABYTE = 1024 * 1024;
export const MAX_PASTE_BYTES = 16 * MEGABYTE;

/** A paste over the cap. None of it is delivered; `message` is for the user. */
export interface PasteRefused {
  type: 'pasteRefused';
  message: string;
}

/** Gathers one bracketed paste from latin1 chunks, looking at each byte once. */
class PasteCollector {
  private parts: string[] = [];
  private size = 0;
  /** The last few bytes, which may be the beginning of the end marker. */
  private held = '';

  /** Once the paste has ended, returns what follows it. */
  add(chunk: string): string | undefined {
    const input = this.held + chunk;
    const end = input.indexOf(PASTE_END);
    if (end >= 0) {
      this.held = input.slice(0, end);
      return input.slice(end + PASTE_END.length);
    }
    const safe = Math.max(0, input.length - PASTE_END.length + 1);
    this.keep(input.slice(0, safe));
    this.held = input.slice(safe);
    return undefined;
  }

  finish(): PasteEvent | PasteRefused {
    this.keep(this.held);
    if (this.size <= MAX_PASTE_BYTES) {
      return { type: 'paste', text: Buffer.from(this.parts.join(''), 'latin1').toString() };
    }
    const message = `Nothing was pasted: the limit is ${MAX_PASTE_BYTES / MEGABYTE} MB. Save the text to a file instead.`;
    return { type: 'pasteRefused', message };
  }

  private keep(part: string): void {
    this.size += part.length;
    if (this.size <= MAX_PASTE_BYTES) this.parts.push(part);
    else this.parts = [];
  }
}

/** Turns the bytes a terminal sends into events. It sets no timer: see `patienceMs`. */
export class InputDecoder {
  private pending = '';
  private lastPushAt = 0;
  private paste: PasteCollector | undefined;
  private pasteStalled = false;

  constructor(
    private readonly emit: (event: DecodedInput) => void,
    private readonly now: () => number = () => performance.now(),
  ) {}

  /** After how long to call `flush` if nothing more arrives; undefined when nothing is waiting. */
  get patienceMs(): number | undefined {
    if (this.paste) return PASTE_PATIENCE_MS;
    if (!this.pending) return undefined;
    return WHOLE_KEY.test(this.pending) ? KEY_PATIENCE_MS : SEQUENCE_PATIENCE_MS;
  }

  push(bytes: Buffer): void {
    if (bytes.length === 0) return;
    const chunk = bytes.toString('latin1');
    const now = this.now();
    const isLate = now - this.lastPushAt > CHORD_GAP_MS;
    this.lastPushAt = now;
    if (this.pending === ESC && isLate && !CONTINUES_SEQUENCE.test(chunk)) this.flush();
    // The rest of a paste that the link held up must not run as keys.
    if (this.pasteStalled && (BULK_TEXT.test(chunk) || chunk.includes(PASTE_END))) this.resumePaste(chunk);
    this.pasteStalled = false;
    this.decode(this.pending + chunk, false);
  }

  /** Stops waiting: a key or an unfinished paste is delivered, half a report is dropped. */
  flush(): void {
    const { paste } = this;
    if (paste) {
      this.paste = undefined;
      this.pasteStalled = true;
      this.emit(paste.finish());
    } else {
      this.decode(this.pending, true);
    }
  }

  private resumePaste(chunk: string): void {
    const isNewPaste = chunk.startsWith('\x1b[200~');
    if (!isNewPaste) this.paste = new PasteCollector();
  }

  private decode(bytes: string, ended: boolean): void {
    this.pending = '';
    let input = bytes;
    let at = 0;
    while (at < input.length) {
      const { paste } = this;
      if (paste) {
        const rest = paste.add(input.slice(at));
        if (rest === undefined) return;
        this.paste = undefined;
        this.emit(paste.finish());
        input = rest;
        at = 0;
        continue;
      }
      const token = scan(input, at, ended);
      if (!token) {
        this.pending = shortened(input.slice(at));
        return;
      }
      at += token.length;
      if (token.event === 'pasteStart') this.paste = new PasteCollector();
      else if (token.event) this.emit(token.event);
    }
  }
}

/** Cuts the middle out of an endless sequence. It stays too long, so it is dropped when it does end. */
function shortened(sequence: string): string {
  const head = MAX_SEQUENCE + 2;
  return sequence.length > head + 1 ? sequence.slice(0, head) + sequence.slice(-1) : sequence;
}
