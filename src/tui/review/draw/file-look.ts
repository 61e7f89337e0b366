import type { DiffFile, FileStatus } from '../../../protocol/diff.ts';
import type { Tone } from '../../chrome/theme.ts';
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

export function fileCounts(file: DiffFile): Stroke[] {
  if (file.skipped) return [{ text: ' not read', tone: 'warning' }];
  return file.binary ? [{ text: ' bin', tone: 'muted' }] : lineCounts(file);
}
