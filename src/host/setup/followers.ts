import { followChecks } from '../check/results.ts';
import type { Host } from '../host.ts';
import { recordChanges } from '../timeline/changes.ts';
import { recordPanes } from '../timeline/panes.ts';
import { timelineOf } from '../timeline/timeline.ts';
import { stopProjectCommands } from './project-command.ts';
import { loadTrust } from './trust.ts';

const stopCommandsWithHost = (host: Host) => host.lastTasks.push(() => stopProjectCommands(host));

/** From then on the set-up runs code that an agent may have edited, and so loses the user's credentials. */
function noteWorkBeforeSetup(host: Host): void {
  host.on('paneState', ({ agent, monitor, worktree }) => {
    if (!agent || !monitor || worktree?.pendingSetup !== 'fresh') return;
    worktree.pendingSetup = 'touched';
    worktree.project.changed();
  });
}

function finishTimelines(host: Host): void {
  host.lastTasks.push(() => Promise.all([...host.projects].map((project) => timelineOf(project).written)));
}

export const setupFollowers: ((host: Host) => void)[] = [
  loadTrust,
  stopCommandsWithHost,
  noteWorkBeforeSetup,
  followChecks,
  finishTimelines,
  recordPanes,
  recordChanges,
];
