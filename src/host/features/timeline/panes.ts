// What the timeline says of panes coming, going and changing state.
import type { PaneState } from '../../../protocol/pane-info.ts';
import type { TimelineEvent } from '../../../protocol/timeline.ts';
import type { Host } from '../../core/host.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { timelineOf } from './timeline.ts';

export function recordFor(pane: Pane, event: Omit<TimelineEvent, 'pane' | 'worktree'>): void {
  const where = { pane: pane.name, worktree: pane.worktree?.name ?? null, agent: pane.agent?.name ?? null };
  timelineOf(pane.project).record({ ...where, ...event });
}

function recordState(pane: Pane, before: PaneState): void {
  const { state, exitCode, question } = pane;
  if (state === 'exited') recordFor(pane, { kind: 'exit', text: `exited with code ${exitCode}`, exitCode });
  else if (before === 'exited' || before === 'asleep')
    recordFor(pane, { kind: 'start', text: `started ${pane.programName} again` });
  // Each command in a shell would be two entries that say nothing.
  else if (state !== 'starting' && (pane.agent || state === 'waiting' || state === 'asleep'))
    recordFor(pane, { kind: 'state', text: question ? `${state}: ${question}` : state, state });
}

export function recordPanes(host: Host): void {
  let loading = true;
  void host.ready.then(() => {
    loading = false;
  });
  // Arguments are left out, as they may hold a secret.
  host.on('paneAdded', (pane) => loading || recordFor(pane, { kind: 'start', text: `started ${pane.programName}` }));
  host.prependListener('paneState', (pane, before) => loading || recordState(pane, before));
  host.on('paneClosed', (pane) => recordFor(pane, { kind: 'close', text: 'closed' }));
}
