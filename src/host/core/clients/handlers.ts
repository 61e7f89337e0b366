import { pointSshAgentLink } from '../../../panes/ssh-agent.ts';
import { Refusal } from '../../../store/refusal.ts';
import type { Host } from '../host.ts';
import { log } from '../log.ts';
import { findPane } from '../projects/lookup.ts';
import { relayPanes } from './relay.ts';
import { Viewer } from './viewer.ts';

export function registerClients(host: Host): void {
  host.handle('client.settings', async (_, context) => {
    await context.reloadConfig();
    const { agents, ...settings } = host.config;
    return settings;
  });
  host.handle('client.attach', async ({ size }, context) => {
    const { client } = context;
    const project = await context.project();
    await pointSshAgentLink(client.env).catch(log);
    if (client.viewer) throw new Refusal('This client is attached already.');
    if (client.gone.aborted) return;
    const viewer = new Viewer(client, project, size);
    client.viewer = viewer;
    host.viewers.add(viewer);
    host.emit('arrived', viewer);
    client.gone.addEventListener('abort', () => {
      viewer.leave();
      host.viewers.delete(viewer);
      host.changed();
    });
  });
  host.handle('client.resize', ({ size }, { viewer }) => viewer.resize(size));
  host.handle('client.painted', (_, { viewer }) => viewer.painter.painted());
  host.handle('client.colours', ({ fg, bg }) => {
    host.colours = { fg: fg ?? host.colours.fg, bg: bg ?? host.colours.bg };
  });
  host.handle('client.watching', ({ watching }, { viewer }) => {
    viewer.watching = watching;
    host.changed();
  });
  host.handle('client.input', ({ events }, { viewer }) => {
    for (const event of events) viewer.type(event);
  });
  host.handle('client.mouse', ({ pane: id, event }, { viewer }) => {
    const pane = findPane(viewer.project, id);
    if (!pane) return;
    viewer.painter.expectEcho(pane);
    pane.send(event);
  });
  host.handle('client.sidebar', (_, { viewer }) => viewer.toggleSidebar());
  host.handle('client.project', async ({ directory }, { client, viewer }) => {
    const known = [...host.projects].find(({ root }) => root === directory);
    if (known) known.env = client.env;
    const project = known ?? (await host.projects.holding(directory, client.env));
    if (!client.gone.aborted) viewer.switchTo(project);
  });
  host.handle('buffer.set', ({ text }) => {
    host.pasteBuffer = text;
  });
  host.handle('buffer.get', () => host.pasteBuffer);

  relayPanes(host);
}
