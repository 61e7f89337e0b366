import { clamp, type Size } from '../../../layout/rect.ts';
import type { Conflict, ConflictedFile } from '../../../protocol/merging.ts';
import type { App } from '../../core/app.ts';
import { widthOf } from '../../core/compositor/text.ts';
import { contentCols, Dialog, type DialogView } from '../../widgets/dialog.ts';
import type { Line } from '../../widgets/line.tsx';
import { List } from '../../widgets/list.ts';
import { GAP, paragraph } from '../../widgets/stack.ts';
import type { Tone } from '../../widgets/theme.ts';

const MIN_COLS = 60;
const MAX_NAME_COLS = 16;
const SIDEWAYS_COLS = 16;
const BETWEEN_WORKTREES = "Merge one first; the other's agent can then resolve this.";
const WHOLE_FILE = 'The file conflicts as a whole: it is binary or very large, or one side deleted or moved it.';

/** A hunk's heading, or a line of one side. The gap between two hunks is an empty heading. */
interface Row {
  text: string;
  side?: { name: string; tone: Tone };
}

function rowsOf({ a, b }: Conflict, { path, hunks }: ConflictedFile): Row[] {
  const lines = (name: string, texts: string[], tone: Tone): Row[] => {
    const side = { name, tone };
    return (texts.length > 0 ? texts : ['(nothing)']).map((text) => ({ text: text.replaceAll('\t', '    '), side }));
  };
  if (hunks.length === 0) return [{ text: '' }, { text: path }, ...lines('', [WHOLE_FILE], 'muted')];
  return hunks.flatMap((hunk) => [
    { text: '' },
    { text: `${path}:${hunk.line}` },
    ...lines(a, hunk.a, 'busy'),
    ...lines(b, hunk.b, 'warning'),
  ]);
}

/** Shows each conflicting hunk, with the lines of one side above those of the other. */
export class ConflictView extends Dialog {
  private readonly list = new List<Row>({ row: (row) => this.lineOf(row), text: ({ text }) => text, scrollOnly: true });
  private readonly nameCols: number;
  private readonly cols: number;
  /** How far the lines are scrolled sideways. */
  private left = 0;

  constructor(
    app: App,
    private readonly conflict: Conflict,
    files: ConflictedFile[],
    private readonly resolve: (() => void) | undefined,
  ) {
    super(app);
    this.list.items = files.flatMap((file) => rowsOf(conflict, file)).slice(1);
    this.nameCols = Math.min(MAX_NAME_COLS, Math.max(widthOf(conflict.a), widthOf(conflict.b)));
    this.cols = this.list.items.reduce((most, { text }) => Math.max(most, text.length + this.nameCols + 4), MIN_COLS);
  }

  protected render(window: Size): DialogView {
    const { conflict, list, cols, resolve } = this;
    const hiddenCols = Math.max(0, cols - contentCols(window, cols));
    this.left = clamp(this.left, 0, hiddenCols);
    return {
      title: `${conflict.a} conflicts with ${conflict.b}`,
      cols,
      body: conflict.withBase ? [list] : [paragraph(BETWEEN_WORKTREES, { tone: 'muted' }), GAP, list],
      keys: [
        resolve && { keys: ['a'], does: 'ask the agent to resolve', run: resolve },
        this.back(),
        { keys: [']', '['], label: '] [', does: 'hunk', run: (key) => this.stepHunk(key === ']') },
        hiddenCols > 0 && {
          keys: ['h', 'Left', 'l', 'Right'],
          label: 'h l',
          does: 'sideways',
          run: (key) => (this.left += key === 'h' || key === 'Left' ? -SIDEWAYS_COLS : SIDEWAYS_COLS),
        },
      ],
      focus: list,
    };
  }

  private lineOf({ text, side }: Row): Line {
    if (!side) return [{ text, bold: true }];
    return [
      { text: ` ${side.name}`, tone: side.tone, cols: this.nameCols + 1 },
      { text: ' │ ', tone: side.tone },
      { text: text.slice(this.left) },
    ];
  }

  private stepHunk(forward: boolean): void {
    const { list } = this;
    const headings = list.shown.flatMap(({ side, text }, index) => (!side && text ? index : []));
    list.top = (forward ? headings.find((at) => at > list.top) : headings.findLast((at) => at < list.top)) ?? list.top;
  }
}
