const ASK = '\x1b[5n';
export const PACE_REPLY = '\x1b[0n';
const ASK_EVERY_BYTES = 4096;
const MAX_UNSEEN_BYTES = 16 * 1024;
const GIVE_UP_MS = 3000;

/**
 * Keeps output from piling up in a slow link, where ssh would hold megabytes of old frames in front of the new one.
 * A status request follows every few kilobytes, and its answer shows how far the terminal has got.
 */
export class Pacer {
  /** How many bytes were written before each unanswered request. */
  private readonly unseen: number[] = [];
  private sinceAsking = 0;
  /** A terminal that never answers is never waited for. */
  private answers = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly onProgress: () => void) {}

  get behind(): boolean {
    return this.answers && this.unseen.reduce((sum, bytes) => sum + bytes, 0) > MAX_UNSEEN_BYTES;
  }

  get awaitsAnswer(): boolean {
    return this.unseen.length > 0;
  }

  /** Returns `output`, followed by a status request if one is due. */
  stamp(output: string): string {
    this.sinceAsking += output.length;
    return this.answers && this.sinceAsking >= ASK_EVERY_BYTES ? output + this.ask() : output;
  }

  ask(): string {
    this.unseen.push(this.sinceAsking);
    this.sinceAsking = 0;
    this.timer ??= setTimeout(() => this.giveUp(), GIVE_UP_MS);
    return ASK;
  }

  answered(): void {
    this.answers = true;
    this.unseen.shift();
    clearTimeout(this.timer);
    this.timer = this.awaitsAnswer ? setTimeout(() => this.giveUp(), GIVE_UP_MS) : undefined;
    this.onProgress();
  }

  private giveUp(): void {
    this.answers = false;
    this.unseen.length = 0;
    this.timer = undefined;
    this.onProgress();
  }
}
