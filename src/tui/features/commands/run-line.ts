import type { CliCommand } from '../../../commands/index.ts';
import { type Focus, readLine, type Word, withFocus } from '../../../commands/line.ts';
import type { Result } from '../../../protocol/requests/index.ts';
import type { App } from '../../core/app.ts';
import { openDialog } from '../../widgets/dialog.ts';
import { ScrollingText } from '../../widgets/scrolling-text.ts';

/** The status of a command that Ctrl+C has ended. */
const INTERRUPTED = 130;
const MAX_ERROR_LINES = 4;

export const focusOf = ({ target, view }: App): Focus => ({
  pane: target.pane?.id,
  worktree: target.worktree?.name,
  names: view.panes.map(({ name }) => name),
});

/** Whether the words close whatever has the focus, while that is a popup or a review and not the pane behind it. */
function closesCover(app: App, [name, target, ...more]: Word[]): boolean {
  const closesFocus = name?.text === 'close' && target?.expands && /^\$\{?CANOPY_PANE(_NAME)?\}?$/.test(target.text);
  return closesFocus === true && more.length === 0 && (app.overlays.length > 0 || !app.target.pane);
}

/** The command that restarts the host ends with that host, so the next one's answer is its result. */
async function awaitRestart(app: App, error: unknown): Promise<Result<'command.run'>> {
  if (app.host.isConnected) throw error;
  await app.host.request('host.profile', {});
  return { exitCode: 0, lines: ['The host is back, and every pane runs on.'] };
}

async function expanded(app: App, words: Word[], focus: string | undefined): Promise<string[]> {
  const open = words.filter(({ expands }) => expands).map(({ text }) => text);
  const values = open.length > 0 ? await app.host.request('command.expand', { focus, words: open }) : [];
  return words.map(({ text, expands }) => (expands ? (values.shift() ?? '') : text));
}

function showOutput(app: App, title: string, { exitCode, lines }: Result<'command.run'>, asNotice: boolean): void {
  if (exitCode === INTERRUPTED || (exitCode === 0 && lines.length === 0)) return;
  if (asNotice || lines.length <= (exitCode === 0 ? 1 : MAX_ERROR_LINES)) {
    const text = lines.map((line) => line.replace(/^canopy: /, '')).join('\n');
    return app.say(text || `"${title}" exited ${exitCode}.`, exitCode === 0 ? 'plain' : 'bad');
  }
  const output = new ScrollingText(
    lines.map((text) => ({ text })),
    { text: ({ text }) => text },
  );
  const cols = lines.reduce((widest, line) => Math.max(widest, line.length), 40);
  openDialog(app, (dialog) => ({
    title,
    ...(exitCode !== 0 && { tone: 'bad', detail: `exited ${exitCode}` }),
    cols,
    body: [output],
    keys: [{ keys: ['q', 'Enter'], does: 'back', run: () => dialog.close() }],
    focus: output,
  }));
}

/** Resolves to whether the command succeeded. */
async function runCommand(app: App, command: CliCommand, given: Word[]): Promise<boolean> {
  if (closesCover(app, given)) {
    await app.run('close');
    return false;
  }
  const focused = focusOf(app);
  const focus = focused.pane ?? focused.worktree;
  const [values, { ARRANGE }, { parseQuietly }] = await Promise.all([
    expanded(app, given, focus),
    import('../../../commands/arrange.ts'),
    import('../../../commands/parse.ts'),
  ]);
  const words = withFocus(command, values, focused);
  // The other machine's CLI knows nothing of this one, where the port is wanted. Only the user's own words name the port.
  if (command.name === 'forward' && app.machine.remote) {
    const port = given.findLast(({ text }) => /^\d+$/.test(text))?.text;
    const pane = app.view.panes.find(({ id, name }) => words[1] === id || words[1] === name);
    await app.run('forward-port', { ...(port && { argument: port }), target: { pane: pane ?? app.target.pane } });
    return true;
  }
  const line = Object.hasOwn(ARRANGE, command.name) ? parseQuietly(words) : undefined;
  if (line) {
    // The parser has checked the values against the record that the function's types come from.
    const arrange = (ARRANGE as Record<string, (input: never) => Promise<unknown>>)[command.name];
    const here = command.name === 'popup' ? focus : undefined;
    await arrange?.({ ...line, here, request: app.host.request.bind(app.host) } as never);
    return true;
  }
  const startsPane = command.startsPane === true;
  const result = await app.host
    .request('command.run', { focus, words, startsPane })
    .catch((error) => (command.name === 'restart-host' ? awaitRestart(app, error) : Promise.reject(error)));
  showOutput(app, values.join(' '), result, startsPane);
  return result.exitCode === 0;
}

/**
 * Runs a line's commands in turn, until one fails. Later keys wait for the promise, which therefore resolves as soon as
 * a slow command has a popup or a pane to take them. `key` is the key that was pressed, if any.
 */
export function runLine(app: App, line: string, key?: string): Promise<void> {
  const steps = readLine(line);
  const runAll = async () => {
    let here = app;
    for (const step of steps) {
      if ('action' in step) {
        const wasShown = here.machine.isOnScreen;
        await here.run(step.action.name, key ? { key } : {});
        // An action may go to another machine, and the rest of the line then means that one.
        if (wasShown) here = app.tui.app;
      } else if (!(await runCommand(here, step.command, step.words))) return;
    }
  };
  return new Promise((resolve) => {
    app.host.on('commandUnderWay', () => resolve());
    void runAll().catch(app.fail).finally(resolve);
  });
}
