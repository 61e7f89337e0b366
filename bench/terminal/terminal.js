// The user's terminal. Output is stamped as it arrives and parsed only when asked for, so that during a measurement
// the emulator neither delays the stamps nor takes a core from the multiplexer that sends the most.
import { writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import xterm from '@xterm/headless';
import { spawn } from 'node-pty';
import { SlowLink } from './link.js';

export const COLUMNS = 200;
export const ROWS = 50;

const TIMEOUT_MS = 60_000;
const CHUNKS_AT_ONCE = 500;
const STATUS_QUERY = '\x1b[5n';
const STATUS_OK = '\x1b[0n';
/** Cutting here keeps a finished frame from being hidden by the start of the next in the same read. */
const BEFORE_FRAME = /(?=\x1b\[\?2026h)/;
const COLOURS = { 10: 'rgb:dddd/dddd/dddd', 11: 'rgb:1111/1111/1111' };

export class Terminal {
  /** How many bytes have arrived. */
  bytes = 0;
  #emulator = new xterm.Terminal({ cols: COLUMNS, rows: ROWS, scrollback: 0, allowProposedApi: true, logLevel: 'off' });
  #unparsed = [];
  #parsedAt = 0;
  #tail = '';
  #exited = false;
  #link;
  #pty;

  constructor(command, args, { cwd, env }) {
    this.openedAt = performance.now();
    this.#pty = spawn(command, args, { name: env.TERM, cols: COLUMNS, rows: ROWS, cwd, env, encoding: null });
    this.pid = this.#pty.pid;
    this.#pty.onData((bytes) => (this.#link ? this.#link.send(bytes) : this.#arrive(bytes)));
    this.#pty.onExit(() => {
      this.#exited = true;
    });
    // The emulator itself answers device attributes, mode queries and cursor reports.
    this.#emulator.onData((reply) => reply !== STATUS_OK && this.type(reply));
    for (const [code, colour] of Object.entries(COLOURS)) {
      this.#emulator.parser.registerOscHandler(Number(code), (data) => {
        if (data === '?') this.type(`\x1b]${code};${colour}\x1b\\`);
        return true;
      });
    }
  }

  /** Returns the time of typing. */
  type(text) {
    const at = performance.now();
    try {
      // node-pty's own write goes through the thread pool, whose delay would count as the multiplexer's.
      if (!this.#exited) writeSync(this.#pty.fd, text);
    } catch (error) {
      if (error.code !== 'EBADF' && error.code !== 'EIO') throw error;
    }
    return at;
  }

  slowTo(bitsPerSecond) {
    this.#link = new SlowLink(this.#pty, bitsPerSecond, (bytes) => this.#arrive(bytes));
  }

  /** The screen, as far as it has been parsed. */
  get text() {
    const buffer = this.#emulator.buffer.active;
    return Array.from({ length: ROWS }, (_, y) => buffer.getLine(buffer.baseY + y).translateToString(true)).join('\n');
  }

  /** Parses what has arrived so far, calling `observe(arrivalTime)` at each screen that a user could have seen. */
  async replay(observe) {
    const chunks = this.#unparsed.splice(0);
    while (chunks.length > 0) {
      const parse = ({ at, bytes }) =>
        new Promise((resolve) => {
          this.#emulator.write(bytes, () => {
            this.#parsedAt = at;
            if (!this.#emulator.modes.synchronizedOutputMode) observe?.(at);
            resolve();
          });
        });
      await Promise.all(chunks.splice(0, CHUNKS_AT_ONCE).map(parse));
    }
  }

  /** The arrival time of the first screen that passes the test. */
  async until(what, test) {
    const deadline = performance.now() + TIMEOUT_MS;
    let passedAt = test(this.text) ? this.#parsedAt : undefined;
    while (passedAt === undefined) {
      if (performance.now() > deadline || (this.#exited && this.#unparsed.length === 0)) {
        throw new Error(`the screen never showed ${what}:\n${this.text.trimEnd()}`);
      }
      await sleep(2);
      await this.replay((at) => {
        if (passedAt === undefined && test(this.text)) passedAt = at;
      });
    }
    return passedAt;
  }

  shows(...texts) {
    return this.until(texts.join(', '), (screen) => texts.every((text) => screen.includes(text)));
  }

  /** Lets time pass, answering queries. */
  async settle(ms) {
    for (const end = performance.now() + ms; performance.now() < end; await sleep(10)) await this.replay();
    await this.replay();
  }

  close() {
    this.#link?.close();
    if (!this.#exited) this.#pty.kill('SIGHUP');
    this.#exited = true;
  }

  #arrive(bytes) {
    const at = performance.now();
    const chunk = bytes.toString('latin1');
    for (const part of chunk.split(BEFORE_FRAME)) this.#unparsed.push({ at, bytes: Buffer.from(part, 'latin1') });
    this.bytes += bytes.length;
    // A program may pace its frames by this query, so the answer cannot wait for the parser.
    const text = this.#tail + chunk;
    this.#tail = text.slice(1 - STATUS_QUERY.length);
    const queries = text.split(STATUS_QUERY).length - 1;
    if (queries > 0) this.type(STATUS_OK.repeat(queries));
  }
}
