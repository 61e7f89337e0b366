import { clamp, type Rect } from '../../../../layout/rect.ts';
import { styleOf } from '../../../widgets/theme.ts';
import type { Section } from '../document/section.ts';
import type { Brush } from './code-row.ts';
import { fileCounts, statusLetter } from './file-look.ts';
import { Pen, shorten, widthOfStrokes } from './pen.ts';

const DEEPEST_INDENT = 5;

/** A file, or a folder with the first file in it. */
interface Entry {
  name: string;
  depth: number;
  section: number;
  isFolder: boolean;
}

/** The paths are in order, so each folder's files are together. A folder that holds only a folder shares its row. */
function entriesFor(paths: string[][], from = 0, to = paths.length, level = 0, depth = 0): Entry[] {
  const entries: Entry[] = [];
  const folder = (index: number, at: number) => (at < (paths[index]?.length ?? 0) - 1 ? paths[index]?.[at] : undefined);
  for (let section = from; section < to; ) {
    const parts = paths[section] ?? [];
    let [end, inner] = [section + 1, level];
    while (end < to && folder(section, level) !== undefined && folder(end, level) === folder(section, level)) end++;
    while (folder(section, inner) !== undefined && folder(section, inner) === folder(end - 1, inner)) inner++;
    if (inner === level) entries.push({ name: parts[level] ?? '', depth, section, isFolder: false });
    else {
      entries.push({ name: `${parts.slice(level, inner).join('/')}/`, depth, section, isFolder: true });
      for (const entry of entriesFor(paths, section, end, inner, depth + 1)) entries.push(entry);
    }
    section = end;
  }
  return entries;
}

/** The list of files beside the diff. It follows the cursor, unless it has been scrolled since the cursor changed file. */
export class FileTree {
  private sections: Section[] = [];
  private entries: Entry[] = [];
  private top = 0;
  private followed: Section | undefined;

  constructor(private readonly choose: (section: number) => unknown) {}

  scroll(by: number): void {
    this.top += by;
  }

  draw({ canvas, palette }: Brush, rect: Rect, sections: Section[], current: number): void {
    if (sections !== this.sections) {
      // A final slash belongs to the name: it marks a folder that the snapshot left out.
      this.entries = entriesFor(sections.map(({ path }) => path.split(/\/(?!$)/)));
      this.sections = sections;
    }
    if (sections[current] !== this.followed) {
      const at = this.entries.findIndex(({ section, isFolder }) => section === current && !isFolder);
      const margin = Math.min(3, rect.rows >> 2);
      this.top = clamp(this.top, at + margin - rect.rows + 1, at - margin);
      this.followed = sections[current];
    }
    this.top = clamp(this.top, 0, Math.max(0, this.entries.length - rect.rows));
    const roomy = rect.cols > 28;
    canvas.grid.fill({ ...rect, x: rect.x + rect.cols - 1, cols: 1 }, styleOf('muted'), '│'.charCodeAt(0));

    for (const [y, { name, depth, section: index, isFolder }] of this.entries
      .slice(this.top, this.top + rect.rows)
      .entries()) {
      const { file, viewed, comments } = sections[index] as Section;
      const line = { x: rect.x, y: rect.y + y, cols: rect.cols - 1, rows: 1 };
      const chosen = index === current && !isFolder;
      const pen = new Pen(canvas, palette, line, chosen ? 'selected' : undefined);
      const indent = ' '.repeat(Math.min(depth, DEEPEST_INDENT) * (roomy ? 2 : 1));
      pen.write({ text: `${chosen ? '›' : ' '}${indent}`, tone: 'accent', bold: true });
      canvas.button(line, () => this.choose(index));
      if (isFolder || !file) {
        pen.write({ text: shorten(name, pen.room, 'start'), tone: 'accent' });
        continue;
      }
      const done = viewed === 'yes';
      pen.write(done ? { text: '✓', tone: 'good', bold: true } : statusLetter(file), { text: ' ' });
      pen.writeLast(roomy ? [{ text: ' ' }] : []);
      const cramped = widthOfStrokes([{ text: name }, ...fileCounts(file)]) > pen.room;
      pen.writeLast(
        fileCounts(file, cramped && !roomy).map((stroke) => (done ? { ...stroke, tone: 'muted' } : stroke)),
        Math.min(name.length, 9),
      );
      if (comments.some(({ sent }) => !sent)) pen.writeLast([{ text: ' ●', tone: 'warning' }]);
      pen.write({ text: shorten(name, pen.room, 'end'), tone: done && !chosen ? 'muted' : 'plain', bold: chosen });
    }
  }
}
