// This feature switches projects, reloads the config, and ends the client.
import { Keymap } from '../../../commands/keymap.ts';
import type { ProjectView, View } from '../../../protocol/view.ts';
import { counted } from '../../../text/words.ts';
import type { App } from '../../core/app.ts';
import { ask } from '../../widgets/ask.ts';
import { pick } from '../../widgets/picker.ts';

function chooseProject(app: App): void {
  const { project, otherProjects } = app.view;
  const open = (directory: string) => app.host.request('client.project', { directory });
  const item = ({ name, root, panes, waiting, done }: ProjectView) => ({
    label: name,
    detail: [counted(panes, 'pane'), waiting && `${waiting} waiting`, done && `${done} done`, root]
      .filter(Boolean)
      .join(' · '),
    choose: () => open(root),
  });
  const openAnother = () => ask(app, { title: 'Directory', value: '' }, (path) => open(path.trim() || '.'));
  const items = [...otherProjects.map(item), item(project), { label: 'Open a directory…', choose: openAnother }];
  pick(app, { title: 'Projects', items });
}

/** The client leaves with its last pane, as tmux does, unless a parked worktree or another project is left to show. */
function leaveIfEmptied(app: App, before: View): void {
  const { project, tiles, worktrees, otherProjects } = app.view;
  const emptied = before.project.root === project.root && before.tiles.length > 0 && tiles.length === 0;
  if (emptied && worktrees.length + otherProjects.length + app.overlays.length === 0)
    app.emit('leave', 'The last pane has closed.');
}

export function register(app: App): void {
  if (process.env.TMUX && app.keymap.prefix === 'C-b')
    app.say(
      'Inside tmux, which takes C-b first: press it twice (C-b C-b ? for help), or set prefix = "C-a" in canopy\'s config.',
    );
  app.on('view', (before) => leaveIfEmptied(app, before));
  app.handle('projects', () => chooseProject(app));
  app.handle('redraw', () => app.display.repaint());
  app.handle('detach', () => {
    const { project, panes } = app.view;
    const count = counted(panes.length, 'pane');
    app.emit('leave', `Detached from ${project.name} (${count}). Run "canopy" there to come back.`);
  });
  app.handle('reload-config', async () => {
    app.settings = await app.host.request('client.settings', {});
    app.keymap = new Keymap(app.settings);
    app.display.reloadTheme();
    // The host lays the grid out anew, as the sidebar may have moved.
    app.host.tell('client.resize', { size: app.terminal.size });
    app.say('The config has been read again.');
    for (const text of app.settings.keyWarnings) app.say(text, 'warning');
  });
}
