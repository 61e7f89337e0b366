import { clamp, type Size } from '../../layout/rect.ts';
import type { App } from '../core/app.ts';
import { widthOf } from '../core/compositor/text.ts';
import type { Hint } from '../core/widget.ts';
import { contentCols, Dialog, type DialogView } from './dialog.ts';
import type { Line } from './line.tsx';
import { List } from './list.ts';
import { hasWords } from './list-model.ts';
import { wrapped } from './wrapped.ts';

const COLUMN_COLS = 76;
const GUTTER_COLS = 2;
const MIN_KEYS_COLS = 5;
const MIN_TEXT_COLS = 8;
/** The rows that the status line, the box and its own keys take. */
const FRAME_ROWS = 5;

export interface KeySection {
  title: string;
  keys: Hint[];
}

/** Returns the sections as the lines of one column, each of them `cols` wide. */
function linesOf(sections: KeySection[], cols: number): Line[] {
  const linesOfSection = ({ title, keys: hints }: KeySection): Line[] => {
    const indent = Math.max(MIN_KEYS_COLS, ...hints.map(([keys]) => widthOf(keys))) + 2;
    const textCols = Math.max(MIN_TEXT_COLS, cols - indent);
    const lines = hints.flatMap(([keys, does]) =>
      wrapped(does, textCols).map(
        (text, index): Line => [
          { text: index === 0 ? ` ${keys}` : '', tone: 'accent', bold: true, cols: indent },
          { text, cols: textCols },
        ],
      ),
    );
    return lines.length > 0 ? [[{ text: '', cols }], [{ text: title, bold: true, cols }], ...lines] : [];
  };
  return sections.flatMap(linesOfSection).slice(1);
}

/** Cuts one column into several that stand side by side, and returns their rows. */
function sideBySide(lines: Line[], height: number): Line[] {
  const rowOf = (row: number) => lines.filter((_, index) => index % height === row);
  return lines
    .slice(0, height)
    .map((_, row) => rowOf(row).flatMap((line) => [...line, { text: '', cols: GUTTER_COLS }]));
}

/** A scrolling list of keys, in as many columns as there is room for. */
export class KeySheet extends Dialog {
  private readonly list = new List<Line>({
    row: (line) => line,
    filter: (_, query) => this.rowsMatching(query),
    scrollOnly: true,
  });
  private window: Size | undefined;
  private layout = { columnCols: 0, columns: 0 };

  constructor(
    app: App,
    private readonly title: string,
    private readonly sections: KeySection[],
  ) {
    super(app);
  }

  protected render(): DialogView {
    const { title, list } = this;
    this.fitTo(this.app.terminal.size);
    const cols = this.layout.columns * (this.layout.columnCols + GUTTER_COLS) - GUTTER_COLS;
    return { title, cols, body: [list], keys: [this.back('back', '?', 'Enter')], focus: list };
  }

  /** The box is sized for every key, so that it keeps still during a search. */
  private fitTo(window: Size): void {
    if (window.cols === this.window?.cols && window.rows === this.window.rows) return;
    this.window = window;
    const columnCols = Math.min(COLUMN_COLS, contentCols(window, COLUMN_COLS));
    const lines = linesOf(this.sections, columnCols);
    const needed = Math.ceil(lines.length / Math.max(1, window.rows - FRAME_ROWS));
    const columns = clamp(Math.floor((window.cols - 4 + GUTTER_COLS) / (columnCols + GUTTER_COLS)), 1, needed);
    this.layout = { columnCols, columns };
    this.list.items = sideBySide(lines, Math.ceil(lines.length / columns));
  }

  private rowsMatching(query: string): Line[] {
    const { columnCols, columns } = this.layout;
    const sections = this.sections.map(({ title, keys }) => ({
      title,
      keys: keys.filter((hint) => hasWords(`${title} ${hint.join(' ')}`, query)),
    }));
    const lines = linesOf(sections, columnCols);
    return sideBySide(lines, Math.max(this.list.page, Math.ceil(lines.length / columns)));
  }
}
