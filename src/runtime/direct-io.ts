// Reads and writes that go round Node's streams, whose layers are much of a key's echo. The only file that uses a
// socket's handle.
import { writeSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Duplex } from 'node:stream';

type WithHandle = Duplex & { _handle?: { fd: number } | null };

/** Shared, as each read is copied out before the next. */
const buffer = Buffer.allocUnsafeSlow(64 * 1024);

/** Returns the descriptor of a socket, a server or a pipe, unless it has been closed. */
export const descriptorOf = (stream: object | null): number | undefined => (stream as WithHandle | null)?._handle?.fd;

/** Makes a socket that emits `data` straight from each read. Nothing is kept for a listener that comes later. */
export function readingDirectly<Made extends Socket>(make: (options: object) => Made): Made {
  const callback = (length: number) => {
    const bytes = Buffer.allocUnsafe(length);
    bytes.set(new Uint8Array(buffer.buffer, 0, length));
    socket.emit('data', bytes);
  };
  const socket = make({ onread: { buffer, callback } });
  return socket;
}

/** A server cannot be asked for such sockets, so the handle of one that it accepted, paused, moves to a new one. */
export function acceptDirectly(accepted: WithHandle): Socket {
  const handle = accepted._handle;
  accepted._handle = null;
  accepted.destroy();
  return readingDirectly((options) => new Socket({ ...options, handle } as object));
}

/** What the system does not take at once is left to the stream, which queues it or reports the error. */
export function writeDirectly(socket: WithHandle, bytes: Buffer): void {
  let written = 0;
  try {
    if (socket._handle && socket.writableLength === 0) written = writeSync(socket._handle.fd, bytes);
  } catch {}
  if (written < bytes.length) socket.write(bytes.subarray(written));
}
