// A history file is a line that names its version, and then frames. A frame is three 32-bit lengths and three runs of
// joined rows: those that history has gained, those below history, and a full-screen program's. Each frame replaces
// the last two of the one before, so a file that is cut anywhere still holds a whole, earlier moment.
import { maskRows, needsMask } from '../../../panes/masking.ts';
import { forEachCell, joinRows, type PackedRow, splitRows } from '../../../terminal/packed-row.ts';

export const HISTORY_VERSION = 1;
export const HEADER = Buffer.from(`canopy history ${HISTORY_VERSION}\n`);
const LENGTHS_BYTES = 12;

/** Each part is joined rows. */
export interface Frame {
  history: Buffer;
  below: Buffer;
  fullScreen: Buffer;
}

export function encodeFrame({ history, below, fullScreen }: Frame): Buffer {
  const parts = [history, below, fullScreen];
  const lengths = Buffer.alloc(LENGTHS_BYTES);
  for (const [index, part] of parts.entries()) lengths.writeUInt32LE(part.length, 4 * index);
  return Buffer.concat([lengths, ...parts]);
}

export const versionOf = (file: Buffer): number =>
  Number(/^canopy history (\d+)\n/.exec(file.toString('latin1', 0, 32))?.[1]);

function areJoinedRows(bytes: Buffer): boolean {
  let at = 0;
  while (at + 4 < bytes.length && bytes.readUInt32LE(at) > 0) at += 4 + bytes.readUInt32LE(at);
  return at === bytes.length;
}

/** The whole frames at the start of a file, and where they end. */
export function decodeFrames(file: Buffer): { frames: Frame[]; end: number } {
  const frames: Frame[] = [];
  let end = HEADER.length;
  while (end + LENGTHS_BYTES <= file.length) {
    let at = end + LENGTHS_BYTES;
    const part = (index: number) => {
      const start = at;
      at += file.readUInt32LE(end + 4 * index);
      return file.subarray(start, at);
    };
    const frame = { history: part(0), below: part(1), fullScreen: part(2) };
    // No frame is empty, and zeros are what a power cut leaves.
    if (at > file.length || at === end + LENGTHS_BYTES || !Object.values(frame).every(areJoinedRows)) break;
    frames.push(frame);
    end = at;
  }
  return { frames, end };
}

/** The last `limit` rows of history. */
export function historyRows(frames: Frame[], limit: number): PackedRow[] {
  const rows = frames.flatMap(({ history }) => splitRows(history));
  return rows.slice(Math.max(0, rows.length - limit));
}

/** One frame that says what all of them do. */
export function mergeFrames(frames: Frame[], limit: number): Frame | undefined {
  const last = frames.at(-1);
  return last && { ...last, history: joinRows(historyRows(frames, limit)) };
}

/** Masks known credentials. `above` are the rows that came before its history, where a value may have begun. */
export function maskFrame(frame: Frame, above: PackedRow[] = []): Frame {
  if (![Buffer.concat([joinRows(above), frame.history, frame.below]), frame.fullScreen].some(needsMask)) return frame;
  const history = splitRows(frame.history);
  const rows = maskRows([...above, ...history, ...splitRows(frame.below)]).slice(above.length);
  return {
    history: joinRows(rows.slice(0, history.length)),
    below: joinRows(rows.slice(history.length)),
    fullScreen: joinRows(maskRows(splitRows(frame.fullScreen))),
  };
}

/** Rows from disk end up on a terminal, so one that is malformed or holds a control character is not shown. */
export function isSafeRow(row: PackedRow): boolean {
  let safe = true;
  try {
    forEachCell(row, (glyph) => {
      if (typeof glyph === 'string') safe &&= !/\p{Cc}/u.test(glyph);
      else safe &&= (glyph >= 0x20 && glyph < 0x7f) || (glyph >= 0xa0 && glyph <= 0x10ffff);
    });
  } catch {
    return false;
  }
  return safe;
}
