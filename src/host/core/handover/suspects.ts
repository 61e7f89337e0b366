// Finds the pane whose output crashes the host. For a while after a crash, the host notes in a file what it is about to
// parse. A note that the next host finds is a strike against it.
import { ftruncateSync } from 'node:fs';
import { inherited } from './inheritance.ts';
import { openMemoryFile, readWhole, writeAt } from './memory-file.ts';

const NOTE_BYTES = 64;
const NO_NOTE = Buffer.alloc(NOTE_BYTES, ' ');
const WATCH_MS = 10_000;
/** A kill from outside may come at any moment, so fewer strikes than this prove nothing. */
const GUILTY = 3;

export class Suspects {
  readonly descriptor = inherited?.files.suspects ?? openMemoryFile();
  private strikes: Record<string, number> = {};
  private watchUntil = 0;

  constructor() {
    const file = readWhole(this.descriptor);
    try {
      this.strikes = JSON.parse(file.toString('utf8', NOTE_BYTES));
    } catch {
      // No host has had a suspect.
    }
    const note = file.toString('utf8', 0, NOTE_BYTES).trim();
    if (note) this.strikes[note] = (this.strikes[note] ?? 0) + 1;
    // The last host ended for another reason, which may have been that of the earlier ones too.
    else this.strikes = {};
    if (inherited) this.save();
  }

  /** How many times `name` has crashed the host since that became certain, counting from 1; or 0 if it is not. */
  guilt(name: string): number {
    return Math.max(0, (this.strikes[name] ?? 0) - GUILTY + 1);
  }

  /** Takes notes for a while, and acquits `name` if the host lives through that. */
  watch(name: string): void {
    this.watchUntil = performance.now() + WATCH_MS;
    if (name in this.strikes) setTimeout(() => this.acquit(name), WATCH_MS).unref();
  }

  acquit(name: string): void {
    if (!(name in this.strikes)) return;
    delete this.strikes[name];
    this.save();
  }

  /** Runs something that may crash the host. */
  guard(name: string, task: () => void): void {
    if (this.watchUntil === 0 || performance.now() > this.watchUntil) return task();
    this.write(Buffer.from(name.padEnd(NOTE_BYTES)));
    try {
      task();
    } finally {
      this.write(NO_NOTE);
    }
  }

  private save(): void {
    const content = Buffer.concat([NO_NOTE, Buffer.from(JSON.stringify(this.strikes))]);
    if (this.write(content)) ftruncateSync(this.descriptor, content.length);
  }

  private write(bytes: Buffer): boolean {
    try {
      writeAt(this.descriptor, bytes, 0);
      return true;
    } catch {
      // With no room for notes, there is only the keeper's back-off.
      return false;
    }
  }
}
