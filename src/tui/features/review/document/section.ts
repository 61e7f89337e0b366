import type { Comment, DiffFile, FilePatch, Hunk } from '../../../../protocol/diff.ts';
import { type Line, linesFrom } from './line.ts';
import {
  arrange,
  type Columns,
  codeRows,
  columnsFor,
  commentBox,
  commentRows,
  type Layout,
  paragraphs,
  type Row,
  type RowOf,
} from './rows.ts';

/** The lines of context that git is asked for. A hunk that ends with fewer of them ends the file. */
const CONTEXT = 3;
const MOST_PLACEHOLDERS = 200;
const BLANK: Row = { kind: 'blank' };
const READING: Row = { kind: 'note', text: 'Reading…' };
const LOADING: Row = { kind: 'loading' };

type Stretch = { lines: Line[]; hunk?: Hunk } | RowOf<'gap'>;

/** One file of a document: an entry of a diff, or with no `file`, all of a file's text. Its rows are made on demand. */
export class Section {
  folded = false;
  viewed: 'yes' | 'no' | 'changed since' = 'no';
  notes: string[] = [];
  error: string | undefined;
  /** The request for its hunks, once that has been made. */
  loading: Promise<void> | undefined;
  hunks: { hunk: Hunk; lines: Line[] }[] | undefined;
  /** The whole of the new version, once something outside the hunks is wanted. */
  whole: Line[] | undefined;
  /** The unchanged lines to show, by their numbers. */
  revealed: { first: number; last: number }[] = [];
  comments: Comment[] = [];
  private built: { layout: Layout; rows: Row[]; columns: Columns } | undefined;

  constructor(
    readonly path: string,
    readonly file?: DiffFile,
  ) {}

  get loaded(): boolean {
    return !this.file || this.hunks !== undefined || this.error !== undefined;
  }

  /** Call after changing what it shows. */
  changed(): void {
    this.built = undefined;
  }

  fold(folded: boolean): void {
    if (folded !== this.folded) this.changed();
    this.folded = folded;
  }

  adopt({ hunks, notes }: FilePatch): void {
    // Carriage returns are hidden if every line has one, and shown if the change adds or removes them.
    const allReturns = hunks.every(({ lines }) => lines.every((line) => line.noNewline || line.text.endsWith('\r')));
    this.hunks = hunks.map((hunk) => ({ hunk, lines: linesFrom(hunk.lines, allReturns) }));
    this.notes =
      allReturns && hunks.some(({ lines }) => lines[0]?.text.endsWith('\r')) ? [...notes, 'CRLF line ends'] : notes;
    this.changed();
  }

  /** Whether a line of the new version is neither in a hunk nor revealed. */
  hides(line: number): boolean {
    const inHunk = this.hunks?.some(({ hunk }) => line >= hunk.newStart && line < hunk.newStart + hunk.newLines);
    return !inHunk && !this.revealed.some(({ first, last }) => line >= first && line <= last);
  }

  laidOut(layout: Layout): { rows: Row[]; columns: Columns } {
    if (this.built?.layout !== layout) this.built = { layout, ...this.build(layout) };
    return this.built;
  }

  private build(layout: Layout): { rows: Row[]; columns: Columns } {
    const { file } = this;
    // A file that has only one side would leave half the screen empty.
    const sideBySide = layout.sideBySide && !!file?.oldBlob && !!file.newBlob && !file.conflicted;
    const last = this.hunks?.at(-1)?.hunk;
    const lastLine = Math.max(
      this.whole?.length ?? 0,
      last ? Math.max(last.oldStart + last.oldLines, last.newStart + last.newLines) : 0,
    );
    const columns = columnsFor({ ...layout, sideBySide }, lastLine, !!file);
    const header: Row[] = file ? [{ kind: 'header' }] : [];
    if (this.folded) return { columns, rows: [...header, ...this.whyFolded(), BLANK] };
    if (file && !this.loaded) {
      const expected = Math.min(file.added + file.removed, MOST_PLACEHOLDERS);
      return { columns, rows: [...header, READING, ...Array<Row>(expected).fill(LOADING), BLANK] };
    }

    const box = commentBox(layout.cols, columns);
    const unplaced = new Set(this.comments);
    const body: Row[] = [];
    for (const stretch of this.stretches()) {
      if ('kind' in stretch) body.push(stretch);
      for (const sides of 'lines' in stretch ? arrange(stretch.lines, sideBySide) : []) {
        const hunk = 'hunk' in stretch ? stretch.hunk : undefined;
        for (const row of codeRows(sides, hunk, layout.wraps ? columns.cols - columns.gutter : undefined))
          body.push(row);
        if (sides.some((line) => line?.noNewline)) body.push({ kind: 'note', text: '\\ No newline at end of file' });
        for (const comment of unplaced) {
          if (!sides.some((line) => line && this.endsAt(comment, line))) continue;
          body.push(...commentRows(comment, box.cols));
          unplaced.delete(comment);
        }
      }
    }
    const notes = (this.error ? [this.error] : this.notes)
      .flatMap((note) => paragraphs(note, layout.cols - 4))
      .map((text): Row => ({ kind: 'note', text, bad: !!this.error }));
    const strays = [...unplaced].flatMap((comment) => commentRows(comment, box.cols));
    return { columns, rows: [...header, ...notes, ...strays, ...body, BLANK] };
  }

  private endsAt({ side, endLine, blob, thread }: Comment, line: Line): boolean {
    if (side === 'new') return line.newLine === endLine;
    // A thread does not say which version its removed line is from.
    return line.oldLine === endLine && (thread ? line.kind === 'removed' : blob === this.file?.oldBlob);
  }

  private whyFolded(): Row[] {
    const why = this.file?.oversized ? 'Oversized' : this.file?.generated && 'Generated';
    return why && this.viewed !== 'yes' ? [{ kind: 'note', text: `${why}, so folded. Enter opens it.` }] : [];
  }

  private stretches(): Stretch[] {
    const { file, hunks = [], whole } = this;
    if (!file) return [{ lines: whole ?? [] }];
    const stretches: Stretch[] = [];
    let next = { oldLine: 1, newLine: 1 };
    for (const { hunk, lines } of hunks) {
      const [oldStart, newStart] = [hunk.oldStart + (hunk.oldLines ? 0 : 1), hunk.newStart + (hunk.newLines ? 0 : 1)];
      stretches.push(...this.unchanged(next, newStart - 1, hunk.heading), { hunk, lines });
      next = { oldLine: oldStart + hunk.oldLines, newLine: newStart + hunk.newLines };
    }
    const tail = hunks.at(-1)?.lines.slice(-CONTEXT) ?? [];
    if (tail.filter(({ kind }) => kind === 'context').length < CONTEXT) return stretches;
    if (whole) return [...stretches, ...this.unchanged(next, whole.length, '')];
    return [...stretches, { kind: 'gap', first: next.newLine, last: undefined, heading: '' }];
  }

  /** The lines between two hunks: those that are revealed, and gaps for the rest. */
  private unchanged(from: { oldLine: number; newLine: number }, last: number, heading: string): Stretch[] {
    const { whole } = this;
    const stretches: Stretch[] = [];
    let first = from.newLine;
    for (const range of whole ? this.revealed.toSorted((a, b) => a.first - b.first) : []) {
      const [start, end] = [Math.max(range.first, first), Math.min(range.last, last)];
      if (start > end) continue;
      if (start > first) stretches.push({ kind: 'gap', first, last: start - 1, heading: '' });
      const lines = whole?.slice(start - 1, end) ?? [];
      for (const [index, line] of lines.entries()) line.oldLine = start + index + from.oldLine - from.newLine;
      stretches.push({ lines });
      first = end + 1;
    }
    return first <= last ? [...stretches, { kind: 'gap', first, last, heading }] : stretches;
  }
}
