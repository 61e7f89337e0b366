import { EventEmitter } from 'node:events';
import { closeSync, constants, openSync, readSync, writeSync } from 'node:fs';
import { ReadStream } from 'node:tty';
import { codeOf, UserError } from '../store/errors.ts';
import { PANE_MARK } from './environment.ts';
import { holdFloodsFor, noteRead, waitForTurn } from './floods.ts';
import { nodePty } from './native-pty.ts';
import { requireSpareFiles } from './open-files.ts';
import { awaitExit, type Command, startWithWaiter } from './waiter.ts';

const MAX_UNREAD_INPUT_BYTES = 32 * 1024 * 1024;
const INPUT_BLOCK_BYTES = 16 * 1024;
const MAX_RETRY_MS = 100;
/**
 * Limits the reads after a program's exit. This is more than a pty holds, so it matters only if a leftover child keeps
 * writing.
 */
const MAX_FINAL_READS = 256;
/** This many reads take all that a pty holds. */
const MAX_BACKLOG_READS = 20;

/**
 * All ptys share this buffer, since output is parsed before the next read. Its size is the most that one pane is read
 * at a time.
 */
const readBuffer = Buffer.allocUnsafeSlow(8192);
/**
 * A read of this size means a flood, although the buffer is not full: Linux gives a pty's output in pieces of 4 KB at
 * most.
 */
const FLOOD_BYTES = 2048;

/** All that another host needs in order to take a program over. `master` and `waiter` are descriptors. */
export interface Terminal {
  pid: number;
  device: string;
  master: number;
  waiter: number | null;
  /** The value of `PANE_MARK` in the program's environment. */
  mark: string | undefined;
}

/** The terminals that are open. `change` comes whenever a descriptor of one is opened or closed. */
export const terminals = Object.assign(new EventEmitter<{ change: [] }>(), { open: new Set<Terminal>() });

interface BacklogEvents {
  grew: [pid: number, bytes: Buffer];
  /** `shrank` follows, even if the program has taken nothing. */
  writing: [pid: number];
  shrank: [pid: number, bytes: number];
}

/** The terminals that have input waiting. A key that its terminal takes at once makes no event. */
export const backlogs = Object.assign(new EventEmitter<BacklogEvents>(), { waiting: new Set<Pty>() });

export interface PtyListeners {
  /** `data` is only valid during the call. The program is held up for as long as this takes: that is the flow control. */
  onOutput(data: Buffer): void;
  /** Comes after the last output. Death by a signal is 128 plus its number, as in a shell. */
  onExit(code: number): void;
}

export type PtyOptions = Command & PtyListeners & { cols: number; rows: number };

const openSlave = (device: string) => openSync(device, constants.O_RDWR | constants.O_NOCTTY);

export class Pty {
  readonly pid: number;
  private readonly master: number;
  private readonly reader: ReadStream;
  private unwritten: Buffer[] = [];
  private unwrittenBytes = 0;
  /** Where small pieces of waiting input are gathered. */
  private block = { bytes: Buffer.alloc(0), used: 0 };
  private retry: NodeJS.Timeout | undefined;
  private closed = false;
  private reading = false;

  static start({ cols, rows, onOutput, onExit, ...command }: PtyOptions): Pty {
    requireSpareFiles();
    const { master, slave: inheritable, pty: device } = nodePty().native.open(cols, rows);
    const slave = openSlave(device);
    closeSync(inheritable);
    try {
      const terminal = { device, master, mark: command.env[PANE_MARK], ...startWithWaiter(command, device) };
      const pty = new Pty(terminal, slave, { onOutput, onExit });
      pty.follow();
      pty.read();
      return pty;
    } catch (error) {
      closeSync(slave);
      closeSync(master);
      throw error;
    }
  }

  /** Takes over a program that an earlier host started. Nothing of it is consumed until `follow` and `read`. */
  static adopt(terminal: Terminal, listeners: PtyListeners): Pty {
    let slave: number | undefined;
    try {
      slave = openSlave(terminal.device);
    } catch {
      // The program has made its terminal exclusive, or has changed its owner.
    }
    return new Pty(terminal, slave, listeners);
  }

  /** `slave` is held open so that the program's exit does not hang up the pty with output still unread. */
  private constructor(
    private readonly terminal: Terminal,
    private readonly slave: number | undefined,
    private readonly listeners: PtyListeners,
  ) {
    ({ pid: this.pid, master: this.master } = terminal);
    const callback = (length: number): boolean => {
      listeners.onOutput(readBuffer.subarray(0, length));
      noteRead(this.reader);
      if (length < FLOOD_BYTES) return true;
      waitForTurn(this.reader);
      return false;
    };
    // Making the stream starts no read.
    this.reader = new ReadStream(this.master, { onread: { buffer: readBuffer, callback } } as object);
    this.reader.on('error', () => this.hangUp()).on('end', () => this.hangUp());
    terminals.open.add(terminal);
    terminals.emit('change');
  }

  /** Starts to wait for the program's exit. */
  follow(): void {
    const { terminal } = this;
    const forgetWaiter = () => {
      terminal.waiter = null;
      terminals.emit('change');
    };
    awaitExit(terminal.pid, terminal.waiter, forgetWaiter, (code) => {
      if (this.reading) this.readWaiting(MAX_FINAL_READS);
      this.hangUp();
      this.listeners.onExit(code);
    });
  }

  /** Starts to read. With `backlog`, what the program wrote while no host was reading is taken before this returns. */
  read({ backlog = false } = {}): void {
    this.reading = true;
    if (!this.closed) this.reader.resume();
    if (backlog) this.readWaiting(MAX_BACKLOG_READS);
  }

  /** The command name of the job in the foreground. */
  get foreground(): string | undefined {
    if (this.closed) return undefined;
    const { native } = nodePty();
    return process.platform === 'darwin'
      ? native.process(this.master)
      : native.process(this.master, this.terminal.device);
  }

  /** How much input the program has yet to take. */
  get backlog(): number {
    return this.unwrittenBytes;
  }

  /** The input that the program has yet to take. */
  unreadInput(): Buffer {
    return Buffer.concat(this.unwritten);
  }

  write(data: Buffer): void {
    if (this.closed || data.length === 0) return;
    if (this.unwrittenBytes + data.length > MAX_UNREAD_INPUT_BYTES) {
      throw new UserError(
        'The program is not reading its input, and 32 MB are waiting. Let it catch up, or close the pane.',
      );
    }
    if (this.retry && data.length < INPUT_BLOCK_BYTES) this.gather(data);
    else this.unwritten.push(data);
    this.unwrittenBytes += data.length;
    if (this.retry) return void backlogs.emit('grew', this.pid, data);
    this.writeSome(1);
    if (!this.retry || this.closed) return;
    backlogs.waiting.add(this);
    backlogs.emit('grew', this.pid, data.subarray(-this.unwrittenBytes));
  }

  /** Call after writing a key. */
  expectEcho(): void {
    holdFloodsFor(this.reader);
  }

  resize(cols: number, rows: number): void {
    // A closed descriptor's number may be another pane's by now.
    if (!this.closed) nodePty().native.resize(this.master, cols, rows, 0, 0);
  }

  /** Closes the terminal, which sends the program SIGHUP once the keeper has let go of it too. */
  hangUp(): void {
    if (this.closed) return;
    this.closed = true;
    clearTimeout(this.retry);
    this.unwritten = [];
    if (backlogs.waiting.delete(this)) backlogs.emit('shrank', this.pid, this.unwrittenBytes);
    if (this.slave !== undefined) closeSync(this.slave);
    this.reader.destroy();
    terminals.open.delete(this.terminal);
    terminals.emit('change');
  }

  /**
   * Copies waiting input into shared blocks. A program may ask for many replies and read none, and a buffer for each
   * would be costly.
   */
  private gather(data: Buffer): void {
    if (this.block.used + data.length > this.block.bytes.length) {
      this.block = { bytes: Buffer.allocUnsafeSlow(INPUT_BLOCK_BYTES), used: 0 };
    }
    const { bytes, used } = this.block;
    const earlier = this.unwritten.at(-1)?.buffer === bytes.buffer ? this.unwritten.pop() : undefined;
    this.block.used += data.copy(bytes, used);
    this.unwritten.push(bytes.subarray(earlier?.byteOffset ?? used, this.block.used));
  }

  /** Node cannot wait for a pty to become writable, so a full one is tried again, less and less often. */
  private writeSome(waitMs: number): void {
    this.retry = undefined;
    let nextWaitMs = waitMs;
    for (let data = this.unwritten[0]; data; data = this.unwritten[0]) {
      let written: number;
      try {
        written = writeSync(this.master, data);
      } catch (error) {
        if (codeOf(error) !== 'EAGAIN') return this.hangUp();
        this.retry = setTimeout(() => this.writeMore(Math.min(nextWaitMs * 2, MAX_RETRY_MS)), nextWaitMs);
        return;
      }
      nextWaitMs = 1;
      this.unwrittenBytes -= written;
      if (written < data.length) this.unwritten[0] = data.subarray(written);
      else this.unwritten.shift();
    }
  }

  private writeMore(waitMs: number): void {
    const before = this.unwrittenBytes;
    backlogs.emit('writing', this.pid);
    this.writeSome(waitMs);
    backlogs.emit('shrank', this.pid, before - this.unwrittenBytes);
    if (!this.retry) backlogs.waiting.delete(this);
  }

  private readWaiting(most: number): void {
    for (let reads = 0; reads < most && !this.closed; reads++) {
      let length: number;
      try {
        length = readSync(this.master, readBuffer);
      } catch {
        return;
      }
      if (length === 0) return;
      this.listeners.onOutput(readBuffer.subarray(0, length));
    }
  }
}
