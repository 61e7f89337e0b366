import { appendRow, type PackedRow, splitRows } from '../../terminal/packed-row.ts';

const BLOCK_BYTES = 32 * 1024;

interface Block {
  bytes: Buffer;
  used: number;
  rows: number;
}

/** Packed rows, oldest first. They are only appended, and expire a block at a time. */
export class History {
  private blocks: Block[] = [];
  private count = 0;
  /** The number that the next row will get. */
  end = 0;
  /** The rows before this number have been saved elsewhere. */
  savedEnd = 0;

  constructor(readonly limit: number) {}

  /** The number of the oldest row held. */
  get start(): number {
    return this.end - this.count;
  }

  append(row: PackedRow): void {
    const size = row.length + 4;
    let block = this.blocks.at(-1);
    if (!block || block.used + size > block.bytes.length) {
      block = { bytes: this.bytesFor(size), used: 0, rows: 0 };
      this.blocks.push(block);
    }
    block.used = appendRow(block.bytes, block.used, row);
    block.rows++;
    this.count++;
    this.end++;
  }

  /** Views of the kept rows, valid until the next `append`. */
  rows(): PackedRow[] {
    return this.blocks.flatMap(({ bytes, used }) => splitRows(bytes.subarray(0, used)));
  }

  /** A copy of the rows from number `from` on, as `joinRows` would make it. */
  since(from: number): Buffer {
    let skip = from - this.start;
    const parts = this.blocks.flatMap(({ bytes, used, rows }) => {
      let at = 0;
      if (skip < rows) for (let row = 0; row < skip; row++) at += 4 + bytes.readUInt32LE(at);
      else at = used;
      skip -= rows;
      return bytes.subarray(at, used);
    });
    return Buffer.concat(parts);
  }

  /** Frees rows before number `before`, which have been saved elsewhere, until no more than `most` is held. */
  release(before: number, most: { rows: number; bytes: number }): void {
    this.savedEnd = before;
    const overfull = ({ rows }: Block) =>
      this.count - rows >= most.rows || this.blocks.length * BLOCK_BYTES > most.bytes;
    for (
      let oldest = this.blocks[0];
      oldest && this.start + oldest.rows <= before && overfull(oldest);
      oldest = this.blocks[0]
    ) {
      this.blocks.shift();
      this.count -= oldest.rows;
    }
  }

  /** Drops all rows, and skips a row number so that anyone who copied the earlier rows can see the gap. */
  clear(): void {
    this.blocks = [];
    this.count = 0;
    this.end++;
  }

  /** Replaces all rows by `rows`, of which the first gets the number `start`. */
  restore(start: number, rows: PackedRow[]): void {
    this.clear();
    this.end = start;
    for (const row of rows) this.append(row);
  }

  /** Reuses an expired block where it can, so that a flood makes no garbage. */
  private bytesFor(size: number): Buffer {
    let expired: Buffer | undefined;
    for (let oldest = this.blocks[0]; oldest && this.count - oldest.rows >= this.limit; oldest = this.blocks[0]) {
      this.blocks.shift();
      this.count -= oldest.rows;
      expired = oldest.bytes;
    }
    return expired && expired.length >= size ? expired : Buffer.allocUnsafeSlow(Math.max(size, BLOCK_BYTES));
  }
}
