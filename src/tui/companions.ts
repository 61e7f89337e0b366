import type { App } from './core/app.ts';
import { showAlerts } from './features/prompts/notifications.ts';
import { fillTiles } from './features/review/open.ts';

function hintInsideTmux(app: App): void {
  if (!process.env.TMUX || app.keymap.prefix !== 'C-b') return;
  app.say(
    'Inside tmux, which takes C-b first: press it twice (C-b C-b ? for help), or set prefix = "C-a" in canopy\'s config.',
  );
}

/** As tmux ends with its last shell. With a worktree parked or another project open, there is still something to come back to. */
function leaveWithLastPane(app: App): void {
  app.on('view', (before) => {
    const { project, tiles, worktrees, otherProjects } = app.view;
    const emptied = before.project.root === project.root && before.tiles.length > 0 && tiles.length === 0;
    if (emptied && worktrees.length + otherProjects.length + app.overlays.length === 0)
      app.emit('leave', 'The last pane has closed.');
  });
}

/** The parts of the interface that act on the app's events rather than on keys. Each is called once, on attaching. */
export const COMPANIONS: ((app: App) => void)[] = [hintInsideTmux, leaveWithLastPane, showAlerts, fillTiles];
