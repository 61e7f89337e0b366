import { relayPanes } from './core/clients/relay.ts';
import type { Host } from './core/host.ts';
import { openStores } from './core/projects/store.ts';
import { attentionFollowers } from './features/attention/followers.ts';
import { followChecks } from './features/checks/results.ts';
import { reportCostlyPatterns } from './features/detection/costly-patterns.ts';
import { mergeFollowers } from './features/merge/followers.ts';
import { keepQueues } from './features/prompts/keep-queues.ts';
import { resourceFollowers } from './features/resources/followers.ts';
import { restoreFollowers } from './features/restore/followers.ts';
import { reviewFollowers } from './features/review/followers.ts';
import { followTurns } from './features/review/turns.ts';
import { setupFollowers } from './features/setup/followers.ts';
import { timelineFollowers } from './features/timeline/followers.ts';

/** A shell that ends well takes its pane with it, as in tmux. Anything else stays, with its output. */
function closeFinishedShells(host: Host): void {
  host.on('paneState', (pane) => {
    if (pane.state === 'exited' && pane.isShell && pane.exitCode === 0) pane.project.removePane(pane);
  });
}

/** Covers for a watcher that missed something: the end of a turn is when the figures matter most. */
function refreshAfterWork(host: Host): void {
  host.on('paneState', ({ worktree }, before) => worktree && before === 'working' && host.freshness.touch(worktree));
}

/** The parts of the host that act on its events rather than on requests. */
export const FOLLOWERS: ((host: Host) => void)[] = [
  relayPanes,
  openStores,
  closeFinishedShells,
  refreshAfterWork,
  keepQueues,
  ...attentionFollowers,
  ...reviewFollowers,
  ...mergeFollowers,
  ...setupFollowers,
  followChecks,
  ...timelineFollowers,
  ...restoreFollowers,
  ...resourceFollowers,
  reportCostlyPatterns,
  followTurns,
];
