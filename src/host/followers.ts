import { attentionFollowers } from './attention/followers.ts';
import { followChecks } from './check/results.ts';
import { relayPanes } from './clients/relay.ts';
import { reportCostlyPatterns } from './detection/costly-patterns.ts';
import type { Host } from './host.ts';
import { mergeFollowers } from './merge/followers.ts';
import { openStores } from './projects/store.ts';
import { keepQueues } from './prompts/keep-queues.ts';
import { resourceFollowers } from './resources/followers.ts';
import { restoreFollowers } from './restore/followers.ts';
import { reviewFollowers } from './review/followers.ts';
import { followTurns } from './review/turns.ts';
import { setupFollowers } from './setup/followers.ts';
import { timelineFollowers } from './timeline/followers.ts';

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
