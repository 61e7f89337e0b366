import { keyWarnings } from '../../../commands/keymap.ts';
import { pointSshAgentLink } from '../../../panes/ssh-agent.ts';
import { Refusal } from '../../../store/refusal.ts';
import type { Host } from '../host.ts';
import { log } from '../log.ts';
import { findPane } from '../projects/lookup.ts';
import { Viewer } from './viewer.ts';

/** Passes what panes do on to the attached clients. */
function relayPanes(host: Host): void {
  host.on('paneAdded', (pane) => {
    pane.emulator.on('change', () => {
      for (const viewer of host.viewers) viewer.painter.screenChanged(pane);
    });
    pane.emulator.on('copy', (text) => {
      if (!text) return;
      host.pasteBuffer = text;
      const audience = [...host.viewers].filter((viewer) => viewer.project === pane.project);
      // Only the client that last used the pane: the others may be on other people's machines.
      const viewer = audience.find(({ seat }) => seat === pane.seat) ?? audience.at(-1);
      viewer?.client.send('copy', { text });
    });
  });
}

export function registerClients(host: Host): void {
  host.handle('client.settings', async (_, context) => {
    await context.reloadConfig();
    const { agents, ...settings } = host.config;
    return { ...settings, keyWarnings: await keyWarnings(settings) };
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
    pane.input.send(event);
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
