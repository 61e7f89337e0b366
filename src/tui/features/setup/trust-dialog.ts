import type { TrustItem } from '../../../protocol/project-setup.ts';
import { trustLabel } from '../../../text/reports.ts';
import type { App } from '../../core/app.ts';
import { type Dialog, openDialog } from '../../widgets/dialog.ts';
import { drawLine } from '../../widgets/line.tsx';
import { ScrollingText, type TextLine } from '../../widgets/scrolling-text.ts';
import { type Block, GAP } from '../../widgets/stack.ts';

function linesOf(item: TrustItem): TextLine[] {
  const heading: TextLine = item.trusted
    ? { text: `${trustLabel(item)}: approved`, tone: 'muted' }
    : { text: `${trustLabel(item)}: not approved`, tone: 'warning', bold: true };
  return [{ text: '' }, heading, ...item.command.split('\n').map((text) => ({ text, margin: '  │ ' }))];
}

/** Lists the commands that the repository wants run. `y` approves them only once their end has been on screen. */
export async function openTrustDialog(app: App): Promise<void> {
  const items = await app.host.request('trust.list', {});
  if (items.length === 0) return app.say('This repository asks canopy to run nothing.');
  const pending = items.some(({ trusted }) => !trusted);
  // This text has no search, because a search would hide some of what is being approved.
  const commands = new ScrollingText([
    { text: 'This repository asks canopy to run these, with your rights:', prose: true },
    ...items.flatMap(linesOf),
  ]);
  let seenAll = false;
  // The question is drawn after the commands, so it knows whether this frame showed their end.
  const question: Block = {
    height: () => 1,
    draw(canvas, rect) {
      seenAll ||= commands.atEnd;
      const next = seenAll ? 'Press y to approve all of them, or n not to.' : 'There is more: press Space to read on.';
      drawLine(canvas, rect, [{ text: pending ? next : 'All approved. Press x to take that back.', bold: true }]);
    },
  };
  const decide = async (dialog: Dialog) => {
    dialog.close();
    if (pending) await app.host.request('trust.approve', { shown: items.map(({ id }) => id) });
    else await app.host.request('trust.revoke', {});
    app.say(pending ? 'Approved.' : 'Nothing here is approved now.', 'good');
  };
  openDialog(app, (dialog) => ({
    title: `Trust ${app.view.project.name}`,
    tone: 'warning',
    cols: 76,
    body: [commands, GAP, question],
    keys: [
      pending
        ? { keys: ['y'], does: 'approve', run: () => seenAll && decide(dialog) }
        : { keys: ['x'], does: 'revoke', run: () => decide(dialog) },
      { keys: ['Escape', 'n', 'q'], does: 'cancel', run: () => dialog.close() },
    ],
    focus: commands,
  }));
}
