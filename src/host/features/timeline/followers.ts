import type { Host } from '../../core/host.ts';
import { recordChanges } from './changes.ts';
import { recordPanes } from './panes.ts';
import { timelineOf } from './timeline.ts';

function finishTimelines(host: Host): void {
  host.lastTasks.push(() => Promise.all([...host.projects].map((project) => timelineOf(project).written)));
}

export const timelineFollowers: ((host: Host) => void)[] = [finishTimelines, recordPanes, recordChanges];
