import type { IssuePrompt, IssueSummary } from '../../../protocol/pull-requests.ts';
import { UserError } from '../../../store/errors.ts';
import type { App } from '../../core/app.ts';
import { ask } from '../../widgets/ask.ts';
import { pick } from '../../widgets/picker.ts';
import { whenAnswered } from '../merge/index.ts';
import { previewPrompt } from './quoted-prompt.ts';

/** The list has only the latest hundred that are open, so any other is chosen by its number. */
function pickNumber(app: App, title: string, listed: IssueSummary[], choose: (number: number) => unknown): void {
  const items = listed.map(({ number, title: text, author }) => ({
    label: `#${number} ${text}`,
    aside: author,
    choose: () => choose(number),
  }));
  const byNumber = () =>
    ask(app, { title, value: '', placeholder: 'Its number' }, (typed) => {
      const [, digits] = /^#?([1-9]\d{0,8})$/.exec(typed.trim()) ?? [];
      if (!digits) throw new UserError('Give a number, such as 12.');
      return choose(Number(digits));
    });
  pick(app, { title, items: [...items, { label: 'another, by its number…', tone: 'muted', choose: byNumber }] });
}

/** Offers the open issues, and shows the chosen one's prompt before `use` gets it. */
export function chooseIssue(app: App, use: (issue: IssuePrompt) => void): void {
  whenAnswered(app, 'Reading the issues…', app.host.request('issue.list', {}), (issues) =>
    pickNumber(app, 'Start from an issue', issues, (number) =>
      previewPrompt(app, {
        waiting: `Reading #${number}…`,
        fetch: (allAuthors) => app.host.request('issue.prompt', { number, allAuthors }),
        title: () => `The prompt for issue #${number}`,
        verb: 'use it',
        allowsEmpty: true,
        use,
      }),
    ),
  );
}

/** Asks which pull request, and then what to start there. */
export async function choosePullRequest(app: App): Promise<void> {
  const { host } = app;
  const { agents } = await host.request('pane.choices', {});
  const chooseProgram = (number: number) => {
    const open = (chosen: string[]) =>
      whenAnswered(
        app,
        `Fetching #${number}…`,
        host.request('pr.open', { number, pane: { agents: chosen } }),
        () => {},
      );
    const items = agents.map(({ name }) => ({ label: name, choose: () => open([name]) }));
    pick(app, { title: `Start in #${number}`, items: [...items, { label: 'shell', choose: () => open([]) }] });
  };
  whenAnswered(app, 'Reading the pull requests…', host.request('pr.list', {}), (listed) =>
    pickNumber(app, 'Open a pull request', listed, chooseProgram),
  );
}
