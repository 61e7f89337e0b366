import type { App } from '../../core/app.ts';
import { Composer } from './composer.ts';
import { QueueList } from './queue-list.ts';

export { sayReceipts } from './composer.ts';
export { showAlerts as start } from './notifications.ts';

export function register(app: App): void {
  const { host } = app;
  app.handle('compose', () => app.overlays.some((open) => open instanceof Composer) || app.open(new Composer(app)));
  app.handle('prompt-queue', async () => app.open(new QueueList(app, await host.request('prompt.list', {}))));
  app.handle('mute', async ({ pane: { id: pane, name } }) => {
    const muted = (await host.request('attention.states', { pane })).states.length === 0;
    await host.request('attention.states', { pane, states: muted ? 'default' : [] });
    app.say(`Notifications from ${name} are ${muted ? 'as the config says' : 'off'}.`);
  });
}
