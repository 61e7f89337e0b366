// Other people's text is shown whole, and as text, before it goes to an agent.
import type { QuotedPrompt } from '../../../protocol/pull-requests.ts';
import { leftOutNote } from '../../../text/pull-requests.ts';
import { receiptLine } from '../../../text/reports.ts';
import type { App } from '../../core/app.ts';
import { CANCEL_KEYS, openDialog } from '../../widgets/dialog.ts';
import { ScrollingText, type TextLine } from '../../widgets/scrolling-text.ts';
import { GAP, paragraph } from '../../widgets/stack.ts';
import { whenAnswered } from '../merge/index.ts';

interface Preview<Prompt> {
  waiting: string;
  fetch(allAuthors: boolean): Promise<Prompt>;
  title(prompt: Prompt): string;
  /** What Enter does. */
  verb: string;
  /** Enter works even if no text is left. */
  allowsEmpty?: true;
  use(prompt: Prompt): unknown;
}

const lineOf = (line: string): TextLine =>
  line.startsWith('>')
    ? { text: line.slice(2), margin: '> ', prose: true }
    : { text: line, tone: 'accent', prose: true };

export function previewPrompt<Prompt extends QuotedPrompt>(
  app: App,
  preview: Preview<Prompt>,
  allAuthors = false,
): void {
  whenAnswered(app, preview.waiting, preview.fetch(allAuthors), (prompt) => {
    const { text, leftOut } = prompt;
    const lines = new ScrollingText(text.replaceAll('\t', '  ').split('\n').map(lineOf), { text: (line) => line.text });
    const closing = (action: () => unknown) => () => {
      dialog.close();
      return action();
    };
    const dialog = openDialog(app, () => ({
      title: preview.title(prompt),
      detail: allAuthors ? 'from every author' : '',
      cols: 100,
      body: [
        text && lines,
        text && leftOut.length > 0 && GAP,
        leftOut.length > 0 && paragraph(leftOutNote(leftOut), { tone: 'warning' }),
      ],
      keys: [
        (text || preview.allowsEmpty) && {
          keys: ['Enter'],
          does: preview.verb,
          run: closing(() => preview.use(prompt)),
        },
        { keys: CANCEL_KEYS, does: 'cancel' },
        (allAuthors || leftOut.length > 0) && {
          keys: ['a'],
          does: allAuthors ? 'writers only' : 'all authors',
          run: closing(() => previewPrompt(app, preview, !allAuthors)),
        },
      ],
      focus: lines,
    }));
  });
}

export function showFeedback(app: App, worktree: string): void {
  previewPrompt(app, {
    waiting: 'Reading the checks and threads…',
    fetch: (allAuthors) => app.host.request('pr.feedback', { worktree, allAuthors }),
    title: ({ number, pane }) => `Send the feedback on #${number} to ${pane.name}`,
    verb: 'send',
    // The promise is not returned, because keys would wait for the delivery.
    use: ({ pane, text }) =>
      void app.host.request('prompt.send', { panes: pane.id, text }).then((receipts) => {
        for (const receipt of receipts) if (receipt.status !== 'failed') app.say(receiptLine(receipt), 'good');
      }, app.fail),
  });
}
