import type { TrustItem } from '../../../protocol/project-setup.ts';
import { trustLabel } from '../../../text/reports.ts';
import type { App } from '../../core/app.ts';
import type { Hint, Overlay } from '../../core/widget.ts';
import { contentCols, drawBox, isCancel } from '../../widgets/box.ts';
import { ScrollingText, type TextLine, wrapLines } from '../../widgets/old-scrolling-text.ts';
import { styleOf } from '../../widgets/theme.ts';

const COLS = 76;

const linesOf = (item: TrustItem): TextLine[] => [
  { text: '' },
  {
    text: `${trustLabel(item)}: ${item.trusted ? 'approved' : 'not approved'}`,
    tone: item.trusted ? 'muted' : 'warning',
    bold: !item.trusted,
  },
  ...item.command.split('\n').map((text) => ({ text, margin: '  │ ' })),
];

/** `y` approves only once the end has been on screen. */
export async function openTrustDialog(app: App): Promise<void> {
  const items = await app.host.request('trust.list', {});
  if (items.length === 0) return app.say('This repository asks canopy to run nothing.');
  const pending = items.some(({ trusted }) => !trusted);
  const lines = [{ text: 'This repository asks canopy to run these, with your rights:' }, ...items.flatMap(linesOf)];
  const text = new ScrollingText();
  let seenAll = false;
  const act = async (request: Promise<void>, done: string) => {
    app.close(dialog);
    await request;
    app.say(done, 'good');
  };
  const dialog: Overlay = {
    draw(canvas, window) {
      const rows = wrapLines(lines, contentCols(window, COLS));
      const box = drawBox(
        canvas,
        window,
        `Trust ${app.view.project.name}`,
        { cols: COLS, rows: rows.length + 2 },
        'warning',
      );
      text.draw(canvas, { ...box, rows: Math.max(0, box.rows - 2) }, rows);
      seenAll ||= text.atEnd;
      const question = seenAll
        ? 'Press y to approve all of them, or n not to.'
        : 'There is more: press Space to read on.';
      const footer = pending ? question : 'All approved. Press x to take that back.';
      canvas.text(box.x, box.y + box.rows - 1, box.cols, footer, styleOf('plain', { bold: true }));
    },
    hints: () => [
      pending ? ['y', 'approve'] : ['x', 'revoke'],
      ['Esc', 'cancel'],
      ...(text.scrolls ? [['j k Space', 'scroll'] satisfies Hint] : []),
    ],
    key(name) {
      if (name === 'y' && pending && seenAll)
        return act(app.host.request('trust.approve', { shown: items.map(({ id }) => id) }), 'Approved.');
      if (name === 'x' && !pending) return act(app.host.request('trust.revoke', {}), 'Nothing here is approved now.');
      return isCancel(name) || name === 'n' || name === 'q' ? app.close(dialog) : text.key(name);
    },
    mouse: (event) => text.mouse(event),
  };
  app.open(dialog);
}
