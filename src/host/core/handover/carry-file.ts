// The record that one host leaves for the next: messages as on the socket, which are only ever appended.
//
// It holds environments and unmasked screens. So it has no name, and is encrypted with a key that only the host and
// its keeper have, in case the system swaps it out or has nowhere but a disk to put it. It is really two files: a fresh
// start is written to the idle one, whose header comes last, so that a host may die at any moment.
import { type Cipher, createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { ftruncateSync } from 'node:fs';
import { MessageReader } from '../../../protocol/wire.ts';
import { openMemoryFile, readWhole, writeAt } from './memory-file.ts';

const CIPHER = 'aes-256-ctr';
const IV_BYTES = 16;
const HEADER_BYTES = IV_BYTES + 4;
/** The file starts afresh when it is this much more than twice its size after the last time. */
const SLACK_BYTES = 2 * 1024 * 1024;

const SHORT_BYTES = 512;
const ZEROS = Buffer.alloc(8 * SHORT_BYTES);

const generationOf = (file: Buffer) => (file.length < HEADER_BYTES ? 0 : file.readUInt32LE(IV_BYTES));

/** Returns the whole messages that the last host wrote. */
export function readCarryFile(descriptors: number[], key: Buffer): { message: unknown; bytes: Buffer }[] {
  const [file] = descriptors.map(readWhole).sort((a, b) => generationOf(b) - generationOf(a));
  if (!file || generationOf(file) === 0) return [];
  const decipher = createDecipheriv(CIPHER, key, file.subarray(0, IV_BYTES));
  return new MessageReader().push(decipher.update(file.subarray(HEADER_BYTES)));
}

/**
 * The cipher only combines its text with a stream of key bytes. A call to it costs the same for one echoed key as
 * for a page, so for short messages that stream is made a block ahead.
 */
class KeyStream {
  private ahead: Buffer = Buffer.alloc(0);
  private used = 0;

  constructor(private readonly cipher: Cipher) {}

  encrypt(message: Buffer): Buffer {
    const { length } = message;
    const left = this.ahead.length - this.used;
    if (length > left && length <= SHORT_BYTES) {
      this.ahead = Buffer.concat([this.ahead.subarray(this.used), this.cipher.update(ZEROS)]);
      this.used = 0;
    }
    const { ahead, used } = this;
    if (used === ahead.length) return this.cipher.update(message);
    const count = Math.min(length, ahead.length - used);
    for (let at = 0; at < count; at++) ahead[used + at] = (ahead[used + at] ?? 0) ^ (message[at] ?? 0);
    this.used += count;
    const start = ahead.subarray(used, used + count);
    return count === length ? start : Buffer.concat([start, this.cipher.update(message.subarray(count))]);
  }
}

export class CarryFile {
  readonly key = randomBytes(32);
  readonly even = openMemoryFile();
  readonly odd = openMemoryFile();
  private generation = 0;
  /** Undefined after a write has failed, when nothing more can be appended. */
  private cipher: KeyStream | undefined;
  private size = 0;
  private freshSize = 0;

  get needsFreshStart(): boolean {
    return !this.cipher || this.size > 2 * this.freshSize + SLACK_BYTES;
  }

  append(message: Buffer): void {
    try {
      if (this.cipher) writeAt(this.fileOf(this.generation), this.cipher.encrypt(message), this.size);
      this.size += message.length;
    } catch {
      this.cipher = undefined;
    }
  }

  /** Replaces everything by these messages. If it throws, what was there before can still be read. */
  startAfresh(messages: Iterable<Buffer>): void {
    const generation = this.generation + 1;
    const file = this.fileOf(generation);
    const header = randomBytes(HEADER_BYTES);
    header.writeUInt32LE(generation, IV_BYTES);
    const cipher = createCipheriv(CIPHER, this.key, header.subarray(0, IV_BYTES));
    this.cipher = undefined;
    ftruncateSync(file);
    let size = HEADER_BYTES;
    for (const message of messages) {
      writeAt(file, cipher.update(message), size);
      size += message.length;
    }
    writeAt(file, header, 0);
    ftruncateSync(this.fileOf(this.generation));
    Object.assign(this, { generation, cipher: new KeyStream(cipher), size, freshSize: size });
  }

  private fileOf(generation: number): number {
    return generation % 2 === 0 ? this.even : this.odd;
  }
}
