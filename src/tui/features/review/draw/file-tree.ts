import { clamp, type Rect } from '../../../../layout/rect.ts';
import { widthOf } from '../../../core/compositor/text.ts';
import { type Line, lineWidth } from '../../../widgets/line.tsx';
import { List } from '../../../widgets/list.ts';
import { styleOf } from '../../../widgets/theme.ts';
import type { Section } from '../document/section.ts';
import type { DrawContext } from './code-row.ts';
import { fileCounts, fromRight, statusLetter } from './file-look.ts';
import type { Palette } from './palette.ts';

const DEEPEST_INDENT = 5;
/** From this width on, the tree indents further and always shows both line counts. */
const ROOMY_COLS = 28;
const MIN_NAME_COLS = 9;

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

/** The list of files beside the diff. It scrolls to the cursor's file whenever that changes. */
export class FileTree {
  readonly list = new List<Entry>({
    row: (entry, { cols }) => this.lineOf(entry, cols),
    highlight: (entry) => (this.isCurrent(entry) ? (style) => this.palette?.on('selected', style) ?? style : undefined),
    choose: ({ section }) => this.choose(section),
    // The diff's cursor is the selection, so the list has none of its own.
    scrollOnly: true,
  });
  private sections: Section[] = [];
  private current: Section | undefined;
  private palette: Palette | undefined;

  constructor(private readonly choose: (section: number) => unknown) {}

  draw({ canvas, palette }: DrawContext, rect: Rect, sections: Section[], current: number): void {
    const { list } = this;
    this.palette = palette;
    if (sections !== this.sections) {
      // A final slash belongs to the name: it marks a folder that the snapshot left out.
      list.items = entriesFor(sections.map(({ path }) => path.split(/\/(?!$)/)));
      this.sections = sections;
    }
    if (sections[current] !== this.current) {
      this.current = sections[current];
      const at = list.items.findIndex((entry) => this.isCurrent(entry));
      const margin = Math.min(3, rect.rows >> 2);
      list.top = clamp(list.top, at + margin - rect.rows + 1, at - margin);
    }
    canvas.grid.fill({ ...rect, x: rect.x + rect.cols - 1, cols: 1 }, styleOf('muted'), '│'.charCodeAt(0));
    list.draw(canvas, { ...rect, cols: rect.cols - 1 });
  }

  private isCurrent({ section, isFolder }: Entry): boolean {
    return !isFolder && this.sections[section] === this.current;
  }

  /** Every span has a fixed width, so all rows share one layout and scrolling lays nothing out again. */
  private lineOf(entry: Entry, cols: number): Line {
    const { name, depth, section, isFolder } = entry;
    const { file, viewed, comments } = this.sections[section] as Section;
    const current = this.isCurrent(entry);
    const roomy = cols >= ROOMY_COLS;
    const margin = (current ? '›' : ' ') + ' '.repeat(Math.min(depth, DEEPEST_INDENT) * (roomy ? 2 : 1));
    if (isFolder || !file)
      return [{ text: margin }, { text: name, tone: 'accent', cols: cols - margin.length, yields: 'truncate-start' }];
    const done = viewed === 'yes';
    const room = cols - margin.length - (roomy ? 3 : 2);
    const brief = !roomy && widthOf(name) + lineWidth(fileCounts(file)) > room;
    const counts = fromRight([fileCounts(file, brief)], room - Math.min(name.length, MIN_NAME_COLS));
    const right: Line = [
      comments.some(({ thread }) => thread) && { text: ' ○', tone: 'busy' },
      comments.some(({ sent }) => !sent) && { text: ' ●', tone: 'warning' },
      ...counts.map(({ text, tone }) => ({ text, tone: done ? 'muted' : tone })),
    ];
    return [
      { text: margin, tone: 'accent', bold: true },
      done ? { text: '✓', tone: 'good', bold: true } : statusLetter(file),
      { text: ' ' },
      { text: name, tone: done && !current ? 'muted' : 'plain', bold: current, cols: room - lineWidth(right) },
      ...right,
    ];
  }
}
