import { checkKeys } from '../../../commands/check-keys.ts';
import { pointSshAgentLink } from '../../../panes/ssh-agent.ts';
import { UserError } from '../../../store/errors.ts';
import type { Host } from '../host.ts';
import { log } from '../log.ts';
import { findPane } from '../projects/lookup.ts';
import type { Client } from '../socket/client.ts';
import { AttachedClient } from './attached-client.ts';
import { Follower } from './follower.ts';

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

/** Ends a client's frames, or its summaries. */
function release(host: Host, client: Client): void {
  const { attached, follower } = client;
  follower?.stop();
  client.follower = undefined;
  if (!attached) return;
  attached.leave();
  host.attachedClients.delete(attached);
  host.changed();
}

/** Releases the client, now and when it has gone. */
function prepare(host: Host, client: Client): void {
  if (!client.attached && !client.follower) client.gone.addEventListener('abort', () => release(host, client));
  release(host, client);
  client.attached = undefined;
}

export function registerClients(host: Host): void {
  host.handle('client.settings', async (_, context) => {
    await context.reloadConfig();
    const { agents, ...settings } = host.config;
    return { ...settings, ...(await checkKeys(settings)) };
  });
  host.handle('client.attach', async (arrival, context) => {
    const { client } = context;
    const { resume, enter } = arrival;
    if (enter) client.project = await context.projectAt(enter.directory);
    if (resume) client.project = [...host.projects].find(({ root }) => root === resume.project);
    if (resume && !client.project) client.cwd = resume.project;
    const project = await context.project();
    await pointSshAgentLink(client.env).catch(log);
    if (client.attached) throw new UserError('This client is attached already.');
    if (client.gone.aborted) return;
    prepare(host, client);
    const attached = new AttachedClient(client, project, arrival);
    client.attached = attached;
    host.attachedClients.add(attached);
    host.emit('arrived', attached, resume !== undefined);
  });
  host.handle('client.follow', ({ project }, { client }) => {
    if (client.gone.aborted) return;
    prepare(host, client);
    client.project ??= [...host.projects].find(({ root }) => root === project);
    client.follower = new Follower(host, client);
    host.emit('followed', client);
  });
  host.handle('client.resize', ({ size, looks }, { attached }) => attached.resize(size, looks));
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
  host.handle('client.project', async ({ directory }, context) => {
    const { client, attached } = context;
    const project = await context.projectAt(directory, attached.project.root);
    if (!client.gone.aborted && client.attached === attached) attached.switchTo(project);
  });
  host.handle('buffer.set', ({ text }) => {
    host.pasteBuffer = text;
  });
  host.handle('buffer.get', () => host.pasteBuffer);

  relayPanes(host);
}
