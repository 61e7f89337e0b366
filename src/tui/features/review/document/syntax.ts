import type { Line } from './line.ts';
import type { Place, Viewport } from './viewport.ts';

/** Colouring waits this long, so that the frame reaches the terminal first. */
const AFTER_THE_FRAME_MS = 5;

interface Uncoloured {
  block: Line[];
  language: string;
}

/** Colours lines between frames, a block at a time, so that no key waits. Lines on screen come first, then those near. */
export class Syntax {
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly viewport: Viewport,
    private readonly redraw: () => void,
  ) {}

  /** Call after drawing. */
  catchUp(delayMs = AFTER_THE_FRAME_MS): void {
    // The grammars may be gone, if canopy was upgraded under this client. The text is then left plain.
    this.timer ??= setTimeout(() => this.colourNext().catch(() => {}), delayMs).unref();
  }

  private async colourNext(): Promise<void> {
    const { colourBlock } = await import('./grammars.ts');
    this.timer = undefined;
    const { viewport } = this;
    const { cursor, height } = viewport;
    const onScreen = () => this.firstUncoloured(viewport.step(cursor, -viewport.screenRow()), height);
    const shown = onScreen();
    const next =
      shown ??
      this.firstUncoloured(viewport.step(cursor, -2 * height), 4 * height) ??
      this.firstUncoloured({ section: cursor.section + 1, row: 0 }, height);
    if (!next) return;
    colourBlock(next.block, next.language);
    if (shown && !onScreen()) this.redraw();
    else this.catchUp(0);
  }

  private firstUncoloured(from: Place, count: number): Uncoloured | undefined {
    const { viewport } = this;
    for (let { section, row } = from, left = count; left > 0 && viewport.sections[section]; section++, row = 0) {
      const rows = viewport.rowsOf(section).slice(row, row + left);
      left -= rows.length;
      for (const one of rows) {
        const block = one.kind === 'code' && one.pieces.find((piece) => piece && !piece.line.tokens)?.line.block;
        const path = viewport.sections[section]?.path ?? '';
        if (block) return { block, language: /[^./]*$/.exec(path)?.[0].toLowerCase() ?? '' };
      }
    }
    return undefined;
  }
}
