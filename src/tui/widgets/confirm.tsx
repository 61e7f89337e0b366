import type { App } from '../core/app.ts';
import { layOut } from '../core/compositor/ink-panels.ts';
import type { Overlay } from '../core/widget.ts';
import { contentCols, drawBox } from './box.ts';
import { Label } from './label.tsx';
import { wrapped } from './wrapped.ts';

const Body = ({ text }: { text: string }) => <Label text={text} yields="wrap" />;

/** Only `y` agrees. Any other key declines, so that nothing typed in haste can. */
export function confirm(
  app: App,
  { title, text, verb }: { title: string; text: string; verb: string },
  agreed: () => unknown,
): void {
  const dialog: Overlay = {
    draw(canvas, window) {
      const cols = contentCols(window, 56);
      const rows = layOut(
        Body,
        { text: wrapped(`${text}\n\nPress y to ${verb}, or any other key not to.`, cols) },
        cols,
      );
      canvas.rows(drawBox(canvas, window, title, { cols, rows: rows.length }, 'warning'), rows);
    },
    hints: () => [
      ['y', verb],
      ['n', 'cancel'],
    ],
    key(name) {
      app.close(dialog);
      return name.toLowerCase() === 'y' && agreed();
    },
  };
  app.open(dialog);
}
