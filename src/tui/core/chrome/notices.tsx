import { Box } from 'ink';
import type { Rect } from '../../../layout/rect.ts';
import type { Notice } from '../../../protocol/view.ts';
import { Label } from '../../widgets/label.tsx';
import { inkColour } from '../../widgets/theme.ts';
import { wrapped } from '../../widgets/wrapped.ts';
import type { Canvas } from '../compositor/canvas.ts';
import { layOut } from '../compositor/ink-panels.ts';
import { widthOf } from '../compositor/text.ts';

const MAX_SHOWN = 4;
const MAX_COLS = 76;
const MAX_LENGTH = 1000;
/** A key clears the notices that have been up this long; the others may not have been read. */
const GLANCE_MS = 1000;

function Toast({ notices }: { notices: Notice[] }) {
  const tone = notices.at(-1)?.tone ?? 'plain';
  const colour = inkColour(tone === 'plain' ? 'accent' : tone);
  return (
    <Box borderStyle="round" borderColor={colour} paddingX={1} flexDirection="column">
      {notices.map(({ text, tone }) => (
        <Label key={text} text={text} tone={tone === 'good' ? 'plain' : tone} yields="wrap" />
      ))}
    </Box>
  );
}

/** Messages in a corner of the grid. They go by themselves, and take no key from the pane. */
export class Notices {
  private shown: { notice: Notice; at: number; timer: NodeJS.Timeout }[] = [];

  constructor(private readonly onChange: () => void) {}

  add({ text, tone }: Notice): void {
    const notice = { text: text.slice(0, MAX_LENGTH), tone };
    const readingMs = (tone === 'bad' || tone === 'warning' ? 6000 : 1500) + 50 * notice.text.length;
    const timer = setTimeout(() => this.drop((entry) => entry.notice === notice), readingMs);
    this.drop((entry, index) => entry.notice.text === notice.text || index <= this.shown.length - MAX_SHOWN);
    this.shown.push({ notice, at: Date.now(), timer });
    this.onChange();
  }

  dismiss(): void {
    if (this.shown.length > 0) this.drop(({ at }) => Date.now() - at > GLANCE_MS);
  }

  remove(text: string): void {
    this.drop(({ notice }) => notice.text === text);
  }

  /** Returns where it drew. */
  draw(canvas: Canvas, area: Rect): Rect | undefined {
    if (this.shown.length === 0) return undefined;
    const notices = this.shown.map(({ notice }) => notice);
    const longest = Math.max(...notices.flatMap(({ text }) => text.split('\n')).map(widthOf));
    const cols = Math.min(area.cols, MAX_COLS, longest + 4);
    const fitted = notices.map(({ text, tone }) => ({ text: wrapped(text, cols - 4).join('\n'), tone }));
    const rows = layOut(Toast, { notices: fitted }, cols).rows.slice(0, area.rows);
    const low = { x: area.x + area.cols - cols, y: area.y + area.rows - rows.length, cols, rows: rows.length };
    const { cursor } = canvas.grid;
    // The notices must not cover the line that is being typed.
    const rect = cursor && cursor.y >= low.y ? { ...low, y: area.y } : low;
    canvas.rows(rect, rows);
    return rect;
  }

  private drop(which: (entry: Notices['shown'][number], index: number) => boolean): void {
    const dropped = this.shown.filter(which);
    for (const { timer } of dropped) clearTimeout(timer);
    this.shown = this.shown.filter((entry) => !dropped.includes(entry));
    if (dropped.length > 0) this.onChange();
  }
}
