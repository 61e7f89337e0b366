import { clamp, type Rect } from '../../../layout/rect.ts';
import type { Conflict, ConflictedFile } from '../../../protocol/merging.ts';
import type { MouseEvent } from '../../../terminal/input.ts';
import type { App } from '../../core/app.ts';
import type { Canvas } from '../../core/compositor/canvas.ts';
import { widthOf } from '../../core/compositor/text.ts';
import type { Hint, Overlay } from '../../core/widget.ts';
import { drawBox, isCancel } from '../../widgets/box.ts';
import { styleOf, type Tone } from '../../widgets/theme.ts';

const LEAST_COLS = 60;
const MOST_NAME_COLS = 16;
const SIDEWAYS = 16;
const BETWEEN_WORKTREES = "Merge one first; the other's agent can then resolve this.";

interface Row {
  /** Whose line it is. A heading has none. */
  side?: string;
  text: string;
  tone: Tone;
}

function rowsOf({ a, b }: Conflict, { path, hunks }: ConflictedFile): Row[] {
  const lines = (side: string, texts: string[], tone: Tone): Row[] =>
    (texts.length > 0 ? texts : ['(nothing)']).map((text) => ({ side, text: text.replaceAll('\t', '    '), tone }));
  const gap: Row = { text: '', tone: 'plain' };
  if (hunks.length === 0) {
    const why = 'The file conflicts as a whole: it is binary or very large, or one side deleted or moved it.';
    return [gap, { text: path, tone: 'plain' }, { side: '', text: why, tone: 'muted' }];
  }
  return hunks.flatMap((hunk) => [
    gap,
    { text: `${path}:${hunk.line}`, tone: 'plain' },
    ...lines(a, hunk.a, 'busy'),
    ...lines(b, hunk.b, 'warning'),
  ]);
}

/** Each conflicting hunk, with the lines of one side above those of the other. */
export class ConflictView implements Overlay {
  private readonly rows: Row[];
  private readonly nameCols: number;
  private readonly cols: number;
  private top = 0;
  private left = 0;
  private page = 1;

  constructor(
    private readonly app: App,
    private readonly conflict: Conflict,
    files: ConflictedFile[],
    private readonly resolve: (() => void) | undefined,
  ) {
    const hunks = files.flatMap((file) => rowsOf(conflict, file));
    this.rows = conflict.withBase ? hunks.slice(1) : [{ text: BETWEEN_WORKTREES, tone: 'muted' }, ...hunks];
    this.nameCols = Math.min(MOST_NAME_COLS, Math.max(widthOf(conflict.a), widthOf(conflict.b)));
    this.cols = this.rows.reduce((most, { text }) => Math.max(most, text.length + this.nameCols + 4), LEAST_COLS);
  }

  hints(): Hint[] {
    const ask: Hint[] = this.resolve ? [['a', 'ask the agent to resolve']] : [];
    return [['q', 'back'], ...ask, ['j k h l', 'scroll'], ['] [', 'hunk']];
  }

  draw(canvas: Canvas, window: Rect): void {
    const { a, b } = this.conflict;
    const box = drawBox(canvas, window, `${a} conflicts with ${b}`, { cols: this.cols, rows: this.rows.length });
    this.page = box.rows;
    this.top = clamp(this.top, 0, Math.max(0, this.rows.length - box.rows));
    this.left = clamp(this.left, 0, this.cols - box.cols);
    const gutter = Math.min(this.nameCols + 1, box.cols);
    for (const [index, { side, text, tone }] of this.rows.slice(this.top, this.top + box.rows).entries()) {
      const y = box.y + index;
      if (side === undefined) {
        canvas.text(box.x, y, box.cols, text, styleOf(tone, { bold: tone === 'plain' }));
        continue;
      }
      canvas.text(box.x + 1, y, gutter - 1, side, styleOf(tone));
      const used = gutter + canvas.text(box.x + gutter, y, box.cols - gutter, ' │ ', styleOf(tone));
      canvas.text(box.x + used, y, box.cols - used, text.slice(this.left));
    }
  }

  key(name: string): void {
    if (name === 'q' || isCancel(name)) this.app.close(this);
    else if (name === 'a') this.resolve?.();
    else if (name === 'h' || name === 'Left') this.left -= SIDEWAYS;
    else if (name === 'l' || name === 'Right') this.left += SIDEWAYS;
    else this.top = this.destination(name) ?? this.top;
  }

  mouse({ button }: MouseEvent): void {
    if (button === 'wheelDown') this.top += 3;
    if (button === 'wheelUp') this.top -= 3;
  }

  private destination(key: string): number | undefined {
    const { top, page, rows } = this;
    const headings = rows.flatMap(({ side, text, tone }, index) =>
      side === undefined && text !== '' && tone === 'plain' ? index : [],
    );
    const moves: [string[], number | undefined][] = [
      [['j', 'Down'], top + 1],
      [['k', 'Up'], top - 1],
      [['Space', 'PageDown', 'C-d'], top + page - 1],
      [['PageUp', 'C-u'], top - page + 1],
      [['g', 'Home'], 0],
      [['G', 'End'], rows.length],
      [[']'], headings.find((index) => index > top)],
      [['['], headings.findLast((index) => index < top)],
    ];
    return moves.find(([keys]) => keys.includes(key))?.[1];
  }
}
