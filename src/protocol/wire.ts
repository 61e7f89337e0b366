// On the socket a message is two 32-bit lengths, then that much JSON, then that many raw bytes.
import type { Duplex } from 'node:stream';
import { UserError } from '../store/errors.ts';

/**
 * Raised when an old client and a new host, or the reverse, could misread each other.
 * `hello`, `host.stop` and `host.restart` never change.
 */
export const PROTOCOL = 3;
export const MAX_REQUEST_BYTES = 64 * 1024 * 1024;

const HEADER_BYTES = 8;
const NO_BYTES = Buffer.alloc(0);

export function encodeMessage(message: unknown, bytes: Buffer = NO_BYTES): Buffer {
  const json = JSON.stringify(message);
  const length = Buffer.byteLength(json);
  const encoded = Buffer.allocUnsafe(HEADER_BYTES + length + bytes.length);
  encoded.writeUInt32LE(length, 0);
  encoded.writeUInt32LE(bytes.length, 4);
  encoded.write(json, HEADER_BYTES);
  encoded.set(bytes, HEADER_BYTES + length);
  return encoded;
}

/** For a message that is sent often, each time with other bytes. It is turned into JSON only once. */
export function encoderOf(message: unknown): (bytes: Buffer) => Buffer {
  const head = new Uint8Array(encodeMessage(message));
  return (bytes) => {
    const encoded = Buffer.allocUnsafe(head.length + bytes.length);
    encoded.set(head);
    encoded.writeUInt32LE(bytes.length, 4);
    encoded.set(bytes, head.length);
    return encoded;
  };
}

export class MessageReader {
  private chunks: Buffer[] = [];
  private held = 0;
  private needed = HEADER_BYTES;

  constructor(public limit = Number.POSITIVE_INFINITY) {}

  /** Throws on a message that is too long or not JSON; nothing after one can be trusted. */
  push(chunk: Buffer): { message: unknown; bytes: Buffer }[] {
    this.chunks.push(chunk);
    this.held += chunk.length;
    if (this.held < this.needed) return [];
    const messages = [];
    const all = this.chunks.length === 1 ? chunk : Buffer.concat(this.chunks);
    let start = 0;
    for (this.needed = HEADER_BYTES; start + HEADER_BYTES <= all.length; this.needed = HEADER_BYTES) {
      const jsonLength = all.readUInt32LE(start);
      this.needed = HEADER_BYTES + jsonLength + all.readUInt32LE(start + 4);
      if (this.needed > this.limit)
        throw new UserError(`A message of ${this.needed} bytes is over the limit of ${this.limit}.`);
      const jsonEnd = start + HEADER_BYTES + jsonLength;
      const end = start + this.needed;
      if (end > all.length) break;
      messages.push({
        message: JSON.parse(all.toString('utf8', start + HEADER_BYTES, jsonEnd)),
        bytes: jsonEnd < end ? all.subarray(jsonEnd, end) : NO_BYTES,
      });
      start = end;
    }
    this.held = all.length - start;
    this.chunks = this.held > 0 ? [all.subarray(start)] : [];
    return messages;
  }
}

type Receive = (message: unknown, bytes: Buffer, moreFollow: boolean) => void;

/** Calls `receive` with each message, and hangs up on a peer that sends anything else. */
export function readMessages(socket: Duplex, receive: Receive, limit?: number): void {
  const reader = new MessageReader(limit);
  const read = (chunk: Buffer) => {
    try {
      return reader.push(chunk);
    } catch {
      socket.destroy();
      return [];
    }
  };
  socket.on('data', (chunk) => {
    const messages = read(chunk);
    let left = messages.length;
    for (const { message, bytes } of messages) receive(message, bytes, --left > 0);
  });
  // 'close' follows every error, and that is where both ends clean up.
  socket.on('error', () => {});
}
