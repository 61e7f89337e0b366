import { Pty, type PtyOptions } from '../../../panes/pty.ts';

/** A program on a pane's terminal. The host knows no more of it than this, and does not assume that it is its child. */
export interface PaneProcess {
  readonly pid: number;
  /** The command name of the job in the foreground. */
  readonly foreground: string | undefined;
  /** How many bytes of input the program has yet to take. */
  readonly backlog: number;
  write(data: Buffer): void;
  /** Says that a key was just written, so that its echo is read before other panes' floods. */
  expectEcho(): void;
  resize(cols: number, rows: number): void;
  /** Closes the terminal, which sends the program SIGHUP. */
  hangUp(): void;
}

export const startProcess = (options: PtyOptions): PaneProcess => Pty.start(options);

/** Terminal replies stop when a program has this much input unread, so that one that only asks cannot fill memory. */
const MAX_BACKLOG_FOR_REPLIES = 1024 * 1024;

/** Passes the emulator's answer to a query on to the program that asked. */
export function writeReply(program: PaneProcess | undefined, reply: string): void {
  if (program && program.backlog < MAX_BACKLOG_FOR_REPLIES) program.write(Buffer.from(reply));
}
