import { Box } from 'ink';
import { clamp, type Rect } from '../../layout/rect.ts';
import type { MouseEvent } from '../../protocol/input.ts';
import type { App } from '../app.ts';
import { Label } from '../chrome/label.tsx';
import type { Canvas } from '../compositor/canvas.ts';
import type { Hint, Overlay } from '../widget.ts';
import { drawBox, isCancel } from './box.ts';

const COLUMN_COLS = 74;
const KEYS_COLS = 15;
const STEPS: Record<string, number> = { j: 1, Down: 1, k: -1, Up: -1, G: 1e6, End: 1e6, g: -1e6, Home: -1e6 };
const PAGES: Record<string, number> = { Space: 1, PageDown: 1, 'C-d': 0.5, PageUp: -1, 'C-u': -0.5 };

export interface KeySection {
  title: string;
  keys: Hint[];
}

type Line = { heading: string } | { keys: string; does: string };

function SheetLine(line: Line) {
  if ('heading' in line) return <Label text={line.heading} bold yields="truncate-end" />;
  return (
    <Box columnGap={1} paddingLeft={1}>
      <Box minWidth={KEYS_COLS} flexShrink={0}>
        <Label text={line.keys} tone="accent" bold />
      </Box>
      <Label text={line.does} yields="truncate-end" />
    </Box>
  );
}

/** A scrolling list of keys, in as many columns as there is room for. */
export class KeySheet implements Overlay {
  private readonly lines: Line[];
  private top = 0;
  private page = 1;
  private more = false;

  constructor(
    private readonly app: App,
    private readonly title: string,
    sections: KeySection[],
  ) {
    const linesOf = ({ title, keys }: KeySection) => [
      { heading: '' },
      { heading: title },
      ...keys.map(([keys, does]) => ({ keys, does })),
    ];
    this.lines = sections
      .filter(({ keys }) => keys.length > 0)
      .flatMap(linesOf)
      .slice(1);
  }

  hints(): Hint[] {
    return [['q', 'back'], ...(this.more ? [['j k Space', 'scroll for more'] satisfies Hint] : [])];
  }

  draw(canvas: Canvas, window: Rect): void {
    const { lines } = this;
    const columns = clamp(
      Math.floor((window.cols - 4) / COLUMN_COLS),
      1,
      Math.ceil(lines.length / Math.max(1, window.rows - 2)),
    );
    const height = Math.ceil(lines.length / columns);
    const box = drawBox(canvas, window, this.title, { cols: columns * COLUMN_COLS, rows: height });
    this.page = box.rows;
    this.more = height > box.rows;
    this.top = clamp(this.top, 0, height - box.rows);
    for (let column = 0; column < columns; column++) {
      const first = column * height + this.top;
      for (const [row, line] of lines.slice(first, first + box.rows).entries()) {
        canvas.ink(
          { x: box.x + column * COLUMN_COLS, y: box.y + row, cols: Math.min(COLUMN_COLS, box.cols), rows: 1 },
          SheetLine,
          line,
        );
      }
    }
  }

  key(name: string): void {
    if (isCancel(name) || ['q', '?', 'Enter'].includes(name)) this.app.close(this);
    else this.top += STEPS[name] ?? Math.round((PAGES[name] ?? 0) * this.page);
  }

  mouse({ button }: MouseEvent): void {
    this.top += button === 'wheelUp' ? -3 : button === 'wheelDown' ? 3 : 0;
  }
}
