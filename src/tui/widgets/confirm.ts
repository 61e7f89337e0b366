import type { App } from '../core/app.ts';
import { openDialog } from './dialog.ts';
import { paragraph } from './stack.ts';

/** Only `y` agrees. Any other key declines, so that nothing typed in haste can. */
export function confirm(
  app: App,
  { title, text, verb }: { title: string; text: string; verb: string },
  agreed: () => unknown,
): void {
  openDialog(app, (dialog) => ({
    title,
    tone: 'warning',
    cols: 56,
    body: [paragraph(`${text}\n\nPress y to ${verb}, or any other key not to.`)],
    keys: [
      { keys: ['y'], does: verb },
      { keys: ['n'], does: 'cancel' },
    ],
    focus: {
      key(name) {
        dialog.close();
        return name.toLowerCase() === 'y' && agreed();
      },
    },
  }));
}
