import { logoutWarning } from '../../../panes/logind.ts';
import type { Host } from '../../core/host.ts';
import { log } from '../../core/log.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { followConversations } from './conversations.ts';
import { followDirectories } from './directories.ts';
import { keepHistories } from './history/keeper.ts';
import { ownAgent } from './own-agent.ts';
import { wakeOnArrival, wakeOnUse } from './waking.ts';

const SHUTDOWN_MS = 3000;

/** A system that shuts down signals everything at once, and an agent that goes before the host did not mean to exit. */
function forgiveShutdown(host: Host): void {
  process.once('SIGTERM', () => {
    for (const pane of host.projects.panes()) sleepInstead(pane);
    host.on('paneState', sleepInstead);
  });
}

function sleepInstead(pane: Pane): void {
  const justExited = pane.state === 'exited' && pane.launch && Date.now() - pane.since < SHUTDOWN_MS;
  if (justExited && (pane.isShell || ownAgent(pane))) Object.assign(pane, { state: 'asleep', exitCode: null });
}

function warnOfLogout(host: Host): void {
  void host.ready.then(() => logoutWarning()).then((warning) => warning && host.warn(warning), log);
}

export const restoreFollowers: ((host: Host) => void)[] = [
  keepHistories,
  followConversations,
  followDirectories,
  forgiveShutdown,
  warnOfLogout,
  wakeOnArrival,
  wakeOnUse,
];
