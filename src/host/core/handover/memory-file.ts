import { randomUUID } from 'node:crypto';
import { closeSync, fstatSync, openSync, readSync, statfsSync, unlinkSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const SHARED_MEMORY = '/dev/shm';
const LEAST_ROOM_BYTES = 32 * 1024 * 1024;

function openIn(folder: string): number {
  const path = join(folder, `canopy-${randomUUID()}`);
  const descriptor = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  return descriptor;
}

/** Opens a file that has no name, and so ends with the last process that holds it. On Linux it is only ever in memory. */
export function openMemoryFile(): number {
  try {
    const { bavail, bsize } = statfsSync(SHARED_MEMORY);
    if (bavail * bsize >= LEAST_ROOM_BYTES) return openIn(SHARED_MEMORY);
  } catch {
    // The system has no such folder, or does not let this user write there.
  }
  return openIn(tmpdir());
}

/** Other processes share the descriptor's offset, so every read and write names its position. */
export function readWhole(descriptor: number): Buffer {
  const content = Buffer.allocUnsafeSlow(fstatSync(descriptor).size);
  return content.subarray(0, readSync(descriptor, content, 0, content.length, 0));
}

export function writeAt(descriptor: number, bytes: Buffer, position: number): void {
  for (let done = 0; done < bytes.length; )
    done += writeSync(descriptor, bytes, done, bytes.length - done, position + done);
}

/** Returns a copy that neither removing the file nor writing over it can change. Failing that, it is the file itself. */
export function copyToMemory(path: string): number {
  const original = openSync(path, 'r');
  let copy: number | undefined;
  try {
    copy = openMemoryFile();
    writeAt(copy, readWhole(original), 0);
    closeSync(original);
    return copy;
  } catch {
    if (copy !== undefined) closeSync(copy);
    return original;
  }
}
