import type { Selections } from '../../../terminal/screen.ts';
import type { OscHandler } from './core.ts';

export const CLIPBOARD_OSC = 52;
export const MAX_CLIPBOARD_OSC_LENGTH = 4 * 1024 * 1024;
const MOST_SELECTIONS = 12;
const SEMICOLON = 0x3b;
const ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
/** The value of each base64 digit, the URL-safe ones included, by character code. Anything else is -1. */
const DIGITS = Int8Array.from({ length: 128 }, (_, code) =>
  ALPHABET.indexOf(String.fromCharCode(code).replace('-', '+').replace('_', '/')),
);

/**
 * Decodes an OSC 52 as it arrives, into one buffer. xterm's own handlers build their payload as a string, a character at
 * a time, which costs over 30 bytes for each.
 */
export class ClipboardHandler implements OscHandler {
  /** The buffer is made at the first copy and then reused. The system backs only the part that has been written. */
  private bytes: Buffer | undefined;
  private length = 0;
  private pastSelection = false;
  private named = '';
  private bits = 0;
  private bitCount = 0;

  constructor(private readonly onCopy: (text: string, selections: Selections) => void) {}

  start(): void {
    this.length = this.bitCount = 0;
    this.pastSelection = false;
    this.named = '';
  }

  put(codes: Uint32Array, from: number, to: number): void {
    this.bytes ??= Buffer.allocUnsafeSlow((MAX_CLIPBOARD_OSC_LENGTH / 4) * 3);
    for (let at = from; at < to; at++) {
      const code = codes[at] ?? 0;
      this.pastSelection ||= code === SEMICOLON;
      if (!this.pastSelection && this.named.length < MOST_SELECTIONS) this.named += String.fromCharCode(code);
      const digit = DIGITS[code] ?? -1;
      if (digit < 0 || !this.pastSelection) continue;
      this.bits = (this.bits << 6) | digit;
      this.bitCount += 6;
      if (this.bitCount < 8) continue;
      this.bitCount -= 8;
      this.bytes[this.length++] = this.bits >> this.bitCount;
    }
  }

  /** A request to read the clipboard (`?`) decodes to nothing and gets no answer, since any program could send it. */
  end(complete: boolean): boolean {
    const selections = !this.named.includes('p') ? 'c' : this.named.includes('c') ? 'cp' : 'p';
    if (complete && this.bytes && this.length > 0) this.onCopy(this.bytes.toString('utf8', 0, this.length), selections);
    return true;
  }
}
