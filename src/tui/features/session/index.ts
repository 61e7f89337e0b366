// This feature switches projects, reloads the config, and ends the client.
import type { View } from '../../../protocol/view.ts';
import { visibleText } from '../../../terminal/visible-text.ts';
import { counted } from '../../../text/words.ts';
import type { App } from '../../core/app.ts';
import type { KnownMachine } from '../../core/known-machine.ts';
import { type ListedProject, projectSummaries } from '../../core/summaries.ts';
import type { Tui } from '../../core/tui.ts';
import { type PickerItem, pick } from '../../widgets/picker.ts';
import { askForDirectory, openProject } from '../machines/index.ts';

function chooseProject(app: App): void {
  const [here, ...others] = projectSummaries(app);
  const lookOf = ({ remote }: KnownMachine) =>
    remote?.problem &&
    ({ tone: 'muted', aside: [{ text: ` ${remote.problem.summary} `, tone: 'muted' }] } satisfies Partial<PickerItem>);
  const item = ({ label, root, panes, waiting, done, machine }: ListedProject): PickerItem => ({
    label,
    detail: [counted(panes, 'pane'), waiting && `${waiting} waiting`, done && `${done} done`, root]
      .filter(Boolean)
      .join(' · '),
    choose: () => openProject(app, machine, root),
    ...lookOf(machine),
  });
  const { machines } = app.tui;
  const openers = machines.map(
    (machine): PickerItem => ({
      label: machines.length > 1 ? `Open a directory on ${machine.name}…` : 'Open a directory…',
      choose: () => askForDirectory(app, machine),
      ...lookOf(machine),
    }),
  );
  pick(app, { title: 'Projects', items: [...[...others, ...(here ? [here] : [])].map(item), ...openers] });
}

/**
 * The client leaves with its last pane, as tmux does, unless a parked worktree or another project is left to show.
 * Another machine cannot make it leave.
 */
function leaveIfEmptied(app: App, before: View): void {
  const { project, tiles, worktrees } = app.view;
  const emptied = before.project.root === project.root && before.tiles.length > 0 && tiles.length === 0;
  if (!emptied || app.machine.remote || !app.machine.isOnScreen) return;
  if (worktrees.length + app.overlays.length === 0 && projectSummaries(app).length === 1)
    app.tui.emit('leave', 'The last pane has closed.');
}

function detach({ view: { project, panes }, machine: { remote }, tui }: App): void {
  const from = `${remote ? `${remote.name}:` : ''}${project.name} (${counted(panes.length, 'pane')})`;
  // The message is printed as it is, and the project's name is the host's.
  tui.emit('leave', visibleText(`Detached from ${from}. Run "canopy"${remote ? '' : ' there'} to come back.`));
}

export function start({ app, keymap }: Tui): void {
  if (process.env.TMUX && keymap.prefix === 'C-b')
    app.say(
      'Inside tmux, which takes C-b first: press it twice (C-b C-b ? for help), or set prefix = "C-a" in canopy\'s config.',
    );
}

export function register(app: App): void {
  app.on('view', (before) => leaveIfEmptied(app, before));
  app.handle('projects', () => chooseProject(app));
  app.handle('redraw', () => app.display.repaint());
  app.handle('detach', () => detach(app));
  app.handle('reload-config', async () => {
    await app.tui.reloadSettings();
    app.say('The config has been read again.');
    for (const text of app.settings.keyWarnings) app.say(text, 'warning');
  });
}
