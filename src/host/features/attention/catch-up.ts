import type { Viewer } from '../../core/clients/viewer.ts';
import type { Host } from '../../core/host.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { queueOf } from '../prompts/index.ts';
import { inbox } from './attend.ts';
import { inFull, type News, newsOf } from './news.ts';

const MAX_LINES = 6;
const MAX_LINE_LENGTH = 70;

const cut = (line: string) => (line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH - 1)}…` : line);

/** Tells a client that attaches what has happened since the last one left. */
export function catchUpOnArrival(host: Host): void {
  const attached = new WeakSet<Viewer>();
  let leftAt: number | undefined;
  const undelivered = new Map<Pane, News>();
  host.on('projectOpened', (project) => {
    queueOf(project).on('failed', (prompt) => {
      const { pane } = prompt;
      if (pane && leftAt) undelivered.set(pane, { pane, state: 'undelivered', detail: prompt.receipt().reason });
    });
  });

  const tell = (viewer: Viewer, since: number) => {
    const exited = host.projects.panes().filter(({ state }) => state === 'exited');
    const changed = [...inbox(host), ...exited].filter((pane) => pane.since >= since);
    const news = [...undelivered.values(), ...changed.flatMap((pane) => newsOf(pane) ?? [])];
    if (news.length === 0) return;
    const lines = news.slice(0, MAX_LINES).map((each) => cut(`  ${inFull(each, viewer.project)}`));
    if (news.length > MAX_LINES) lines.push(`  and ${news.length - MAX_LINES} more`);
    const tone = news.every(({ state }) => state === 'done') ? 'good' : 'warning';
    viewer.client.send('notice', { text: ['While you were away:', ...lines].join('\n'), tone });
  };

  host.on('arrived', (viewer) => {
    if (attached.has(viewer)) return;
    attached.add(viewer);
    if (leftAt) tell(viewer, leftAt);
    leftAt = undefined;
    undelivered.clear();
    viewer.client.gone.addEventListener('abort', () => {
      leftAt = Date.now();
    });
  });
}
