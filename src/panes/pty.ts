// The only file that reaches past node-pty's public API. It takes the native fork and does the reading and writing
// itself, because node-pty's own streams lose the last output at exit and spin on a program that does not read.

import { closeSync, constants, openSync, readSync, writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { ReadStream } from 'node:tty';
import { codeOf, UserError } from '../store/errors.ts';
import { holdFloodsFor, noteRead, waitForTurn } from './floods.ts';
import { requireSpareFiles } from './open-files.ts';

interface NativePty {
  fork(
    file: string,
    args: string[],
    env: string[],
    cwd: string,
    cols: number,
    rows: number,
    uid: number,
    gid: number,
    utf8: boolean,
    helperPath: string,
    onExit: (code: number, signal: number) => void,
  ): { fd: number; pid: number; pty: string };
  resize(fd: number, cols: number, rows: number, pixelWidth: number, pixelHeight: number): void;
  process(fd: number, device?: string): string | undefined;
}

const load = createRequire(import.meta.url);
const { module: native, dir }: { module: NativePty; dir: string } =
  load('node-pty/lib/utils.js').loadNativeModule('pty');
const SPAWN_HELPER = join(dirname(load.resolve('node-pty')), dir, 'spawn-helper');

const MAX_UNREAD_INPUT_BYTES = 32 * 1024 * 1024;
const INPUT_BLOCK_BYTES = 16 * 1024;
const MAX_RETRY_MS = 100;
/**
 * Limits the reads after a program's exit. This is more than a pty holds, so it matters only if a leftover child keeps
 * writing.
 */
const MAX_FINAL_READS = 256;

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

export interface PtyOptions {
  file: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
  cols: number;
  rows: number;
  /** `data` is only valid during the call. The program is held up for as long as this takes: that is the flow control. */
  onOutput(data: Buffer): void;
  /** Comes after the last output. Death by a signal is 128 plus its number, as in a shell. */
  onExit(code: number): void;
}

export class Pty {
  readonly pid: number;
  private readonly master: number;
  private readonly device: string;
  /** Held open so that the program's exit does not hang up the pty with output still unread. */
  private readonly slave: number;
  private readonly reader: ReadStream;
  private unwritten: Buffer[] = [];
  private unwrittenBytes = 0;
  /** Where small pieces of waiting input are gathered. */
  private block = { bytes: Buffer.alloc(0), used: 0 };
  private retry: NodeJS.Timeout | undefined;
  private closed = false;

  constructor({ file, args, cwd, env, cols, rows, onOutput, onExit }: PtyOptions) {
    requireSpareFiles();
    const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    const child = native.fork(file, args, variables, cwd, cols, rows, -1, -1, true, SPAWN_HELPER, (code, signal) => {
      this.readRest(onOutput);
      this.hangUp();
      onExit(signal ? 128 + signal : code);
    });
    this.pid = child.pid;
    this.master = child.fd;
    this.device = child.pty;
    this.slave = openSync(child.pty, constants.O_RDWR | constants.O_NOCTTY);
    const callback = (length: number): boolean => {
      onOutput(readBuffer.subarray(0, length));
      noteRead(this.reader);
      if (length < FLOOD_BYTES) return true;
      waitForTurn(this.reader);
      return false;
    };
    this.reader = new ReadStream(child.fd, { onread: { buffer: readBuffer, callback } } as object);
    this.reader.on('error', () => this.hangUp()).on('end', () => this.hangUp());
    this.reader.resume();
  }

  /** The command name of the job in the foreground. */
  get foreground(): string | undefined {
    if (this.closed) return undefined;
    return process.platform === 'darwin' ? native.process(this.master) : native.process(this.master, this.device);
  }

  /** How much input the program has yet to take. */
  get backlog(): number {
    return this.unwrittenBytes;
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
    if (!this.retry) this.writeSome(1);
  }

  /** Call after writing a key. */
  expectEcho(): void {
    holdFloodsFor(this.reader);
  }

  resize(cols: number, rows: number): void {
    // A closed descriptor's number may be another pane's by now.
    if (!this.closed) native.resize(this.master, cols, rows, 0, 0);
  }

  /** Closes the terminal, which sends the program SIGHUP. */
  hangUp(): void {
    if (this.closed) return;
    this.closed = true;
    clearTimeout(this.retry);
    this.unwritten = [];
    closeSync(this.slave);
    this.reader.destroy();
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
        this.retry = setTimeout(() => this.writeSome(Math.min(nextWaitMs * 2, MAX_RETRY_MS)), nextWaitMs);
        return;
      }
      nextWaitMs = 1;
      this.unwrittenBytes -= written;
      if (written < data.length) this.unwritten[0] = data.subarray(written);
      else this.unwritten.shift();
    }
  }

  private readRest(onOutput: (data: Buffer) => void): void {
    for (let reads = 0; reads < MAX_FINAL_READS && !this.closed; reads++) {
      let length: number;
      try {
        length = readSync(this.master, readBuffer);
      } catch {
        return;
      }
      if (length === 0) return;
      onOutput(readBuffer.subarray(0, length));
    }
  }
}
