import { appendRow, type PackedRow, splitRows } from '../../protocol/packed-row.ts';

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

  constructor(private readonly limit: number) {}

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
  }

  /** Views of the kept rows, valid until the next `append`. */
  rows(): PackedRow[] {
    return this.blocks.flatMap(({ bytes, used }) => splitRows(bytes.subarray(0, used)));
  }

  clear(): void {
    this.blocks = [];
    this.count = 0;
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
