import type { DiffFile, FileStatus } from '../../../../protocol/diff.ts';
import { lineWidth, type Span } from '../../../widgets/line.tsx';
import type { Tone } from '../../../widgets/theme.ts';

const STATUSES: Record<FileStatus, [string, Tone]> = {
  added: ['A', 'good'],
  modified: ['M', 'warning'],
  deleted: ['D', 'bad'],
  renamed: ['R', 'accent'],
};

export function statusLetter({ status, conflicted }: DiffFile): Span {
  const [text, tone] = conflicted ? (['U', 'bad'] as const) : STATUSES[status];
  return { text, tone, bold: true };
}

export function lineCounts({ added, removed }: { added: number; removed: number }): Span[] {
  const spans: Span[] = [
    { text: ` +${added}`, tone: 'good' },
    { text: ` -${removed}`, tone: 'bad' },
  ];
  return spans.filter((_, index) => [added, removed][index]);
}

/** With `brief`, lines added and removed are one figure. */
export function fileCounts(file: DiffFile, brief = false): Span[] {
  const { skipped, binary, added, removed } = file;
  if (skipped) return [{ text: ' not read', tone: 'warning' }];
  if (file.conflicted) return [{ text: brief ? ' !' : ' conflict', tone: 'bad', bold: true }];
  if (binary) return [{ text: ' bin', tone: 'muted' }];
  return brief && added && removed ? [{ text: ` ±${added + removed}`, tone: 'muted' }] : lineCounts(file);
}

/** Fills the right end of a row, from the edge inwards. A group that does not fit in `cols` is left off. */
export function fromRight(groups: (Span[] | false | undefined)[], cols: number): Span[] {
  const spans: Span[] = [];
  for (const group of groups) if (group && lineWidth([...group, ...spans]) <= cols) spans.unshift(...group);
  return spans;
}
