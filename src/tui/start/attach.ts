import type { HostClient } from '../../client/host-client.ts';
import type { ClientSettings } from '../../protocol/requests/client.ts';
import type { Notice, View } from '../../protocol/view.ts';
import { messageOf } from '../../store/errors.ts';
import type { Screen } from '../../terminal/screen.ts';
import { updateScreens } from '../core/screens.ts';
import { Abilities } from '../core/terminal/abilities.ts';
import { Terminal } from '../core/terminal/terminal.ts';

export interface Attachment {
  host: HostClient;
  terminal: Terminal;
  settings: ClientSettings;
  view: View;
  screens: Map<string, Screen>;
  /** The host's notices, which are held until the app can show them. */
  notices: Notice[];
}

/** Attaches, and opens a shell if the project is empty. */
export async function attach(host: HostClient): Promise<Attachment> {
  const notices: Notice[] = [];
  const screens = new Map<string, Screen>();
  let view: View | undefined;
  host.on('notice', (notice) => notices.push(notice));
  host.on('paint', (frame, bytes) => {
    updateScreens(screens, frame.screens, bytes);
    view = frame.view ?? view;
    if (frame.confirm) host.tell('client.painted', {});
  });
  const settings = await host.request('client.settings', {});
  const terminal = new Terminal(new Abilities(process.env, settings.colours));
  process.on('exit', () => terminal.restore());
  // The first frame needs this module, which loads while the host works.
  await Promise.all([host.request('client.attach', { size: terminal.size }), import('node:v8')]);
  if (!view) throw new Error('The host sent no view.');
  if (view.tiles.length + view.worktrees.length === 0) {
    await host
      .request('pane.new', { worktree: false })
      .catch((error) => notices.push({ text: messageOf(error), tone: 'bad' }));
  }
  return { host, terminal, settings, view, screens, notices };
}
