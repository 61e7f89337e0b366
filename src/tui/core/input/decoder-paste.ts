import type { PasteEvent } from '../../../terminal/input.ts';

export const PASTE_END = '\x1b[201~';
const MEGABYTE = 1024 * 1024;
export const MAX_PASTE_BYTES = 16 * MEGABYTE;

/** A paste over the cap. None of it is delivered; `message` is for the user. */
export interface PasteRefused {
  type: 'pasteRefused';
  message: string;
}

/** Gathers one bracketed paste from latin1 chunks, looking at each byte once. */
export class PasteCollector {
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
