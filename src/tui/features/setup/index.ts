import type { App } from '../../core/app.ts';
import { openCheck, sendFailure } from './check-panel.ts';
import { openExisting } from './open-existing.ts';
import { openTrustDialog } from './trust-dialog.ts';

export { openTrustDialog };

export function register(app: App): void {
  app.handle('open-existing', () => openExisting(app));
  app.handle('trust', () => openTrustDialog(app));
  // A worktree may hold several agents, so a failure goes to the chosen pane if there is one.
  app.handle('check', ({ pane, worktree }) => openCheck(app, worktree.name, pane?.id ?? worktree.name));
  app.handle('send-check', ({ pane, worktree }) => sendFailure(app, pane?.id ?? worktree.name));
}
