import type { Rect } from '../../layout/rect.ts';
import type { Canvas } from '../core/compositor/canvas.ts';
import { List, type ListOptions } from './list.ts';
import type { Tone } from './theme.ts';
import { brokenAtEdge, wrapped } from './wrapped.ts';

export interface TextLine {
  text: string;
  tone?: Tone;
  bold?: boolean;
  /** Before each of its rows. */
  margin?: string;
  /** It is wrapped between words, and not at the edge. */
  prose?: boolean;
}

function rowsOf(line: TextLine, cols: number): TextLine[] {
  const rows = (line.prose ? wrapped : brokenAtEdge)(line.text, cols - (line.margin?.length ?? 0));
  return rows.map((text) => ({ ...line, text }));
}

/** Wrapped text that scrolls with a list's keys. Give it `text` to have it searched. */
export class ScrollingText extends List<TextLine> {
  private source: { lines: TextLine[]; cols: number } | undefined;

  /** Assign new `lines` when the text changes, and not for each frame, since they are then wrapped again. */
  constructor(
    public lines: TextLine[] = [],
    /** With `follow`, it stays at its end as lines are added, until the user scrolls up. */
    private readonly settings: Pick<ListOptions<TextLine>, 'text' | 'minRows'> & { follow?: boolean } = {},
  ) {
    super({
      ...settings,
      scrollOnly: true,
      row: ({ text, margin = '', tone, bold }) => [{ text: margin + text, tone, bold }],
    });
  }

  override height(cols: number): number {
    this.wrap(cols);
    return super.height(cols);
  }

  override draw(canvas: Canvas, rect: Rect, focused = false): void {
    this.wrap(rect.cols);
    super.draw(canvas, rect, focused);
  }

  private wrap(cols: number): void {
    const { lines, source, atEnd } = this;
    if (source?.lines === lines && source.cols === cols) return;
    this.source = { lines, cols };
    this.items = lines.flatMap((line) => rowsOf(line, cols));
    if (this.settings.follow && atEnd) this.top = this.shown.length;
  }
}
