import { pointSshAgentLink } from '../../../panes/ssh-agent.ts';
import type { clientRequests } from '../../../protocol/requests/client.ts';
import { Refusal } from '../../../store/refusal.ts';
import { Broadcast } from '../../features/broadcast/broadcast.ts';
import { Viewer } from '../clients/viewer.ts';
import { log } from '../log.ts';
import { findPane } from '../projects/lookup.ts';
import type { Handlers } from '../socket/context.ts';

export const clientHandlers: Handlers<typeof clientRequests> = {
  async 'client.settings'(_, context) {
    await context.reloadConfig();
    const { agents, ...settings } = context.host.config;
    return settings;
  },
  async 'client.attach'({ size }, context) {
    const { host, client } = context;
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
  },
  'client.resize': ({ size }, { viewer }) => viewer.resize(size),
  'client.painted': (_, { viewer }) => viewer.painter.painted(),
  'client.colours'({ fg, bg }, { host }) {
    host.colours = { fg: fg ?? host.colours.fg, bg: bg ?? host.colours.bg };
  },
  'client.watching'({ watching }, { host, viewer }) {
    viewer.watching = watching;
    host.changed();
  },
  'client.input'({ events }, { viewer }) {
    for (const event of events) viewer.type(event);
  },
  'client.mouse'({ pane: id, event }, { viewer }) {
    const pane = findPane(viewer.project, id);
    if (!pane) return;
    viewer.painter.expectEcho(pane);
    pane.send(event);
  },
  'client.broadcast'({ to }, { host, viewer }) {
    const turnsOff = viewer.broadcast && (to === 'targets' || viewer.broadcast.to === to);
    viewer.broadcast = turnsOff ? undefined : new Broadcast(viewer, to);
    host.changed();
  },
  'client.sidebar': (_, { viewer }) => viewer.toggleSidebar(),
  async 'client.project'({ directory }, { host, client, viewer }) {
    const known = [...host.projects].find(({ root }) => root === directory);
    if (known) known.env = client.env;
    const project = known ?? (await host.projects.holding(directory, client.env));
    if (!client.gone.aborted) viewer.switchTo(project);
  },
  'buffer.set'({ text }, { host }) {
    host.pasteBuffer = text;
  },
  'buffer.get': (_, { host }) => host.pasteBuffer,
};
