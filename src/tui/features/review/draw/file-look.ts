import type { DiffFile, FileStatus } from '../../../../protocol/diff.ts';
import type { Tone } from '../../../widgets/theme.ts';
import type { Stroke } from './pen.ts';

const STATUSES: Record<FileStatus, [string, Tone]> = {
  added: ['A', 'good'],
  modified: ['M', 'warning'],
  deleted: ['D', 'bad'],
  renamed: ['R', 'accent'],
};

export function statusLetter({ status }: DiffFile): Stroke {
  const [text, tone] = STATUSES[status];
  return { text, tone, bold: true };
}

export function lineCounts({ added, removed }: { added: number; removed: number }): Stroke[] {
  const strokes: Stroke[] = [
    { text: ` +${added}`, tone: 'good' },
    { text: ` -${removed}`, tone: 'bad' },
  ];
  return strokes.filter((_, index) => [added, removed][index]);
}

/** With `brief`, lines added and removed are one figure. */
export function fileCounts(file: DiffFile, brief = false): Stroke[] {
  const { skipped, binary, added, removed } = file;
  if (skipped) return [{ text: ' not read', tone: 'warning' }];
  if (binary) return [{ text: ' bin', tone: 'muted' }];
  return brief && added && removed ? [{ text: ` ±${added + removed}`, tone: 'muted' }] : lineCounts(file);
}
