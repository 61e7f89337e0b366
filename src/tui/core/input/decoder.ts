import type { InputEvent } from '../../../terminal/input.ts';
import { PASTE_END, PasteCollector, type PasteRefused } from './decoder-paste.ts';
import { ESC, MAX_SEQUENCE, scan, type TerminalReply } from './decoder-scan.ts';

export type { TerminalReply };
export type DecodedInput = InputEvent | TerminalReply | PasteRefused;

/** For bytes that are a whole key as they stand (Esc, Alt+[): longer than a slow link's stutter, yet hardly felt. */
const KEY_PATIENCE_MS = 100;
const SEQUENCE_PATIENCE_MS = 1000;
const PASTE_PATIENCE_MS = 3000;
/** A terminal writes Alt+key at once. A longer gap after ESC means two keys. */
const CHORD_GAP_MS = 15;

const WHOLE_KEY = /^\x1b\x1b?[[\]OP_]?$/;
const CONTINUES_SEQUENCE = /^(?:[[\]P_]|O.)/;
/** More than anyone types between two reads. */
const BULK_TEXT = /^[^\x1b]{16}/;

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
