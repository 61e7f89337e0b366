import type { Host } from '../../core/host.ts';
import { stopProjectCommands } from './project-command.ts';

const stopCommandsWithHost = (host: Host) => host.lastTasks.push(() => stopProjectCommands(host));

/** From then on the set-up runs code that an agent may have edited, and so loses the user's credentials. */
function noteWorkBeforeSetup(host: Host): void {
  host.on('paneState', ({ agent, monitor, worktree }) => {
    if (!agent || !monitor || worktree?.pendingSetup !== 'fresh') return;
    worktree.pendingSetup = 'touched';
    worktree.project.changed();
  });
}

export const setupFollowers: ((host: Host) => void)[] = [stopCommandsWithHost, noteWorkBeforeSetup];
