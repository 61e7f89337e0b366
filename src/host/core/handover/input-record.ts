// Input that a program's terminal has no room for waits in the host, so it is carried too: each piece as it begins to
// wait, and then how much of it the program has taken.
import { backlogs } from '../../../panes/pty.ts';
import { encodeMessage } from '../../../protocol/wire.ts';

/** `input` is the program's pid. A message with nothing else has more waiting input in its bytes. */
export interface InputMessage {
  input: number;
  /** A write begins. Until `taken` follows, nobody knows how far it got. */
  writing?: true;
  taken?: number;
}

export function recordInput(append: (message: Buffer) => void): void {
  const record = (message: InputMessage, bytes?: Buffer) => append(encodeMessage(message, bytes));
  backlogs.on('grew', (input, bytes) => record({ input }, bytes));
  backlogs.on('writing', (input) => record({ input, writing: true }));
  backlogs.on('shrank', (input, taken) => record({ input, taken }));
}

/** The messages with which a record starts. */
export const waitingInput = (): Buffer[] =>
  [...backlogs.waiting].map((pty) => encodeMessage({ input: pty.pid } satisfies InputMessage, pty.unreadInput()));

export class ReceivedInput {
  private readonly pieces: Buffer[] = [];
  private taken = 0;
  private isWriting = false;

  add({ writing, taken = 0 }: InputMessage, bytes: Buffer): void {
    this.pieces.push(bytes);
    this.taken += taken;
    this.isWriting = writing === true;
  }

  /** Nothing, after a crash in the middle of a write: a command must not reach a program twice, or in part. */
  get unread(): Buffer {
    return this.isWriting ? Buffer.alloc(0) : Buffer.concat(this.pieces).subarray(this.taken);
  }
}
