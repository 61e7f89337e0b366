import type { App } from '../../core/app.ts';
import { ask } from '../../widgets/ask.ts';
import { offerOf, standInOffer } from './destination.ts';
import { NewAgentDialog } from './new-agent.ts';

export function register(app: App): void {
  const { host } = app;
  app.handle('new-agent', async () => {
    const offer = await (app.machine.isUnreachable ? standInOffer(app) : offerOf(app.machine));
    app.open(new NewAgentDialog(app, offer));
  });
  app.handle('set-task', async ({ pane: { id, name } }) => {
    const { task } = await host.request('pane.task', { pane: id });
    const question = { title: `Task of ${name}`, value: task ?? '', rows: 4, placeholder: 'its next prompt' };
    ask(app, question, (text) => host.request('pane.task', { pane: id, task: text }));
  });
  app.handle('broadcast', () => host.request('client.broadcast', { to: 'targets' }));
  app.handle('broadcast-every', () => host.request('client.broadcast', { to: 'every' }));
  app.handle('mark', ({ pane }) => host.request('pane.mark', { pane: pane.id }));
  app.handle('sleep', ({ pane: { id, name } }) => {
    // The promise is not returned, because ending processes can take seconds and keys would wait for it.
    host
      .request('pane.sleep', { pane: id })
      .then(() => app.say(`${name} is asleep. Any key in it wakes it.`), app.fail);
  });
}
