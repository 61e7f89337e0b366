import { setTimeout as delay } from 'node:timers/promises';
import type { Host } from '../../core/host.ts';
import { queueOf } from './queue.ts';

const LAST_DELIVERY_MS = 2000;

export function keepQueues(host: Host): void {
  host.projects.restorers.push((project) => queueOf(project).load());
  host.lastTasks.push(() =>
    Promise.race([Promise.all([...host.projects].map((project) => queueOf(project).stop())), delay(LAST_DELIVERY_MS)]),
  );
}
