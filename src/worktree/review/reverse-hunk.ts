import type { Hunk } from '../../protocol/diff.ts';
import { UserError } from '../../store/errors.ts';

const textOf = (line: Buffer): string => line.toString().replace(/\r*\n?$/, '');

/** Lines with their line feeds, so that joining them gives the same bytes back. */
function splitLines(bytes: Buffer): Buffer[] {
  const lines: Buffer[] = [];
  for (let start = 0; start < bytes.length; ) {
    const end = bytes.indexOf(0x0a, start) + 1 || bytes.length;
    lines.push(bytes.subarray(start, end));
    start = end;
  }
  return lines;
}

/** `current` with one hunk taken back. The bytes come from the two files; the hunk only says which lines. */
export function reverseHunk(original: Buffer, current: Buffer, hunk: Hunk): Buffer {
  const [oldLines, newLines] = [splitLines(original), splitLines(current)];
  const restored = hunk.lines.flatMap(({ kind, text, oldLine, newLine }, index) => {
    const [before, after] = [oldLines[(oldLine ?? 0) - 1], newLines[(newLine ?? 0) - 1]];
    const line = kind === 'removed' ? before : after;
    if (!line || (kind !== 'context' && textOf(line) !== text.replace(/\r*$/, ''))) {
      throw new UserError('That hunk is not part of this diff. Refresh the diff and try again.');
    }
    // With whitespace ignored, a context line may have lost the line feed that restored lines need before them.
    const unfinished = line.at(-1) !== 0x0a && index < hunk.lines.length - 1;
    return kind === 'added' ? [] : [unfinished ? (before ?? line) : line];
  });
  const start = hunk.newLines === 0 ? hunk.newStart : hunk.newStart - 1;
  return Buffer.concat([...newLines.slice(0, start), ...restored, ...newLines.slice(start + hunk.newLines)]);
}
