import type { App } from '../../core/app.ts';
import type { Canvas } from '../../core/compositor/canvas.ts';
import type { Hint, Overlay } from '../../core/widget.ts';
import { drawLine } from '../../widgets/line.tsx';

const LABELS = '0123456789abcdefghijklmnoprstuvwxyz';
const SHOWN_MS = 3000;

/** A number on each tile for a moment, as tmux's display-panes. */
export class PaneNumbers implements Overlay {
  constructor(private readonly app: App) {
    setTimeout(() => app.close(this), SHOWN_MS);
  }

  hints(): Hint[] {
    return [[`0-${LABELS[this.app.view.surfaces.length - 1] ?? 'z'}`, 'focus that pane']];
  }

  draw(canvas: Canvas): void {
    const { tiles, surfaces, focused } = this.app.view;
    for (const { surface, rect } of tiles) {
      const tone = surface === focused ? 'warning' : 'accent';
      const x = rect.x + Math.floor(rect.cols / 2) - 3;
      const y = rect.y + Math.floor(rect.rows / 2) - 1;
      for (const [row, label] of [' ', LABELS[surfaces.indexOf(surface)] ?? ' ', ' '].entries())
        drawLine(canvas, { x, y: y + row, cols: 7, rows: 1 }, [
          { text: `   ${label}   `, tone, bold: true, inverse: true },
        ]);
    }
  }

  key(name: string): unknown {
    const { app } = this;
    const surface = name.length === 1 ? app.view.surfaces[LABELS.indexOf(name)] : undefined;
    app.close(this);
    return surface && app.host.request('layout.focus', { surface });
  }
}
