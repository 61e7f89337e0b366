import type { Rect } from '../../layout/rect.ts';
import type { KeyEvent } from '../../terminal/input.ts';
import type { Canvas } from '../core/compositor/canvas.ts';
import type { Hint } from '../core/widget.ts';
import { Choice } from './choice.ts';
import { drawLine } from './line.tsx';
import { type Block, type Control, drawStack, type Part, stackHeight } from './stack.ts';
import { TextField } from './text-field.ts';

const MIN_LABEL_COLS = 10;
const STEPS: Record<string, number> = { Tab: 1, Down: 1, 'S-Tab': -1, Up: -1 };

export interface Field {
  label: string;
  input: TextField | Choice;
  rows?: number;
  placeholder?(): string;
}

/** Labelled fields, of which one has the keyboard. A choice with a key of its own never does: that key turns it. */
export class Form implements Block, Control {
  readonly leastRows: number;
  private readonly fields: Field[];
  private readonly focusable: Field[];
  private readonly labelCols: number;
  private current: Field | undefined;

  /** `GAP` stands for an empty row between fields. */
  constructor(private readonly entries: (Field | Block)[]) {
    this.fields = entries.filter((entry) => 'input' in entry);
    this.focusable = this.fields.filter(({ input }) => !(input instanceof Choice && input.ownKey));
    this.current = this.focusable[0];
    const marginCols = this.focusable.length > 1 ? 4 : 0;
    this.labelCols = Math.max(MIN_LABEL_COLS, ...this.fields.map(({ label }) => label.length + marginCols));
    this.leastRows = this.height(0);
  }

  /** The input that has the keyboard. */
  get input(): TextField | Choice | undefined {
    return this.current?.input;
  }

  /** Gives the keyboard to the field that has it in another form. */
  continueFrom({ current }: Form): void {
    this.current = this.focusable.find(({ label }) => label === current?.label) ?? this.current;
  }

  hints(): Hint[] {
    const own = this.input?.hints() ?? [];
    return this.focusable.length > 1 ? [['Tab', 'next field'], ...own] : own;
  }

  key(name: string, event: KeyEvent): boolean {
    const { fields, focusable, current } = this;
    const keyed = fields.find(({ input }) => input instanceof Choice && input.ownKey === name)?.input;
    if (keyed instanceof Choice) keyed.turn(1);
    if (keyed || !current || current.input.key(name, event)) return true;
    const step = STEPS[name] ?? 0;
    this.current = focusable.at((focusable.indexOf(current) + step) % focusable.length);
    return step !== 0;
  }

  /** Text that is pasted on a choice goes to the field of several rows, or else to the last. */
  insert(text: string): void {
    if (!(this.input instanceof TextField))
      this.current = this.focusable.find(({ rows }) => rows) ?? this.focusable.at(-1);
    if (this.input instanceof TextField) this.input.insert(text);
  }

  height(cols: number): number {
    return stackHeight(this.parts(), cols);
  }

  draw(canvas: Canvas, rect: Rect, focused: boolean): void {
    const { fields, current, entries } = this;
    // In a very short window, the first fields scroll off so that the current one shows.
    const hidden = current ? fields.indexOf(current) - rect.rows + 1 : 0;
    const first = hidden > 0 && fields[hidden];
    drawStack(canvas, rect, this.parts().slice(first ? entries.indexOf(first) : 0), focused);
  }

  private parts(): Part[] {
    return this.entries.map((entry): Part => {
      if (!('input' in entry)) return entry;
      const { rows = 1 } = entry;
      const draw: Block['draw'] = (canvas, rect, focused) => this.drawField(canvas, rect, entry, focused);
      return { height: () => rows, draw, ...(rows > 1 && { leastRows: rows }) };
    });
  }

  private drawField(canvas: Canvas, rect: Rect, field: Field, focused: boolean): void {
    const { label, input, placeholder } = field;
    const active = field === this.current;
    const marked = { text: `${active ? '▸' : ' '} ${label}`, tone: active ? 'accent' : 'plain', bold: active } as const;
    drawLine(canvas, rect, [this.focusable.length > 1 ? marked : { text: label, tone: 'muted' }]);
    canvas.button(rect, () => {
      if (this.focusable.includes(field)) this.current = field;
    });
    const room = { ...rect, x: rect.x + this.labelCols, cols: rect.cols - this.labelCols };
    input.draw(canvas, room, focused && active, placeholder?.());
  }
}
