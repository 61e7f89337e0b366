import type { HostClient } from '../../protocol/host-client.ts';
import type { ClientSettings } from '../../protocol/requests/client.ts';
import type { HostEvents, Notice, View } from '../../protocol/view.ts';
import { messageOf } from '../../store/refusal.ts';
import { Abilities } from '../terminal/abilities.ts';
import { Terminal } from '../terminal/terminal.ts';

export interface Attachment {
  host: HostClient;
  terminal: Terminal;
  settings: ClientSettings;
  view: View;
  /** What the host has said, held until there is an app to hear it. */
  notices: Notice[];
  frames: [HostEvents['paint'], Buffer][];
}

/** Attaches, and opens a shell if the project is empty. */
export async function attach(host: HostClient): Promise<Attachment> {
  const notices: Notice[] = [];
  const frames: Attachment['frames'] = [];
  host.on('notice', (notice) => notices.push(notice));
  host.on('paint', (frame, bytes) => frames.push([frame, bytes]));
  const settings = await host.request('client.settings', {});
  const terminal = new Terminal(new Abilities(process.env, settings.colours));
  process.on('exit', () => terminal.restore());
  await host.request('client.attach', { size: terminal.size });
  const view = frames[0]?.[0].view;
  if (!view) throw new Error('The host sent no view.');
  if (view.tiles.length + view.worktrees.length === 0) {
    await host
      .request('pane.new', { worktree: false })
      .catch((error) => notices.push({ text: messageOf(error), tone: 'bad' }));
  }
  return { host, terminal, settings, view, notices, frames };
}
