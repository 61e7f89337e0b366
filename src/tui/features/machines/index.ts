// This feature connects the other machines, and has all that only they need.
import type { App } from '../../core/app.ts';
import type { Tui } from '../../core/tui.ts';
import { acceptCopy } from './clipboard.ts';
import { uploadDropped } from './dropped-images.ts';
import { forwardPanePort } from './forwards.ts';
import { MachineList } from './machine-list.ts';
import { Roster } from './roster.ts';

export { askForDirectory, openProject } from './machine-list.ts';

export function start(tui: Tui): void {
  new Roster(tui).begin();
}

export function register(app: App): void {
  app.handle('machines', () => app.open(new MachineList(app, app.machine)));
  app.handle('accept-copy', () => acceptCopy(app));
  app.handle('forward-port', ({ pane, argument: port }) => forwardPanePort(app, pane, port));
  if (app.machine.remote) app.takePaste = (text) => uploadDropped(app, text);
}
