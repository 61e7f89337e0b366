// Lists what has happened for a user who has been away.
import { shownState } from '../../../protocol/pane-info.ts';
import type { AttachedClient } from '../../core/clients/attached-client.ts';
import { stateFor } from '../../core/feature-state.ts';
import type { Host } from '../../core/host.ts';
import type { Pane } from '../../core/panes/pane.ts';
import type { Worktree } from '../../core/projects/worktree.ts';
import { queueOf } from '../prompts/index.ts';
import { inFull, type News, newsOf, pullRequestNews } from './alerts.ts';

/** Returns the panes that are waiting, longest first, and then those that are done. */
function inNeed(host: Host): Pane[] {
  const oldestFirst = host.projects.panes().sort((a, b) => a.since - b.since);
  return ['waiting', 'done'].flatMap((state) => oldestFirst.filter((pane) => shownState(pane) === state));
}

const MAX_LINES = 6;
const MAX_LINE_LENGTH = 70;

const cut = (line: string) => (line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH - 1)}…` : line);

/** A client arrives again at each switch of project, but is only told the first time. */
const visitOf = stateFor((_: AttachedClient) => ({ greeted: false }));

/** Tells a client that attaches what has happened since the last one left. */
export function catchUpOnArrival(host: Host): void {
  let leftAt: number | undefined;
  const undelivered = new Map<Pane, News>();
  host.on('projectOpened', (project) => {
    queueOf(project).on('failed', (prompt) => {
      const { pane } = prompt;
      if (pane && leftAt) undelivered.set(pane, { pane, state: 'undelivered', detail: prompt.receipt().reason });
    });
  });

  const troubled = new Set<Worktree>();
  host.on('pullRequestNews', (worktree) => void (leftAt && troubled.add(worktree)));
  host.on('worktreeRemoved', (worktree) => void troubled.delete(worktree));

  const tell = (attached: AttachedClient, since: number) => {
    const exited = host.projects.panes().filter(({ state }) => state === 'exited');
    const changed = [...inNeed(host), ...exited].filter((pane) => pane.since >= since);
    const news = [...undelivered.values(), ...changed.flatMap((pane) => newsOf(pane) ?? [])];
    news.unshift(...[...troubled].flatMap((worktree) => pullRequestNews(worktree) ?? []));
    if (news.length === 0) return;
    const lines = news.slice(0, MAX_LINES).map((each) => cut(`  ${inFull(each, attached.project)}`));
    if (news.length > MAX_LINES) lines.push(`  and ${news.length - MAX_LINES} more`);
    const tone = news.every(({ state }) => state === 'done') ? 'good' : 'warning';
    attached.client.send('notice', { text: ['While you were away:', ...lines].join('\n'), tone });
  };

  host.on('arrived', (attached) => {
    const visit = visitOf(attached);
    if (visit.greeted) return;
    visit.greeted = true;
    if (leftAt) tell(attached, leftAt);
    leftAt = undefined;
    undelivered.clear();
    troubled.clear();
    attached.client.gone.addEventListener('abort', () => {
      leftAt = Date.now();
    });
  });
}
