import { version } from '../../../package.json';
import type { Connection } from '../../client/connect.ts';
import type { HostClient } from '../../client/host-client.ts';
import type { Machine } from '../../client/machines/machine.ts';
import type { ClientSettings } from '../../protocol/requests/client.ts';
import type { Notice, ProjectSummary, View } from '../../protocol/view.ts';
import { messageOf } from '../../store/errors.ts';
import type { Screen } from '../../terminal/screen.ts';
import { updateScreens } from '../core/screens.ts';
import { Abilities } from '../core/terminal/abilities.ts';
import { Terminal } from '../core/terminal/terminal.ts';

export interface Attachment {
  local: HostClient;
  /** The machine that is shown first, if it is not this one. */
  remote: Machine | undefined;
  terminal: Terminal;
  settings: ClientSettings;
  view: View;
  screens: Map<string, Screen>;
  /** The host's notices, which are held until the app can show them. */
  notices: Notice[];
}

const isNewer = (ours: string, theirs: string) =>
  ours !== theirs && ours.localeCompare(theirs, 'en', { numeric: true }) > 0;

/** The project in which a pane has changed its state most recently. */
function liveliest(projects: ProjectSummary[]): ProjectSummary | undefined {
  const latest = ({ members }: ProjectSummary) => Math.max(0, ...members.map(({ since }) => since));
  return projects.toSorted((a, b) => latest(b) - latest(a))[0];
}

/**
 * Attaches, to the remote machine if one is given, and opens a shell if the project is empty. A machine that was named
 * without a directory is shown where its work is, if there is none in its home.
 */
export async function attach({ host: local, greeting }: Connection, remote?: Machine): Promise<Attachment> {
  const host = remote?.host ?? local;
  const notices: Notice[] = [];
  if (greeting.handsOver && isNewer(version, greeting.version)) {
    const text = `The host is still canopy ${greeting.version}. "canopy restart-host" makes it ${version}, and every pane runs on.`;
    notices.push({ text, tone: 'warning' });
  }
  const screens = new Map<string, Screen>();
  let view: View | undefined;
  local.on('notice', (notice) => notices.push(notice));
  remote?.host.on('notice', ({ text, tone }) => notices.push({ text: `${remote.name}: ${text}`, tone }));
  host.on('paint', (frame, bytes) => {
    updateScreens(screens, frame.screens, bytes);
    view = frame.view ?? view;
    if (frame.confirm) host.tell('client.painted', {});
  });
  const settings = await local.request('client.settings', {});
  const terminal = new Terminal(new Abilities(process.env, settings.colours));
  process.on('exit', () => terminal.restore());
  const looks = remote && { sidebar: settings.sidebar, firstTab: settings.first_tab };
  // The first frame needs this module, which loads while the host works.
  await Promise.all([host.request('client.attach', { size: terminal.size, looks }), import('node:v8')]);
  if (!view) throw new Error('The host sent no view.');
  const isEmpty = view.tiles.length + view.worktrees.length === 0;
  const elsewhere = isEmpty && remote && !remote.hasDirectory && liveliest(view.otherProjects);
  if (elsewhere) await host.request('client.project', { directory: elsewhere.root });
  else if (isEmpty) {
    await host
      .request('pane.new', { worktree: false })
      .catch((error) => notices.push({ text: messageOf(error), tone: 'bad' }));
  }
  return { local, remote, terminal, settings, view, screens, notices };
}
