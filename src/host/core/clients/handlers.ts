import { resolve } from 'node:path';
import { checkKeys } from '../../../commands/check-keys.ts';
import { pointSshAgentLink } from '../../../panes/ssh-agent.ts';
import { UserError } from '../../../store/errors.ts';
import { expandHome } from '../../../store/paths.ts';
import type { Host } from '../host.ts';
import { log } from '../log.ts';
import { findPane } from '../projects/lookup.ts';
import { AttachedClient } from './attached-client.ts';

/** Passes what panes do on to the attached clients. */
function relayPanes(host: Host): void {
  host.on('paneAdded', (pane) => {
    pane.emulator.on('change', () => {
      for (const attached of host.attachedClients) attached.painter.screenChanged(pane);
    });
    pane.emulator.on('copy', (text, selections) => {
      if (!text) return;
      if (selections !== 'p') host.pasteBuffer = text;
      const audience = [...host.attachedClients].filter((attached) => attached.project === pane.project);
      // Only the client that last used the pane: the others may be on other people's machines.
      const attached = audience.find(({ layout }) => layout === pane.layout) ?? audience.at(-1);
      attached?.client.send('copy', { text, selections });
    });
  });
}

export function registerClients(host: Host): void {
  host.handle('client.settings', async (_, context) => {
    await context.reloadConfig();
    const { agents, ...settings } = host.config;
    return { ...settings, ...(await checkKeys(settings)) };
  });
  host.handle('client.attach', async ({ size, resume }, context) => {
    const { client } = context;
    if (resume) client.project = [...host.projects].find(({ root }) => root === resume.project);
    if (resume && !client.project) client.cwd = resume.project;
    const project = await context.project();
    await pointSshAgentLink(client.env).catch(log);
    if (client.attached) throw new UserError('This client is attached already.');
    if (client.gone.aborted) return;
    const attached = new AttachedClient(client, project, size, resume);
    client.attached = attached;
    host.attachedClients.add(attached);
    host.emit('arrived', attached, resume !== undefined);
    client.gone.addEventListener('abort', () => {
      attached.leave();
      host.attachedClients.delete(attached);
      host.changed();
    });
  });
  host.handle('client.resize', ({ size }, { attached }) => attached.resize(size));
  host.handle('client.painted', (_, { attached }) => attached.painter.painted());
  host.handle('client.colours', ({ fg, bg }) => {
    host.colours = { fg: fg ?? host.colours.fg, bg: bg ?? host.colours.bg };
  });
  host.handle('client.watching', ({ watching }, { attached }) => {
    attached.watching = watching;
    host.changed();
  });
  host.handle('client.input', ({ events }, { attached }) => {
    for (const event of events) attached.type(event);
  });
  host.handle('client.mouse', ({ pane: id, event }, { attached }) => {
    const pane = findPane(attached.project, id);
    if (!pane) return;
    attached.painter.expectEcho(pane);
    pane.input.send(event);
  });
  host.handle('client.sidebar', (_, { attached }) => attached.toggleSidebar());
  host.handle('client.project', async (params, { client, attached }) => {
    const directory = resolve(attached.project.root, expandHome(params.directory));
    const known = [...host.projects].find(({ root }) => root === directory);
    if (known) known.env = client.env;
    const project = known ?? (await host.projects.holding(directory, client.env));
    if (!client.gone.aborted) attached.switchTo(project);
  });
  host.handle('buffer.set', ({ text }) => {
    host.pasteBuffer = text;
  });
  host.handle('buffer.get', () => host.pasteBuffer);

  relayPanes(host);
}
