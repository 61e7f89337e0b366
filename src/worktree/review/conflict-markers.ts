// The conflicts that git has written into a file.
import type { ConflictSide, DiffLine, Hunk } from '../../protocol/diff.ts';
import { UserError } from '../../store/errors.ts';

const CONTEXT = 3;

/** Indexes of a conflict's marker lines. `base` is there only in the diff3 styles. */
interface Block {
  start: number;
  base: number | undefined;
  middle: number;
  end: number;
  /** One side has a line that looks like the middle marker, as a heading's underline does. */
  isAmbiguous: boolean;
}

const linesWithEnds = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

function blocksIn(lines: string[]): Block[] {
  const blocks: Block[] = [];
  let open: { start: number; size: number; base?: number; middles: number[] } | undefined;
  for (const [index, line] of lines.entries()) {
    const [, signs = ''] = /^(<{7,}(?=[ \r\n])|\|{7,}(?=[ \r\n])|={7,}(?=\r?\n)|>{7,}(?=[ \r\n]|$))/.exec(line) ?? [];
    // Markers of another length are the file's own text, or those of an earlier merge.
    if (signs[0] === '<' && signs.length === (open?.size ?? signs.length))
      open = { start: index, size: signs.length, middles: [] };
    if (signs.length !== open?.size) continue;
    if (signs[0] === '|' && open.base === undefined) Object.assign(open, { base: index, middles: [] });
    if (signs[0] === '=') open.middles.push(index);
    const [middle, another] = open.middles;
    if (signs[0] !== '>' || middle === undefined) continue;
    blocks.push({ start: open.start, base: open.base, middle, end: index, isAmbiguous: another !== undefined });
    open = undefined;
  }
  return blocks;
}

function partOf({ start, base, middle, end }: Block, index: number): DiffLine['conflict'] {
  if (index < start || index > end) return undefined;
  if ([start, base, middle, end].includes(index)) return 'marker';
  return index > middle ? 'theirs' : index < (base ?? middle) ? 'ours' : 'base';
}

/** One hunk for each conflict, with the lines around it. */
export function hunksOfConflicts(text: string): Hunk[] {
  const lines = linesWithEnds(text);
  const blocks = blocksIn(lines);
  let shown = 0;
  return blocks.map((block, at) => {
    const first = Math.max(shown, block.start - CONTEXT);
    shown = Math.min(block.end + 1 + CONTEXT, blocks[at + 1]?.start ?? lines.length);
    const own = lines.slice(first, shown).map((line, offset): DiffLine => {
      const conflict = partOf(block, first + offset);
      const common = { text: line.replace(/\n$/, ''), oldLine: null, newLine: first + offset + 1 };
      return conflict ? { kind: 'added', conflict, ...common } : { kind: 'context', ...common };
    });
    const [start, size] = [first + 1, own.length];
    return { oldStart: start, oldLines: size, newStart: start, newLines: size, heading: '', lines: own };
  });
}

export const hasConflicts = (bytes: Buffer): boolean => blocksIn(linesWithEnds(bytes.toString('latin1'))).length > 0;

/** Replaces the conflict that begins on this line by one of its sides, or by both. Every other byte stays. */
export function takeSide(bytes: Buffer, line: number, side: ConflictSide): Buffer {
  const lines = linesWithEnds(bytes.toString('latin1'));
  const block = blocksIn(lines).find(({ start }) => start === line - 1);
  if (!block) throw new UserError('The file on disk has no conflict at that line. Look at it again.');
  if (block.isAmbiguous)
    throw new UserError('This conflict has two rows of "=", so its sides cannot be told apart. Press e to edit it.');
  const kept = side === 'both' ? [undefined, 'ours', 'theirs'] : [undefined, side];
  return Buffer.from(lines.filter((_, index) => kept.includes(partOf(block, index))).join(''), 'latin1');
}
