import type { App } from '../../core/app.ts';
import { pick } from '../../widgets/picker.ts';
import { paneItems } from './entries.ts';
import { drawSidebar } from './sidebar.ts';
import { SidebarNavigator } from './sidebar-navigator.ts';

export { isAlarm, pullRequestFacts } from './worktree-facts.ts';
export { paneItems };

export function register(app: App): void {
  app.drawSidebar = (canvas, rect) => drawSidebar(app, canvas, rect);
  app.handle('sidebar', ({ argument: entry }) => app.open(new SidebarNavigator(app, entry)));
  app.handle('find-pane', () => pick(app, { title: 'Panes', items: paneItems(app) }));
  app.handle('toggle-sidebar', async () => {
    await app.host.request('client.sidebar', {});
    app.tui.sidebarWanted = !app.tui.sidebarWanted;
  });
}
